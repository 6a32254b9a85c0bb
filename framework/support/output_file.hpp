#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace cudalab {

/// A file that the user has named with a flag such as --json. It never replaces a file that cudalab did not write.
///
/// It may be a new file, an empty file, a file that `is_ours` recognises, or a stream such as a pipe or standard output
/// (`-`). If it is a symbolic link, the file that the link leads to is checked and written, and the link stays.
class OutputFile {
 public:
  /// Says whether cudalab wrote the regular file at this path.
  using Recogniser = std::function<bool(const std::filesystem::path&)>;

  /// Throws Error if the file must not or cannot be written. So make it before the work starts.
  OutputFile(std::string flag, std::filesystem::path path, Recogniser is_ours);

  /// A stream gets everything that is written to it. A file keeps only the last write.
  bool is_stream() const { return is_stream_; }

  /// Throws Error if both are one file, by any spelling or link.
  void require_different_from(const OutputFile& other) const;

  /// Checks the file again first, because the user's program may have made it since. Throws Error.
  void write(std::string_view bytes) const;

 private:
  void require_replaceable() const;
  void require_writable() const;
  [[noreturn]] void refuse(std::string_view reason) const;

  std::string flag_;
  std::filesystem::path path_;    ///< As the user spelled it.
  std::filesystem::path target_;  ///< With all links followed, up to a descriptor's name such as /proc/7/fd/1.
  Recogniser is_ours_;
  bool is_stream_ = false;
};

}  // namespace cudalab
