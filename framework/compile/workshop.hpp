#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "framework/compile/cache.hpp"
#include "framework/compile/sources/stage.hpp"
#include "framework/support/files.hpp"

namespace cudalab::compile {

using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// Files of ours that a job needs: their contents by their paths below ../ours.
using Supplied = std::map<std::string, std::string>;

/// Every file below `folder`, for ../ours/include.
Supplied supplied_headers(const std::filesystem::path& folder);

/// Where the steps of one job run, and the Record that they add up to. A step runs in the staged copy, which it can
/// only read, and names all else from there: ../ours holds what we supply, and it writes to ../work.
class Workshop {
 public:
  Workshop(const Stage& stage, const Limits& limits, sandbox::Containment containment);

  void supply(const Supplied& files) const;
  /// Runs a compiler, adds what it printed to the record, and says whether it succeeded. Throws Error for a full disk.
  bool run(const Words& command);
  /// Adds to the record the headers that a step's dependency file lists.
  void add_headers(const std::string& dependency_file);

  /// The real place of a path as steps spell it.
  std::filesystem::path path(const std::string& spelled) const { return (sources() / spelled).lexically_normal(); }
  std::filesystem::path sources() const { return folder_.path() / "src"; }
  bool passed_limit() const { return passed_limit_; }

  Record record;

 private:
  ScratchFolder folder_;
  Limits limits_;
  sandbox::Containment containment_;
  double seconds_used_ = 0;
  bool passed_limit_ = false;
};

/// The files that a Make rule, as gcc and nvcc write one, depends on.
Words dependencies_in(const std::string& rule);

}  // namespace cudalab::compile
