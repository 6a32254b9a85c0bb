#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "framework/compile/cache/cache.hpp"
#include "framework/compile/driver/words.hpp"
#include "framework/compile/sources/stage.hpp"
#include "framework/sandbox/child.hpp"
#include "framework/support/files.hpp"

namespace cudalab::compile {

/// Files of ours that a build needs: their contents by their paths below ../ours.
using SupportFiles = std::map<std::string, std::string>;

/// Every file below `folder`, for ../ours/include.
SupportFiles supplied_headers(const std::filesystem::path& folder);

/// Of what one command of a build prints, in bytes.
inline constexpr std::size_t kMostOutputKept = 1 << 20;

sandbox::ChildLimits compiler_limits(const Limits& limits);
/// For a build that was stopped by one of those limits.
std::string limit_note(const sandbox::ChildResult& result, const sandbox::ChildLimits& limits);
/// Throws Error. A compiler that runs out of room removes what it was writing, and often blames the source.
void refuse_full_disk(const std::filesystem::path& folder);
/// Whether a build will be. Throws Error if it must be, and cannot.
bool is_contained(sandbox::Containment containment);

/// "thrust/sort.h" for .../include/cccl/thrust/sort.h, and "vector" for /usr/include/c++/12/vector.
std::string name_below_include_folder(const std::filesystem::path& header);

/// The scratch folder in which the compilers run for one build, and the CacheEntry that their steps add up to. A step
/// runs in src/, the staged copy of the sources, which it can only read. From there, ../ours holds our support files,
/// and
/// ../work is where it writes.
class BuildDirectory {
 public:
  BuildDirectory(const Stage& stage, const Limits& limits, sandbox::Containment containment);

  void supply(const SupportFiles& files) const;
  /// Runs a compiler, adds what it printed to the entry, and says whether it succeeded. Throws Error for a full disk,
  /// and for a compiler that was killed by something other than our limits.
  bool run(const Arguments& command);
  /// Adds to the entry the headers that a step's dependency file lists, and gives the staged files among them.
  std::vector<std::filesystem::path> add_headers(const std::string& dependency_file);

  /// The full form of a path that is relative to src/.
  std::filesystem::path path(const std::string& spelled) const { return (sources() / spelled).lexically_normal(); }
  std::filesystem::path sources() const { return folder_.path() / "src"; }
  const Stage& stage() const { return stage_; }
  bool passed_limit() const { return passed_limit_; }

  CacheEntry entry;

 private:
  const Stage& stage_;
  ScratchFolder folder_;
  Limits limits_;
  sandbox::Containment containment_;
  double seconds_used_ = 0;
  bool passed_limit_ = false;
};

}  // namespace cudalab::compile
