#pragma once

#include <filesystem>
#include <string>

namespace cudalab::running {

/// The name of the GPU that measure_profile() would measure. Throws Error when there is none.
std::string gpu_to_measure();

/// Measures this machine's GPU, and gives the text of its device profile. Throws Error when that fails.
std::string measure_profile();

/// Whether the file is a profile as measure_profile() gives it. One with comments or another layout is someone's work.
bool is_measured_profile(const std::filesystem::path& file);

}  // namespace cudalab::running
