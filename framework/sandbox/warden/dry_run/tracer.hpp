#pragma once

#include <filesystem>

namespace cudalab::sandbox {

/// Runs `command` so that it has no lasting effects, and ends this process in the way that the command ended. If the
/// command cannot be kept free of effects, it is stopped before the effect, and the reason is left in `folder`.
/// dry_run.hpp describes the whole, and dry_run_files.hpp the files.
[[noreturn]] void trace_dry_run(const std::filesystem::path& folder, bool output_shown, char** command);

}  // namespace cudalab::sandbox
