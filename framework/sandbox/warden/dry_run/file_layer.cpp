#include "framework/sandbox/warden/dry_run/file_layer.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <deque>
#include <set>

#include "framework/sandbox/descriptor.hpp"
#include "framework/support/error.hpp"

namespace cudalab::sandbox {
namespace {

namespace fs = std::filesystem;

/// The kernel gives a deleted placeholder's inode to a new file, so a placeholder also has this time of last change.
constexpr time_t kPlaceholderTime = 12345;
constexpr int kMostLinks = 40;

bool is_below(const fs::path& path, const fs::path& folder) { return path.native().starts_with(folder.native() + "/"); }

fs::file_type type_of(const fs::path& path) {
  std::error_code missing;
  return fs::symlink_status(path, missing).type();
}

bool is_device_or_pipe(fs::file_type type) {
  using enum fs::file_type;
  return type == character || type == block || type == fifo || type == socket;
}

void require_harmless_device(const fs::path& device) {
  static const std::set<fs::path> kHarmless{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"};
  if (!kHarmless.contains(device))
    throw Error("the program opens " + device.string() + ", which is a device or a pipe");
}

/// Whether a link such as /proc/12/fd/1 leads to something that has no path of its own.
bool leads_to_open_stream(const fs::path& link) {
  struct stat target {};
  if (!is_below(link, "/proc") || stat(link.c_str(), &target) != 0) return false;
  return !S_ISDIR(target.st_mode) && (!S_ISREG(target.st_mode) || target.st_nlink == 0);
}

int error_unless_writable(const fs::path& path) { return access(path.c_str(), W_OK) == 0 ? 0 : errno; }

void put_first(std::deque<fs::path>& names, const fs::path& path) {
  std::vector<fs::path> parts;
  for (const fs::path& part : path.relative_path()) {
    if (!part.empty()) parts.push_back(part);
  }
  names.insert(names.begin(), parts.begin(), parts.end());
}

void fill_placeholder(const fs::path& placeholder, const fs::path& real, PathUse use) {
  if (use == PathUse::overwrite) {
    fs::last_write_time(placeholder, fs::file_time_type::clock::now());
  } else {
    fs::copy_file(real, placeholder, fs::copy_options::overwrite_existing);
    fs::last_write_time(placeholder, fs::last_write_time(real));
  }
  // The copy is ours, so what we may do with the real file must be in the owner's bits.
  const fs::perms writing = error_unless_writable(real) == 0 ? fs::perms::owner_write : fs::perms::none;
  fs::permissions(placeholder, fs::status(real).permissions() | fs::perms::owner_read | writing);
}

}  // namespace

bool FileLayer::contains(const fs::path& path) const { return is_below(path, root_); }

fs::path FileLayer::visible_name(const fs::path& folder) const {
  if (!contains(folder)) return folder;
  return folder.parent_path() == root_ ? real_folder_if_copy(folder)
                                       : visible_name(folder.parent_path()) / folder.filename();
}

fs::path FileLayer::current_version(const fs::path& folder) const {
  const auto copy = copies_.find(folder);
  return copy == copies_.end() ? folder : copy->second;
}

fs::path FileLayer::real_folder_if_copy(const fs::path& folder) const {
  return folder.parent_path() == root_ ? copied_folders_.at(std::stoul(folder.filename())) : folder;
}

fs::path FileLayer::content_of(const fs::path& entry) const {
  struct stat status {};
  if (!contains(entry) || lstat(entry.c_str(), &status) != 0 || status.st_mtime != kPlaceholderTime) return entry;
  const auto real = placeholders_.find(status.st_ino);
  return real == placeholders_.end() ? entry : real->second;
}

fs::path FileLayer::content_of(const Resolution& found) const {
  return found.name == "." ? found.folder : content_of(current_version(found.folder) / found.name);
}

void FileLayer::add_placeholder(const fs::directory_entry& real, const fs::path& placeholder) {
  std::error_code unreadable;
  if (real.is_symlink(unreadable)) return fs::copy_symlink(real.path(), placeholder);
  const std::string action = "make a temporary copy of " + real.path().parent_path().string();
  if (real.is_directory(unreadable)) {
    fs::create_directory(placeholder);
  } else {
    const Descriptor file(checked(creat(placeholder.c_str(), S_IRUSR | S_IWUSR), action));
  }
  const std::array<timespec, 2> times{{{kPlaceholderTime, 0}, {kPlaceholderTime, 0}}};
  checked(utimensat(AT_FDCWD, placeholder.c_str(), times.data(), 0), action);
  struct stat status {};
  checked(lstat(placeholder.c_str(), &status), action);
  placeholders_[status.st_ino] = real.path();
}

fs::path FileLayer::writable_version(const fs::path& folder) {
  if (contains(folder) || copies_.contains(folder)) return current_version(folder);
  for (const char* kernel : {"/proc", "/sys"}) {
    if (is_below(folder / "", kernel)) throw Error("the program changes a setting in " + folder.string());
  }
  fs::path copy = root_ / std::to_string(copied_folders_.size());
  fs::create_directory(copy);
  copied_folders_.push_back(folder);
  for (const fs::directory_entry& real : fs::directory_iterator(folder)) {
    add_placeholder(real, copy / real.path().filename());
  }
  copies_[folder] = copy;
  return copy;
}

FileLayer::Resolution FileLayer::resolve(const PathRequest& request) const {
  Resolution found{.folder = request.path.is_absolute() ? "/" : real_folder_if_copy(request.start),
                   .through_layer = request.path.is_relative() && contains(request.start)};
  std::deque<fs::path> names;
  put_first(names, request.path);
  for (int links = 0; !names.empty();) {
    fs::path name = std::move(names.front());
    names.pop_front();
    if (name == "..") found.folder = real_folder_if_copy(found.folder.parent_path());
    if (name == "." || name == "..") continue;
    const bool follows = !names.empty() || request.follows_last_link;
    if (follows && found.folder == "/proc" && (name == "self" || name == "thread-self")) {
      name = std::to_string(request.thread);
    }
    const fs::path entry = current_version(found.folder) / name;
    found.through_layer = found.through_layer || contains(entry);
    const fs::file_type type = type_of(entry);
    const bool is_followed_link = type == fs::file_type::symlink && follows;
    found.open_stream = is_followed_link && names.empty() && leads_to_open_stream(entry);
    if (is_followed_link && !found.open_stream) {
      if (++links > kMostLinks) return {.error = ELOOP};
      std::error_code refused;
      const fs::path target = fs::read_symlink(entry, refused);
      if (refused) return {.error = refused.value()};
      if (target.is_absolute()) found.folder = "/";
      put_first(names, target);
    } else if (names.empty()) {
      found.name = name;
    } else if (type == fs::file_type::directory) {
      found.folder = real_folder_if_copy(content_of(entry));
    } else {
      return {.error = type == fs::file_type::not_found ? ENOENT : type == fs::file_type::none ? EACCES : ENOTDIR};
    }
  }
  return found;
}

PathAnswer FileLayer::for_reading(const Resolution& found, PathUse use) const {
  const fs::path content = content_of(found);
  if (use == PathUse::read) {
    if (copies_.contains(content)) return {.path = current_version(content)};
    if (!contains(content) && is_device_or_pipe(type_of(content))) require_harmless_device(content);
  }
  return {.path = found.through_layer ? content : fs::path()};
}

PathAnswer FileLayer::for_changing_file(const Resolution& found, const PathRequest& request) {
  const fs::path content = content_of(found);
  const fs::file_type type = type_of(content);
  const bool attributes_only = request.use == PathUse::attributes;
  if (type == fs::file_type::none) return {.error = EACCES};
  if (type == fs::file_type::not_found) {
    return request.may_create ? for_changing_name(found, PathUse::create) : PathAnswer{.error = ENOENT};
  }
  if (contains(content)) return {.path = content};
  if (type == fs::file_type::directory) {
    return attributes_only ? PathAnswer{.path = writable_version(content)} : PathAnswer{.error = EISDIR};
  }
  if (is_device_or_pipe(type)) {
    require_harmless_device(content);
    return attributes_only ? PathAnswer{.error = EPERM} : PathAnswer{.path = content};
  }
  if (const int error = error_unless_writable(content); error != 0 && !attributes_only) return {.error = error};
  const fs::path entry = writable_version(found.folder) / found.name;
  if (type == fs::file_type::regular) fill_placeholder(entry, content, request.use);
  return {.path = entry};
}

PathAnswer FileLayer::for_changing_name(const Resolution& found, PathUse use) {
  const fs::path content = content_of(found);
  const fs::file_type type = type_of(content);
  if (type == fs::file_type::none) return {.error = EACCES};
  if (use == PathUse::create && type != fs::file_type::not_found) return {.error = EEXIST};
  if (found.name == ".") return {.error = EINVAL};
  if (const int error = error_unless_writable(found.folder)) return {.error = error};
  // A folder's placeholder is empty even when the folder is not, so the kernel cannot check this.
  if (use == PathUse::remove && type == fs::file_type::directory && !fs::is_empty(current_version(content))) {
    return {.error = ENOTEMPTY};
  }
  return {.path = writable_version(found.folder) / found.name};
}

PathAnswer FileLayer::locate(const PathRequest& request) {
  if (request.path.is_relative() && !request.start.is_absolute()) return {.error = EBADF};
  const Resolution found = resolve(request);
  if (found.error != 0) return {.error = found.error};
  if (found.open_stream) return {.path = found.folder / found.name};
  PathAnswer answer;
  switch (request.use) {
    case PathUse::inspect:
    case PathUse::read:
      answer = for_reading(found, request.use);
      break;
    case PathUse::write:
    case PathUse::overwrite:
    case PathUse::attributes:
      answer = for_changing_file(found, request);
      break;
    case PathUse::create:
    case PathUse::move:
    case PathUse::remove:
      answer = for_changing_name(found, request.use);
      break;
  }
  if (!answer.path.empty() && request.path.native().ends_with('/')) answer.path /= "";
  return answer;
}

}  // namespace cudalab::sandbox
