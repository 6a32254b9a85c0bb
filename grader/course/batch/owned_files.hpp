#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <string_view>
#include <vector>

namespace cudalab::course {

/// Writes and removes files in a folder that people may also edit, and never loses their bytes.
///
/// For each file that it writes, it makes an empty marker file, named by a digest of the path and the contents. A file
/// is "ours" exactly when its marker exists. Any other file that stands in the way is moved to kept/ first.
/// The marker is made before the file is written, and the old marker is removed afterwards. So a process that is killed
/// leaves no file of ours unmarked, and processes that write different files need no lock.
///
/// Paths are relative to the folder. Only the owner can read what it writes. Safe to call from several threads.
class OwnedFiles {
 public:
  /// What to do with a file that a person has edited.
  enum class IfEdited : std::uint8_t {
    replace,
    replace_if_outdated,  ///< It stays for as long as the version that was edited is still the right one.
  };

  OwnedFiles(std::filesystem::path folder, std::filesystem::path markers);

  /// Throws Error, also when a folder or a link has the file's name.
  void write(const std::filesystem::path& file, std::string_view bytes, IfEdited if_edited = IfEdited::replace);
  /// A file that is not ours is moved to kept/.
  void remove(const std::filesystem::path& file);
  bool is_ours(const std::filesystem::path& file) const;

  /// Calls `remove` for each file below `folder` for which `is_outdated` is true, then removes the folders that this
  /// has emptied. Links are not followed.
  void remove_below(const std::filesystem::path& folder,
                    const std::function<bool(const std::filesystem::path&)>& is_outdated);

  /// Where files have been moved to so far.
  std::vector<std::filesystem::path> kept() const;

 private:
  std::filesystem::path marker(const std::filesystem::path& file, std::string_view bytes) const;
  void keep(const std::filesystem::path& file);

  std::filesystem::path folder_, markers_;
  mutable std::mutex keeping_;
  std::vector<std::filesystem::path> kept_;
};

}  // namespace cudalab::course
