#include "grader/course/folders.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"

namespace cudalab::course {

namespace fs = std::filesystem;

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  for (const fs::path& entry : fs::directory_iterator(folder)) {
    if (!is_system_name(entry.filename())) entries.push_back(entry);
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

bool lies_in(const fs::path& path, const fs::path& folder) {
  std::error_code unusable;
  const fs::path inner = fs::weakly_canonical(fs::absolute(path), unusable);
  const fs::path relative = inner.lexically_relative(fs::weakly_canonical(fs::absolute(folder), unusable));
  return !relative.empty() && *relative.begin() != "..";
}

void make_private(const fs::path& path) {
  constexpr fs::perms kNotOwner = fs::perms::group_all | fs::perms::others_all;
  if ((fs::status(path).permissions() & kNotOwner) == fs::perms::none) return;
  std::error_code problem;
  fs::permissions(path, kNotOwner, fs::perm_options::remove, problem);
  if (problem) {
    throw Error(fmt::format("cannot hide {} from other users of this computer: {}. Choose a folder that you own",
                            path.string(), problem.message()));
  }
}

void require_apart_from_course(const fs::path& folder, const lab::Course& course) {
  for (const char* name : {"labs", "solutions"}) {
    const fs::path part = (course.folder / name).lexically_normal();
    if (lies_in(folder, part) || lies_in(part, folder)) {
      throw Error(fmt::format("writing to {} would mix the output with the course's folder {}. Choose another folder",
                              folder.string(), part.string()));
    }
  }
}

FolderLock::FolderLock(const fs::path& folder, const fs::path& locked, Mode mode) {
  const int access = fs::is_directory(locked) ? O_RDONLY : O_RDWR | O_CREAT;
  const long opened = sandbox::checked(open(locked.c_str(), access | O_CLOEXEC, 0600), "write to " + folder.string());
  descriptor_ = sandbox::Descriptor(static_cast<int>(opened));
  const int operation = (mode == Mode::shared ? LOCK_SH : LOCK_EX) | (mode == Mode::exclusive_or_fail ? LOCK_NB : 0);
  if (TEMP_FAILURE_RETRY(flock(descriptor_.get(), operation)) != 0 && errno == EWOULDBLOCK) {
    throw Error(fmt::format("another cudalab is writing to {}. Wait until it has finished, or choose another folder",
                            folder.string()));
  }
}

}  // namespace cudalab::course
