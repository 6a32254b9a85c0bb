#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "grader/course/export/bundle.hpp"
#include "grader/course/folders.hpp"

namespace cudalab::course {

/// A folder that is exported to, perhaps not for the first time. Its manifest, .cudalab-export.json, is a stored format
/// with a digest of each file that the last export wrote. So files that people have changed since then can be told
/// apart, and are never lost.
class Destination {
 public:
  /// Makes the folder if it is missing, and locks it. Throws Error for a folder that holds anything other than an
  /// export of this `kind`, or that another cudalab is writing to.
  Destination(std::filesystem::path folder, std::string kind, Readers readers);
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  /// Removes the folder again if it is new and nothing was written.
  ~Destination();

  const std::filesystem::path& folder() const { return folder_; }

  /// It is chosen for the first export, and stays the same afterwards.
  std::uint64_t seed();

  /// Keeps what earlier exports wrote at or below `path`, even though the next bundle lacks it.
  void leave_alone(const std::filesystem::path& path);

  /// A changed file that is in `work` stays as it is. Any other changed file is replaced, and the changed version is
  /// kept beside it. Gives a line for the instructor about each of those.
  std::vector<std::string> write(const Bundle& bundle, const std::set<std::filesystem::path>& work = {});

 private:
  void read_manifest();
  void write_manifest(const std::map<std::string, std::string>& digests) const;
  bool was_changed(const std::filesystem::path& path) const;

  std::filesystem::path folder_;
  std::string kind_;
  Readers readers_;
  bool is_new_ = false;
  std::optional<FolderLock> lock_;
  std::optional<std::uint64_t> seed_;
  std::map<std::string, std::string> digests_, left_alone_;
};

}  // namespace cudalab::course
