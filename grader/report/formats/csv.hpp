#pragma once

#include <optional>
#include <string>
#include <vector>

#include "grader/result/result.hpp"

namespace cudalab::report {

/// One record of RFC 4180. A field that a spreadsheet would take for a formula gains a leading apostrophe. The
/// field `verbatim` does not: it is for text that staff wrote, and that a program will read back.
std::string csv_row(const std::vector<std::string>& fields, std::optional<std::size_t> verbatim = std::nullopt);

/// A row for each lab: lab, status, score, max_score, needs_staff, failed_checks, problem.
std::string csv_report(const Result& result);

inline constexpr std::string_view kCsvHeader = "lab,status,score,max_score,needs_staff,failed_checks,problem\r\n";
bool is_csv_report(std::string_view text);

}  // namespace cudalab::report
