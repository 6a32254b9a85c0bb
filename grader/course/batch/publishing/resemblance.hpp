#pragma once

#include <string>
#include <string_view>

#include "grader/lab/lab.hpp"

namespace cudalab::course {

/// The shipped solution that `source` is a copy of, as "solutions/ID/FILE", or nothing. Comments, layout and renaming
/// do not hide a copy. Where a solution differs little from the stub, honest work looks the same, so only the very text
/// counts.
std::string solution_copied(const lab::Lab& lab, std::string_view source);

}  // namespace cudalab::course
