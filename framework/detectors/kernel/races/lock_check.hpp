#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "framework/detectors/kernel/races/race_check.hpp"

namespace cudalab::detectors {

/// Finds locks that work in the order in which the emulator ran the threads, but would fail in another order.
/// Happens-before cannot see these, because it only knows the order that did happen.
///
/// A lock is recognised by its use. A thread waits in a loop on an atomic swap (or on a volatile load, and then stores
/// to the same place), and later writes that place once more to unlock it. Two mistakes are reported:
/// - A thread takes an atomic lock without a fence after it, and then only writes. (A thread that reads under the lock
///   is judged like any other reader of a flag, in race_check.cpp.)
/// - A lock is taken with a volatile load and a separate store, so two threads can both find it free.
class LockCheck {
 public:
  void start_block(std::uint32_t slot);
  void follow(const MemoryRequest& request, RaceLog& races);
  void fence(const ptx::WarpId& warp, LaneMask lanes, ptx::Scope scope);

 private:
  /// An address, with the block if it is in shared memory.
  using Key = std::pair<ShadowAddress, std::uint32_t>;

  struct Lane {
    ShadowAddress lock = 0;
    std::uint64_t free_value = 0;  ///< What a volatile poll last read.
    AccessRecord taken_by;         ///< The atomic swap, or the volatile store after the poll.
  };
  struct Warp {
    LaneMask holding = 0;  ///< Lanes whose last poll was an atomic swap, and that have not unlocked since.
    LaneMask lacks_any_fence = 0, lacks_device_fence = 0;  ///< Those that have neither fenced nor read since then.
    LaneMask polled = 0;   ///< Lanes whose last poll was a volatile load, and that have not stored there since.
    LaneMask claimed = 0;  ///< Those that have stored there once.
    std::array<Lane, kWarpSize> lanes;
  };
  struct LockedStore {
    Race::Side side;
    Key lock;
    ptx::Site taken_at = 0;
    bool lacks_any_fence = false, lacks_device_fence = false;
  };

  static Key key_of(ShadowAddress address, const AccessRecord& record) {
    return {address, is_shared(address) ? record.block : 0};
  }
  Warp* find_warp(const ptx::WarpId& id);
  void note_poll(const MemoryRequest& request);
  void note_write_to_lock(const MemoryRequest& request, Warp& warp, unsigned lane, RaceLog& races);
  void note_locked_store(const MemoryRequest& request, const Warp& warp, unsigned lane, RaceLog& races);

  std::vector<std::array<std::unique_ptr<Warp>, kWarpSize>> slots_;  ///< Only warps that have polled.
  std::set<Key> atomic_locks_;                                       ///< Those that have been unlocked.
  std::map<Key, Race::Side> volatile_locks_;                         ///< The store that last took each.
  std::map<Key, LockedStore> stores_;                                ///< The last one to each address.
};

}  // namespace cudalab::detectors
