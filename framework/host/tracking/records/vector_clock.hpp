#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

/// Happens-before between host threads, by vector clocks. A thread starts a new epoch when it releases a lock or an
/// atomic, but only if it has done something that the trace records since its last one. So threads that only compute
/// can synchronize any number of times without making the trace longer.
///
/// A synchronization object does not store a whole clock, only a frontier: a few epochs that come after all the rest.
/// That is enough, because the emulator adds an edge for each epoch that a thread acquires, and closes the order
/// itself.
namespace cudalab::host {

/// A point in one thread's work. It stands for everything that happened before it.
struct Epoch {
  std::uint64_t thread = 0;  ///< A thread is identified by the number of its first epoch.
  std::uint64_t number = 0;  ///< Unique, above zero, and ascending within a thread.
};

/// The epochs that a thread, or one callback, comes after.
class VectorClock {
 public:
  /// Starts a new epoch of this thread, which comes after all that the clock includes.
  void advance(std::uint64_t number);

 private:
  friend class SyncObjects;
  bool includes(Epoch epoch) const;

  std::uint64_t thread_ = 0;
  std::unordered_map<std::uint64_t, std::uint64_t> latest_;  ///< By thread.
  std::vector<Epoch> frontier_;
};

/// The epochs that each lock or atomic, known by its address, passes from thread to thread.
class SyncObjects {
 public:
  void release(const VectorClock& thread, std::uint64_t object);
  /// Returns the numbers of the epochs that are new to the thread.
  std::vector<std::uint64_t> acquire(VectorClock& thread, std::uint64_t object);
  void forget(std::uint64_t object) { objects_.erase(object); }

 private:
  std::unordered_map<std::uint64_t, std::vector<Epoch>> objects_;
};

}  // namespace cudalab::host
