#include "framework/sandbox/warden/dry_run/file_calls.hpp"

#include <fcntl.h>

#include <cerrno>
#include <map>
#include <set>

namespace cudalab::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr int kNoArgument = -1;

/// Whether a call follows a symbolic link that is the last part of its path.
enum class LastLink : std::uint8_t { followed, not_followed };

/// One path of a system call. The numbers are positions among the call's arguments.
struct PathArgument {
  PathUse use = PathUse::inspect;
  LastLink last_link = LastLink::followed;  ///< Unless the AT_ flags say otherwise.
  int path = 0;
  int folder = kNoArgument;
  int at_flags = kNoArgument;
};

constexpr PathArgument plain(PathUse use, LastLink last_link, int path = 0) {
  return {.use = use, .last_link = last_link, .path = path};
}

/// For a call such as `unlinkat`, where a folder's descriptor comes just before the path.
constexpr PathArgument in_folder(PathUse use, LastLink last_link, int at_flags = kNoArgument, int folder = 0) {
  return {.use = use, .last_link = last_link, .path = folder + 1, .folder = folder, .at_flags = at_flags};
}

const std::map<std::string_view, std::vector<PathArgument>>& calls_with_paths() {
  using enum PathUse;
  using enum LastLink;
  static const std::map<std::string_view, std::vector<PathArgument>> calls{
      {"stat", {plain(inspect, followed)}},
      {"lstat", {plain(inspect, not_followed)}},
      {"newfstatat", {in_folder(inspect, followed, 3)}},
      {"statx", {in_folder(inspect, followed, 2)}},
      {"statfs", {plain(inspect, followed)}},
      {"access", {plain(inspect, followed)}},
      {"faccessat", {in_folder(inspect, followed)}},
      {"faccessat2", {in_folder(inspect, followed, 3)}},
      {"readlink", {plain(inspect, not_followed)}},
      {"readlinkat", {in_folder(inspect, not_followed)}},
      {"getxattr", {plain(inspect, followed)}},
      {"lgetxattr", {plain(inspect, not_followed)}},
      {"listxattr", {plain(inspect, followed)}},
      {"llistxattr", {plain(inspect, not_followed)}},
      {"chdir", {plain(inspect, followed)}},
      {"execve", {plain(inspect, followed)}},
      {"execveat", {in_folder(inspect, followed, 4)}},
      {"truncate", {plain(write, followed)}},
      {"chmod", {plain(attributes, followed)}},
      {"fchmodat", {in_folder(attributes, followed)}},
      {"chown", {plain(attributes, followed)}},
      {"lchown", {plain(attributes, not_followed)}},
      {"fchownat", {in_folder(attributes, followed, 4)}},
      {"utime", {plain(attributes, followed)}},
      {"utimes", {plain(attributes, followed)}},
      {"utimensat", {in_folder(attributes, followed, 3)}},
      {"setxattr", {plain(attributes, followed)}},
      {"lsetxattr", {plain(attributes, not_followed)}},
      {"removexattr", {plain(attributes, followed)}},
      {"lremovexattr", {plain(attributes, not_followed)}},
      {"mkdir", {plain(create, not_followed)}},
      {"mkdirat", {in_folder(create, not_followed)}},
      {"mknod", {plain(create, not_followed)}},
      {"mknodat", {in_folder(create, not_followed)}},
      {"symlink", {plain(create, not_followed, 1)}},
      {"symlinkat", {in_folder(create, not_followed, kNoArgument, 1)}},
      {"link", {plain(attributes, not_followed), plain(create, not_followed, 1)}},
      {"linkat", {in_folder(attributes, not_followed, 4), in_folder(create, not_followed, kNoArgument, 2)}},
      {"unlink", {plain(remove, not_followed)}},
      {"unlinkat", {in_folder(remove, not_followed)}},
      {"rmdir", {plain(remove, not_followed)}},
      {"rename", {plain(move, not_followed), plain(remove, not_followed, 1)}},
      {"renameat", {in_folder(move, not_followed), in_folder(remove, not_followed, kNoArgument, 2)}},
      // The C library uses it only with a flag, and no flag lets it delete its target.
      {"renameat2", {in_folder(move, not_followed), in_folder(move, not_followed, kNoArgument, 2)}}};
  return calls;
}

fs::path target_of(const fs::path& link) {
  std::error_code closed;
  return fs::read_symlink(link, closed);
}

/// A descriptor that is open only for reading is enough to change a real file's mode or times. That change is dropped.
void divert_change_by_descriptor(StoppedCall& call, int descriptor, const FileLayer& layer) {
  if (!layer.contains(target_of(call.link_to(descriptor)))) call.skip(0);
}

/// Returns false when the call has been skipped, or has no path.
bool divert_path(StoppedCall& call, const PathArgument& argument, FileLayer& layer, bool may_create = false) {
  const int folder = argument.folder == kNoArgument ? AT_FDCWD : call.int_argument(argument.folder);
  const bool has_no_path = call.argument(argument.path) == 0 && argument.at_flags != kNoArgument;
  const std::optional<std::string> path = has_no_path ? "" : call.text_argument(argument.path);
  if (!path) {
    call.skip(-EFAULT);
    return false;
  }
  const int flags = argument.at_flags == kNoArgument ? 0 : call.int_argument(argument.at_flags);
  if (path->empty()) {  // The call is about the descriptor itself, or else it fails.
    const bool on_descriptor = (flags & AT_EMPTY_PATH) != 0 || has_no_path;
    if (argument.use != PathUse::inspect && !on_descriptor) call.skip(-ENOENT);
    if (argument.use != PathUse::inspect && on_descriptor) divert_change_by_descriptor(call, folder, layer);
    return false;
  }
  const bool follows =
      argument.last_link == LastLink::followed ? (flags & AT_SYMLINK_NOFOLLOW) == 0 : (flags & AT_SYMLINK_FOLLOW) != 0;
  const PathAnswer answer = layer.locate({.path = *path,
                                          .start = target_of(call.link_to(folder)),
                                          .thread = call.thread(),
                                          .use = argument.use,
                                          .follows_last_link = follows,
                                          .may_create = may_create});
  if (answer.error != 0) call.skip(-answer.error);
  if (!answer.path.empty()) call.replace_argument(argument.path, answer.path);
  return answer.error == 0;
}

PathUse use_of_open(int flags) {
  if ((flags & O_PATH) != 0) return PathUse::inspect;
  if ((flags & O_CREAT) != 0 && (flags & O_EXCL) != 0) return PathUse::create;
  if ((flags & O_TRUNC) != 0) return PathUse::overwrite;
  return (flags & O_ACCMODE) == O_RDONLY && (flags & O_CREAT) == 0 ? PathUse::read : PathUse::write;
}

void divert_open(StoppedCall& call, PathArgument argument, int flags, FileLayer& layer) {
  if ((flags & O_TMPFILE) == O_TMPFILE) return call.replace_argument(argument.path, layer.root());
  // Each bash looks for a terminal in this way as it starts, and does not need one.
  if ((flags & O_NONBLOCK) != 0 && call.text_argument(argument.path) == "/dev/tty") return call.skip(-ENXIO);
  argument.use = use_of_open(flags);
  if ((flags & O_NOFOLLOW) != 0 || argument.use == PathUse::create) argument.last_link = LastLink::not_followed;
  divert_path(call, argument, layer, (flags & O_CREAT) != 0);
}

void answer_getcwd(StoppedCall& call, const FileLayer& layer) {
  const fs::path folder = target_of(call.link_to(AT_FDCWD));
  if (!layer.contains(folder)) return;
  const std::string name = layer.visible_name(folder).native() + '\0';
  if (name.size() > call.argument(1)) return call.skip(-ERANGE);
  call.write_memory(call.argument(0), name);
  call.skip(std::ssize(name));
}

/// With an empty first path, `linkat` gives a new name to an open file.
bool links_open_file(std::string_view name, const StoppedCall& call) {
  return name == "linkat" && call.text_argument(1) == "";
}

}  // namespace

bool divert_file_call(std::string_view name, StoppedCall& call, FileLayer& layer) {
  static const std::set<std::string_view> kChangesByDescriptor{"fchmod", "fchown", "fsetxattr", "fremovexattr"};
  if (links_open_file(name, call)) {
    call.skip(-ENOENT);  // As for a user with no privileges. Programs then go through /proc/self/fd.
  } else if (const auto row = calls_with_paths().find(name); row != calls_with_paths().end()) {
    for (const PathArgument& argument : row->second) {
      if (!divert_path(call, argument, layer)) break;
    }
  } else if (name == "open") {
    divert_open(call, {.path = 0}, call.int_argument(1), layer);
  } else if (name == "openat") {
    divert_open(call, {.path = 1, .folder = 0}, call.int_argument(2), layer);
  } else if (name == "creat") {
    divert_open(call, {.path = 0}, O_WRONLY | O_CREAT | O_TRUNC, layer);
  } else if (name == "getcwd") {
    answer_getcwd(call, layer);
  } else if (kChangesByDescriptor.contains(name)) {
    divert_change_by_descriptor(call, call.int_argument(0), layer);
  } else {
    return false;
  }
  return true;
}

}  // namespace cudalab::sandbox
