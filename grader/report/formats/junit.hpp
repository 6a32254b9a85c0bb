#pragma once

#include <string>

#include "grader/result/result.hpp"

namespace cudalab::report {

/// A suite for each lab and a case for each check. A lab that needs staff is one case with an `error`.
std::string junit_report(const Result& result);

inline constexpr std::string_view kJunitOpening =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"cudalab\">\n";
bool is_junit_report(std::string_view text);

}  // namespace cudalab::report
