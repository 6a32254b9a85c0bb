#pragma once

#include <filesystem>

namespace cudalab::cli {

/// Measures this machine's GPU and writes its device profile to `out`.
/// Gives the exit status. Throws Error when there is no GPU or the measurement fails.
int calibrate(const std::filesystem::path& out);

}  // namespace cudalab::cli
