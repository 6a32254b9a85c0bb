#pragma once

#include <string>
#include <vector>

#include "grader/lab/lab.hpp"

namespace cudalab::grading {

/// A copy of `lab` with one more case, the last, in which each NAME=VALUE of `settings` is set. Everything else comes
/// from the visible case `base`, or if that is empty from the first visible case whose inputs can have any size. The
/// new case is named by the flags that ask for it, such as "--set n=20". No check of the copy has points, so its result
/// can never pass for a grade. Throws Error for a setting or a base that the lab does not have.
lab::Lab with_own_case(const lab::Lab& lab, const std::vector<std::string>& settings, const std::string& base);

/// The flags that make a command run this case.
std::string flags_for(const lab::CaseSpec& spec);

/// Throws Error, with the names that could be meant, unless the emulator runs a case of this name and it is not hidden.
const lab::CaseSpec& visible_case(const lab::Lab& lab, const std::string& name);

}  // namespace cudalab::grading
