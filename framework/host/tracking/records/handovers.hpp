#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace cudalab::host {

/// A point in one thread's work. It stands for all that happened before it.
struct Milestone {
  std::uint64_t origin = 0;  ///< The first milestone of that thread.
  std::uint64_t number = 0;  ///< Unique, above zero, and ascending within a thread.
};

/// The milestones that a thread, or one callback, comes after.
class Knowledge {
 public:
  /// Adds a milestone of the thread's own, which follows all that it knew.
  void reach(std::uint64_t number);

 private:
  friend class Handovers;
  bool knows(Milestone milestone) const;

  std::uint64_t origin_ = 0;
  std::unordered_map<std::uint64_t, std::uint64_t> latest_;  ///< By origin.
  std::vector<Milestone> frontier_;                          ///< A few that imply all the rest.
};

/// What each lock or atomic passes from thread to thread. Threads that only compute reach no new milestones, so any
/// number of their hand-overs adds nothing to the trace.
class Handovers {
 public:
  void release(const Knowledge& thread, std::uint64_t object);
  /// Returns the milestones that are new to the thread.
  std::vector<std::uint64_t> acquire(Knowledge& thread, std::uint64_t object);
  void forget(std::uint64_t object) { objects_.erase(object); }

 private:
  std::unordered_map<std::uint64_t, std::vector<Milestone>> objects_;
};

}  // namespace cudalab::host
