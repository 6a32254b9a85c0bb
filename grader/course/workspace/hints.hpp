#pragma once

#include <optional>

#include "grader/course/workspace/progress.hpp"

namespace cudalab::workspace {

/// The position among the lab's hints of the one to give next: an unseen hint about what failed last, else the next
/// general hint, else any that is left. Nothing when all have been seen.
std::optional<std::size_t> next_hint(const lab::Lab& lab, const LabProgress& progress);

}  // namespace cudalab::workspace
