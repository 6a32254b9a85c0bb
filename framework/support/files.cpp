#include "framework/support/files.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "framework/support/error.hpp"

namespace cudalab {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

Error file_error(std::string_view action, const fs::path& path) {
  return Error(fmt::format("cannot {} {}: {}", action, path.string(), std::strerror(errno)));
}

/// Some file systems report a full disk only when the file is closed.
bool write_and_close(OpenFile file, std::string_view bytes) {
  return file && (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1) &&
         std::fclose(file.release()) == 0;
}

/// The new file gets the permissions of the one that it will replace, so that a private file stays private.
bool write_replacement(const fs::path& path, const fs::path& replaced, std::string_view bytes) {
  OpenFile file(std::fopen(path.c_str(), "wbe"));
  struct stat old {};
  if (file && stat(replaced.c_str(), &old) == 0) fchmod(fileno(file.get()), old.st_mode & ACCESSPERMS);
  return write_and_close(std::move(file), bytes);
}

}  // namespace

std::string read_file(const fs::path& path) {
  const OpenFile file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw file_error("read", path);
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    bytes.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) throw file_error("read", path);
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code ignored;  // The write itself reports what is wrong.
  if (fs::is_other(path, ignored) || (path.parent_path() == "/dev" && fs::is_symlink(path, ignored))) {
    if (!write_and_close(OpenFile(std::fopen(path.c_str(), "abe")), bytes)) throw file_error("write", path);
    return;
  }
  fs::create_directories(path.parent_path(), ignored);
  const fs::path partial = fmt::format("{}.{}.partial", path.string(), syscall(SYS_gettid));
  if (!write_replacement(partial, path, bytes) || std::rename(partial.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    fs::remove(partial, ignored);
    errno = cause;
    throw file_error("write", path);
  }
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  std::string name = parent / "cudalab-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw file_error("make a folder in", parent);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

bool lies_below(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

bool is_system_name(const std::filesystem::path& name) { return name == "__MACOSX" || name.string().starts_with('.'); }

}  // namespace cudalab
