#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cudalab::compile {

/// The existing files that `files` may include, at any depth, from beside themselves or from `include_folders`. Every
/// name in a directive or a define counts, under any condition, so that an #include of a macro is covered too.
std::vector<std::filesystem::path> find_local_headers(const std::vector<std::filesystem::path>& files,
                                                      const std::vector<std::filesystem::path>& include_folders,
                                                      const std::vector<std::string>& defines);

}  // namespace cudalab::compile
