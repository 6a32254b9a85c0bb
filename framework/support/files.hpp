#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace cudalab {

/// The file's bytes. Throws Error with the path and the cause.
std::string read_file(const std::filesystem::path& path);

/// Makes missing folders and replaces the file atomically: a reader sees the old bytes or the new, never a part.
/// A device or pipe, such as /dev/stdout, is written in place. Throws Error with the path and the cause.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// A new private folder, removed with all that it holds.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Whether `path` is `folder` or starts with it. Only the names are compared: no link is followed.
bool lies_below(const std::filesystem::path& path, const std::filesystem::path& folder);

/// Whether operating systems and tools make such a name: __MACOSX, and every name that starts with a dot.
bool is_system_name(const std::filesystem::path& name);

}  // namespace cudalab
