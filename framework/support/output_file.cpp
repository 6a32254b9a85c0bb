#include "framework/support/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <optional>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"

namespace cudalab {
namespace {

namespace fs = std::filesystem;

/// The number in a path such as /proc/7/fd/1, if 7 is this process. /dev/stdout and /dev/fd/1 lead there.
std::optional<int> own_descriptor_at(const fs::path& path) {
  std::error_code absent;
  const std::string name = path.filename();
  const bool is_ours = path.parent_path() == fs::canonical("/proc/self/fd", absent);
  if (!is_ours || name.empty() || name.size() > 9 || name.find_first_not_of("0123456789") != std::string::npos)
    return {};
  return std::stoi(name);
}

/// Also follows a link whose target does not exist yet.
fs::path with_links_followed(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code unreadable;  // The check that follows reports it.
  for (int links = 0; links < kMostLinks; ++links) {
    path = fs::absolute(path);
    const fs::path folder = fs::weakly_canonical(path.parent_path(), unreadable);
    if (!unreadable) path = folder / path.filename();
    if (own_descriptor_at(path) || !fs::is_symlink(path, unreadable)) break;
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

bool is_open_as(int descriptor, const fs::path& file) {
  struct stat opened {
  }, named{};
  return fstat(descriptor, &opened) == 0 && stat(file.c_str(), &named) == 0 && opened.st_dev == named.st_dev &&
         opened.st_ino == named.st_ino;
}

bool write_to_descriptor(int descriptor, std::string_view bytes) {
  std::FILE* stream = fdopen(dup(descriptor), "w");
  if (stream == nullptr) return false;
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size();
  return std::fclose(stream) == 0 && written;
}

}  // namespace

OutputFile::OutputFile(std::string flag, fs::path path, Recogniser is_ours)
    : flag_(std::move(flag)), path_(std::move(path)), is_ours_(std::move(is_ours)) {
  if (path_.empty() || path_.native().starts_with("--")) throw Error(flag_ + " needs the name of a file after it");
  target_ = with_links_followed(path_ == "-" ? "/dev/stdout" : path_);
  std::error_code absent;
  is_stream_ = own_descriptor_at(target_) || fs::is_character_file(target_, absent) || fs::is_fifo(target_, absent);
  if (!is_stream_) {
    if (is_open_as(STDOUT_FILENO, target_) || is_open_as(STDERR_FILENO, target_)) {
      refuse("the shell already sends cudalab's output to that file, with `>`. Give one of the two another name");
    }
    require_replaceable();
  }
  require_writable();
}

void OutputFile::refuse(std::string_view reason) const {
  throw Error(fmt::format("{} {}: {}", flag_, path_.string(), reason));
}

void OutputFile::require_replaceable() const {
  std::error_code problem;
  const fs::file_type type = fs::status(target_, problem).type();
  if (type == fs::file_type::directory || !path_.has_filename()) refuse("that is a folder. Give the name of a file");
  if (type == fs::file_type::not_found) return;
  if (problem) refuse("cannot write that file: " + problem.message());
  if (type == fs::file_type::regular && (fs::is_empty(target_) || is_ours_(target_))) return;
  refuse(
      fmt::format("that file already exists, and it is not one that cudalab wrote, so it was left as it is. The name "
                  "after {} is the file to write. Choose another name, or delete the file first",
                  flag_));
}

void OutputFile::require_writable() const {
  if (const std::optional<int> descriptor = own_descriptor_at(target_)) {
    const int flags = fcntl(*descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) refuse("that stream is not open for writing");
    return;
  }
  std::error_code absent;
  if (fs::exists(target_, absent) && access(target_.c_str(), W_OK) != 0) {
    refuse(fmt::format("cannot write that file: {}", std::strerror(errno)));
  }
  if (is_stream_) return;
  fs::path folder = target_.parent_path();
  while (folder.has_relative_path() && !fs::exists(folder, absent)) folder = folder.parent_path();
  if (access((folder / ".").c_str(), W_OK) != 0) {
    refuse(fmt::format("cannot write in {}: {}", folder.string(), std::strerror(errno)));
  }
}

void OutputFile::require_different_from(const OutputFile& other) const {
  std::error_code absent;
  if (is_stream_ && other.is_stream_) return;
  if (target_ == other.target_ || fs::equivalent(target_, other.target_, absent)) {
    throw Error(fmt::format("{} and {} both name the file {}. Give each report its own file", other.flag_, flag_,
                            path_.string()));
  }
}

void OutputFile::write(std::string_view bytes) const {
  if (const std::optional<int> descriptor = own_descriptor_at(target_)) {
    if (!write_to_descriptor(*descriptor, bytes)) refuse(fmt::format("cannot write: {}", std::strerror(errno)));
    return;
  }
  if (!is_stream_) require_replaceable();
  write_file(target_, bytes);
}

}  // namespace cudalab
