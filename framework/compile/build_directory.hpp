#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "framework/compile/cache/cache.hpp"
#include "framework/compile/sources/stage.hpp"
#include "framework/support/files.hpp"

namespace cudalab::compile {

using Arguments = std::vector<std::string>;

inline Arguments operator+(Arguments arguments, const Arguments& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

/// Files of ours that a build needs: their contents by their paths below ../ours.
using SupportFiles = std::map<std::string, std::string>;

/// Every file below `folder`, for ../ours/include.
SupportFiles supplied_headers(const std::filesystem::path& folder);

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
  /// Adds to the entry the headers that a step's dependency file lists.
  void add_headers(const std::string& dependency_file);

  /// The full form of a path that is relative to src/.
  std::filesystem::path path(const std::string& spelled) const { return (sources() / spelled).lexically_normal(); }
  std::filesystem::path sources() const { return folder_.path() / "src"; }
  const Stage& stage() const { return stage_; }
  bool passed_limit() const { return passed_limit_; }
  /// What `ptxas -v` printed in the latest step.
  const protocol::ModuleResources& last_resources() const { return last_resources_; }

  CacheEntry entry;

 private:
  const Stage& stage_;
  ScratchFolder folder_;
  Limits limits_;
  sandbox::Containment containment_;
  double seconds_used_ = 0;
  bool passed_limit_ = false;
  protocol::ModuleResources last_resources_;
};

/// The files that a Make rule, as gcc and nvcc write one, depends on.
Arguments dependencies_in(const std::string& rule);

}  // namespace cudalab::compile
