#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "framework/sandbox/descriptor.hpp"
#include "grader/lab/course.hpp"

/// What `batch` and `export` both need in order to write safely into a folder that the user names.
namespace cudalab::course {

/// What a folder holds, sorted, without system names. Links are listed too.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

/// Whether `path` is `folder` or lies below it, once links are followed. Neither has to exist.
bool lies_in(const std::filesystem::path& path, const std::filesystem::path& folder);

/// Takes all permissions away from everyone but the owner. Throws Error.
void make_private(const std::filesystem::path& path);

/// Throws Error if output in `folder` would be mixed with the course's own labs and solutions.
void require_apart_from_course(const std::filesystem::path& folder, const lab::Course& course);

/// Keeps two cudalab processes from writing to one folder at the same time. The lock ends with the object, or with the
/// process. On a file system that has no locks, it does nothing.
class FolderLock {
 public:
  enum class Mode : std::uint8_t {
    exclusive_or_fail,  ///< Throws Error if another process holds the lock.
    exclusive,          ///< Waits for the lock.
    shared,             ///< Waits until no process holds it exclusively.
  };

  /// `locked` is `folder` itself, or a file in it that is made if it is missing. NFS can lock only files.
  FolderLock(const std::filesystem::path& folder, const std::filesystem::path& locked, Mode mode);

 private:
  sandbox::Descriptor descriptor_;
};

}  // namespace cudalab::course
