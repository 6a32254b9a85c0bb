#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

// A copy-on-write layer over the whole file system, like overlayfs, but made by rewriting paths, so that it needs no
// privileges and no mounts.
//
// The first time that a program changes anything in a real folder, the layer gets a *copy of that folder*. The copy has
// an empty *placeholder* for each file and subfolder, which stands for the real one. From then on, names in the folder
// are looked up in the copy. Reading a placeholder leads to the real file. Writing to one first fills it with the real
// file's bytes. Creating, renaming and deleting need no more than that: the kernel does them in the copy, with its
// usual rules and errors, and a placeholder keeps its meaning when it is renamed.
//
// The invariant: for a use that can change something, locate() gives a path inside the layer, a harmless device, a
// stream that the program already has open, or an error. It never gives a real file.
namespace cudalab::sandbox {

/// What a system call does with a path.
enum class PathUse : std::uint8_t {
  inspect,     ///< stat, access, readlink, chdir, execve.
  read,        ///< Opens a file to read it, or a folder to list it.
  write,       ///< Opens a file to change it, and keeps its bytes.
  overwrite,   ///< Opens a file with O_TRUNC.
  attributes,  ///< Changes its mode, owner or times, or gives it a second name.
  create,      ///< Makes a name that must not exist yet.
  move,        ///< Renames it.
  remove,      ///< Deletes it, or renames something else onto it.
};

struct PathRequest {
  std::filesystem::path path;
  std::filesystem::path start;  ///< The folder that a relative path starts from, as /proc shows it.
  pid_t thread = 0;             ///< What /proc/self means.
  PathUse use = PathUse::inspect;
  bool follows_last_link = true;
  bool may_create = false;  ///< O_CREAT.
};

/// What to do with the system call. With neither field set, it goes ahead as it is.
struct PathAnswer {
  std::filesystem::path path;  ///< To use in place of the program's.
  int error = 0;               ///< The call must fail with this errno.
};

class FileLayer {
 public:
  /// `root` is an empty folder with a canonical path.
  explicit FileLayer(std::filesystem::path root) : root_(std::move(root)) {}

  /// Throws when the use has an effect that a layer cannot hold, such as reading a named pipe.
  PathAnswer locate(const PathRequest& request);

  /// The name by which the program knows a folder that may be inside the layer.
  std::filesystem::path visible_name(const std::filesystem::path& folder) const;
  bool contains(const std::filesystem::path& path) const;
  const std::filesystem::path& root() const { return root_; }

 private:
  /// Where a path leads: a name in a folder. The folder is a real one, or one that the program made in the layer.
  struct Resolution {
    std::filesystem::path folder, name = ".";
    int error = 0;
    bool through_layer = false;  ///< The layer took part, so the kernel would not find the same file by itself.
    bool open_stream = false;    ///< It is a link in /proc to a pipe, a terminal or a file that has no name.
  };

  Resolution resolve(const PathRequest& request) const;
  PathAnswer for_reading(const Resolution& found, PathUse use) const;
  PathAnswer for_changing_file(const Resolution& found, const PathRequest& request);
  PathAnswer for_changing_name(const Resolution& found, PathUse use);

  std::filesystem::path current_version(const std::filesystem::path& folder) const;
  std::filesystem::path real_folder_if_copy(const std::filesystem::path& folder) const;
  std::filesystem::path content_of(const std::filesystem::path& entry) const;
  std::filesystem::path content_of(const Resolution& found) const;
  std::filesystem::path writable_version(const std::filesystem::path& folder);
  void add_placeholder(const std::filesystem::directory_entry& real, const std::filesystem::path& placeholder);

  std::filesystem::path root_;
  std::vector<std::filesystem::path> copied_folders_;  ///< The copy of number N is the folder `root_`/N.
  std::map<std::filesystem::path, std::filesystem::path> copies_;
  std::map<ino_t, std::filesystem::path> placeholders_;  ///< By inode, with the real file that each stands for.
};

}  // namespace cudalab::sandbox
