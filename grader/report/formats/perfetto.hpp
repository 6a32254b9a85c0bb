#pragma once

#include <string>

#include "grader/result/result.hpp"

/// The Trace Event Format, which Perfetto opens: a process for each timeline, a thread for each of its rows, and flows
/// for event waits and races.
namespace cudalab::report {

std::string perfetto_report(const Result& result);

std::string perfetto_report(const ProgramResult& result);

inline constexpr std::string_view kPerfettoOpening = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";
bool is_perfetto_report(std::string_view text);

}  // namespace cudalab::report
