#pragma once

#include <string>

#include "grader/result/result.hpp"

namespace cudalab::report {

/// A suite for each lab and a case for each check. A lab that needs staff is one case with an `error`.
std::string junit_report(const Result& result);

}  // namespace cudalab::report
