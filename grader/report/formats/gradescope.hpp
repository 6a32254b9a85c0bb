#pragma once

#include <string>

#include "grader/result/result.hpp"

namespace cudalab::report {

/// results.json, with a test for each check. A lab that needs staff is a test with no score, tagged `needs-staff`, and
/// the text at the top says that the total leaves it out.
std::string gradescope_report(const Result& result);

bool is_gradescope_report(std::string_view text);

}  // namespace cudalab::report
