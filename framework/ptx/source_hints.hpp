#pragma once

#include <set>
#include <string>
#include <vector>

#include "framework/trace/source_line.hpp"

namespace cudalab::ptx {

/// A local variable or array in device code that is updated, as in `sum += x`, before anything assigns it.
struct UnassignedUpdate {
  std::string name;
  SourceLine at;
};

/// What the student's source says where the optimiser has made a correct program and a wrong one into the same PTX.
/// The text is only searched for words, and in any doubt the hint is the one that reports nothing.
class SourceHints {
 public:
  /// Call it for each of the student's files, with the name that its SourceLines have. Empty text means unknown.
  void add_file(const std::string& name, const std::string& text);

  /// When a small local array has no initial value, the optimiser keeps it in registers and replaces `acc[k] + x` with
  /// NaN, so no read of unwritten memory is left to find. If the source has no way to ask for a NaN, that constant can
  /// only have come from such a read.
  bool nan_means_unwritten() const { return !files_.empty() && !may_ask_for_nan_; }

  /// Whether there may be a `return` from `first` to `last`, both included. The optimiser can merge the store in
  /// `if (i >= n) { out[i] = 0; return; }` with one after a barrier, and then the thread seems to skip the barrier.
  bool returns_between(const SourceLine& first, const SourceLine& last) const;

  /// For integers, the optimiser leaves no NaN: it removes the store of such a result altogether. So these lines are
  /// likely causes when a kernel's output turns out to be unwritten.
  const std::vector<UnassignedUpdate>& unassigned_updates() const { return unassigned_updates_; }

 private:
  std::set<std::string> files_;
  bool may_ask_for_nan_ = false;
  std::set<SourceLine> returns_;
  std::vector<UnassignedUpdate> unassigned_updates_;
};

}  // namespace cudalab::ptx
