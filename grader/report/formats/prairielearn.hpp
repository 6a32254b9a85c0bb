#pragma once

#include <string>

#include "grader/result/result.hpp"

namespace cudalab::report {

/// results.json, within PrairieLearn's 1 MiB. When a lab needs staff, or nothing was handed in, it is not gradable:
/// there is no score, and no attempt is spent.
std::string prairielearn_report(const Result& result);

}  // namespace cudalab::report
