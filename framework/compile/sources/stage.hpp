#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framework/compile/build.hpp"
#include "framework/support/digest.hpp"

namespace cudalab::compile {

/// The folder that debug information and PTX say that own files lie in.
inline constexpr std::string_view kCompiledRoot = "/cudalab/";

/// The copy of a build's own files that the compilers see. It keeps the files' places relative to each other and
/// nothing else of their paths, so a build is the same in any folder and can read no neighbour. nvcc hands paths to a
/// shell, so a file or folder with an unusual name lies under a plain one, with a link from the name that it had.
class Stage {
 public:
  struct File {
    std::string shown_as;
    std::filesystem::path place;  ///< Below the stage, with the names as they were.
    std::string bytes;
  };

  /// Reads the files. Throws Error for one that cannot be read.
  Stage(const std::vector<std::filesystem::path>& files, const std::vector<std::filesystem::path>& include_folders);

  /// The plain path, below the stage, of one of the files or folders.
  std::string staged(const std::filesystem::path& original) const;
  /// The path to show for one that a compiler printed, if it is an own file's.
  std::optional<std::string> shown(std::string_view printed) const;
  void append(const std::filesystem::path& original, const std::string& text);

  /// By plain path.
  const std::map<std::string, File>& files() const { return files_; }
  std::vector<std::string> include_flags() const;
  std::vector<protocol::OwnFile> own_files() const;

  void add_to(Digest& digest) const;
  void write_to(const std::filesystem::path& folder) const;

 private:
  std::filesystem::path place_of(const std::filesystem::path& original) const;

  std::filesystem::path common_folder_;
  std::map<std::string, File> files_;
  std::vector<std::filesystem::path> include_places_;
};

/// `path`, with each unusual name in it replaced by a plain one that no other name gets.
std::string plain_path(const std::filesystem::path& path);

}  // namespace cudalab::compile
