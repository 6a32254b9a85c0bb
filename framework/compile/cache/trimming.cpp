#include "framework/compile/cache/trimming.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <ctime>
#include <mutex>
#include <string_view>
#include <vector>

#include "framework/sandbox/descriptor.hpp"
#include "framework/support/digest.hpp"
#include "framework/support/error.hpp"
#include "framework/support/installation.hpp"

namespace cudalab::compile {
namespace {

namespace fs = std::filesystem;

fs::path lock_file() { return builds_folder() / "in-use.lock"; }

/// `command` is F_OFD_SETLK, or F_OFD_SETLKW to wait.
bool lock_name(const sandbox::Descriptor& locks, int command, short type, const std::string& name) {
  constexpr std::size_t kDigitsOfOffset = 15;
  struct flock range {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = std::stoll(Digest().add(name).hex().substr(0, kDigitsOfOffset), nullptr, 16);
  range.l_len = 1;
  while (fcntl(locks.get(), command, &range) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

/// False once the cache has been deleted or moved.
bool is_current_lock_file(const sandbox::Descriptor& locks) {
  struct stat opened {};
  struct stat named {};
  return fstat(locks.get(), &opened) == 0 && stat(lock_file().c_str(), &named) == 0 && opened.st_dev == named.st_dev &&
         opened.st_ino == named.st_ino;
}

/// Other users cannot list the folder. So a submission that runs as another user opens only the artifact that it is
/// given.
void make_builds_folder() {
  std::error_code ignored;  // The first write reports what is wrong.
  if (fs::create_directories(builds_folder(), ignored)) {
    fs::permissions(builds_folder(), fs::perms::others_read, fs::perm_options::remove, ignored);
  }
}

/// Whether `name` is a SHA-256 digest and an extension of ours. An artifact has its size and a dash in front, and a
/// file that an interrupted write left has more at the end.
bool is_our_name(std::string_view name) {
  constexpr std::size_t kDigestLength = 64;
  const std::size_t after_size = name.find_first_not_of("0123456789");
  if (after_size != std::string_view::npos && name[after_size] == '-') name.remove_prefix(after_size + 1);
  if (name.find_first_not_of("0123456789abcdef") != kDigestLength) return false;
  name.remove_prefix(kDigestLength);
  if (name.ends_with(".partial")) name = name.substr(0, name.find('.', 1));
  return name == ".record" || name == ".so" || name == ".o" || name == ".ptx" || name == ".json";
}

struct CachedFile {
  fs::path path;
  std::time_t last_used = 0;
  std::uint64_t bytes = 0;
};

std::vector<CachedFile> cached_files() {
  // A model answer's run is read in one step, and is made again if it has gone. So it needs no lock.
  std::vector<CachedFile> files;
  for (const fs::path& folder : {builds_folder(), cache_folder() / "model-runs"}) {
    std::error_code failure;
    for (fs::directory_iterator next(folder, failure), end; !failure && next != end; next.increment(failure)) {
      const fs::path& path = next->path();
      struct stat status {};
      if (is_our_name(path.filename().native()) && lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
        files.push_back({path, status.st_mtime, static_cast<std::uint64_t>(status.st_size)});
      }
    }
  }
  return files;
}

bool remove_unless_in_use(const fs::path& file, const sandbox::Descriptor& locks) {
  const std::string name = file.filename();
  if (!lock_name(locks, F_OFD_SETLK, F_WRLCK, name)) return false;
  std::error_code ignored;
  const bool removed = fs::remove(file, ignored);
  lock_name(locks, F_OFD_SETLK, F_UNLCK, name);
  return removed;
}

}  // namespace

CacheLimits configured_cache_limits() {
  const std::string_view text = environment_setting("CUDALAB_CACHE_MIB");
  if (text.empty()) return {};
  std::uint32_t mebibytes = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), mebibytes);
  if (failure != std::errc() || end != text.data() + text.size()) {
    throw Error(fmt::format("CUDALAB_CACHE_MIB is `{}`, but it must be a whole number of MiB, such as 500", text));
  }
  return {.bytes = std::uint64_t{mebibytes} << 20};
}

fs::path builds_folder() { return cache_folder() / "builds-1"; }

void mark_in_use(const std::string& name) {
  static std::mutex mutex;
  static sandbox::Descriptor locks;
  const std::lock_guard held(mutex);
  if (!is_current_lock_file(locks)) {
    make_builds_folder();
    locks = sandbox::Descriptor(open(lock_file().c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666));
  }
  // Where these fail, the cache is read-only or has no locks. Then the trimmer cannot delete from it either.
  lock_name(locks, F_OFD_SETLKW, F_RDLCK, name);
  utimensat(AT_FDCWD, (builds_folder() / name).c_str(), nullptr, 0);
}

void trim_cache(const CacheLimits& limits) {
  constexpr std::time_t kLongestWriteSeconds = 3600;
  const sandbox::Descriptor locks(open(lock_file().c_str(), O_RDWR | O_CLOEXEC));
  std::vector<CachedFile> files = cached_files();
  std::ranges::sort(files, {}, &CachedFile::last_used);
  std::uint64_t total = 0;
  for (const CachedFile& file : files) total += file.bytes;
  const std::time_t now = std::time(nullptr);
  for (const CachedFile& file : files) {
    const std::time_t age = now - file.last_used;
    if (total <= limits.bytes && std::chrono::seconds(age) < limits.unused_for) break;
    const bool being_written = file.path.extension() == ".partial" && age < kLongestWriteSeconds;
    if (!being_written && remove_unless_in_use(file.path, locks)) total -= file.bytes;
  }
}

}  // namespace cudalab::compile
