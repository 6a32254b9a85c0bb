#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "grader/result/result.hpp"

/// How every format words the same facts.
namespace cudalab::report {

/// "pass", "fail", "unsupported", "missing" or "error".
std::string_view status_name(LabStatus status);

/// "modelled" or "measured".
std::string_view clock_name(ClockKind clock);

/// Whether a person must grade the lab. Its score is then no grade, and no format may show it as one.
constexpr bool needs_staff(LabStatus status) { return status == LabStatus::unsupported || status == LabStatus::error; }

/// For a lab that needs staff: that it was not graded, and why.
std::string staff_notice(const LabResult& lab);

/// The staff notice if the lab needs one, or else its problem, which is often empty. A long one is shortened.
std::string problem_text(const LabResult& lab);

/// The notes of a program that has no measured time. If it has one, its notes are shown with that time.
std::vector<std::string> notes_without_timing(const ProgramResult& result);

/// Nothing where the file or the line is not there.
std::optional<std::string_view> source_line(const Sources& sources, const SourceLine& at);

/// The size of a grid or a block: "256" or "16 x 16".
std::string extent_text(const Dim3& extent);

/// "pass", "FAIL" or "skip".
std::string_view verdict_of(const Check& check);

/// "6" or "7.25".
std::string points(double value);

/// "6/10".
std::string points(double score, double max_score);

/// "6/10", or "not graded" for a lab that needs staff.
std::string points(const LabResult& lab);

struct Totals {
  double score = 0, max_score = 0;
  std::size_t passed = 0, for_staff = 0;
};
Totals totals_of(const Result& result);

/// "3 of 4 labs passed, 36/40 points".
std::string summary_of(const Result& result);

/// "1 error and 2 warnings; the program ended with status 3".
std::string summary_of(const ProgramResult& result);

/// "12.5 us", "1.21 ms" or "3.40 s".
std::string duration_text(double microseconds);

/// "1.21 ms modelled (solution: 1.09 ms)". In a lab about speed: "8.6 us modelled without set-up (solution: 5.3 us)".
std::string time_beside_solution(const Timing& timing);

/// "copies 900 us, kernels 200 us", the spread and the CPU reference's time: those that are known.
std::string time_parts(const Timing& timing);

/// "overlap.cu:37", printable.
std::string location_text(const SourceLine& at);

}  // namespace cudalab::report
