#pragma once

#include <string>

#include "grader/result/result.hpp"

namespace cudalab::report {

/// results.json, within PrairieLearn's 1 MiB. When a lab needs staff, or nothing was handed in, it is not gradable:
/// there is no score, and no attempt is spent.
std::string prairielearn_report(const Result& result);

bool is_prairielearn_report(std::string_view text);

}  // namespace cudalab::report
