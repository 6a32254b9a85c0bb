#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "framework/detectors/kernel/counters/shared_writers.hpp"
#include "framework/detectors/kernel/counters/work_share.hpp"
#include "framework/detectors/kernel/evidence.hpp"
#include "framework/detectors/kernel/footprint.hpp"
#include "framework/detectors/kernel/races/extern_arrays.hpp"
#include "framework/detectors/kernel/races/lock_check.hpp"
#include "framework/detectors/kernel/races/race_check.hpp"
#include "framework/ptx/observer.hpp"

namespace cudalab::detectors {

/// What one instruction did to one buffer, or to shared memory.
struct Traffic {
  ptx::Site site = 0;
  std::optional<BufferId> buffer;
  FootprintClass footprint;
  bool only_decides = false;  ///< As in Access, but without the guesses, which are in the Evidence.
  bool waits = false;         ///< An atomic update that reads a flag, as in `while (atomicAdd(flag, 0) == 0)`.
  Counters counters;
};

/// Observes a launch, and keeps its races, faults, footprints and memory counters.
class LaunchListener final : public ptx::Observer {
 public:
  LaunchListener(std::uint32_t block_threads, ShadowPool& pool);

  /// Turns on the checks of flags and locks. Call it before the launch runs, if the kernel's code has a fence.
  void expect_fences() { has_fences_ = true; }

  void block_started(std::uint64_t block, std::uint32_t slot) override;
  void block_finished(std::uint32_t slot) override;
  void accessed(const ptx::WarpAccess& access) override;
  void barrier_passed(std::uint32_t slot, std::span<const LaneMask> threads, bool everyone) override;
  void barrier_arrived(const ptx::WarpId& warp, LaneMask lanes, unsigned barrier, ptx::Site site) override;
  void named_barrier_passed(std::uint32_t slot, unsigned barrier, std::span<const LaneMask> waited,
                            std::span<const LaneMask> arrived) override;
  void warp_synced(const ptx::WarpId& warp, LaneMask lanes, ptx::Site site) override;
  void fenced(const ptx::WarpId& warp, LaneMask lanes, ptx::Scope scope, ptx::Site site) override;
  void faulted(const ptx::Fault& fault) override;

  const Evidence& evidence();
  /// In the order of first use.
  const std::deque<Traffic>& traffic() const { return traffic_; }
  std::vector<Access> footprints() const { return footprint_of(global_); }
  const CellCounters& cell_counters() const { return cell_counters_; }
  /// Of the blocks that have finished.
  const WorkShare& work_share() const { return work_share_; }
  bool fenced_beyond_block() const { return fenced_beyond_block_; }

 private:
  struct DeferredLoad {
    AccessRecord record;
    ShadowAddress address = 0;
    std::uint32_t used_bytes = 0;
  };

  struct Block {
    Block(std::uint32_t threads, ShadowPool& pool) : clocks(threads), shared(pool), work(threads) {}

    BlockClocks clocks;
    Shadow shared;
    SharedWriters writers;
    BlockWork work;
    CachedReads cached_reads;
    ExternArrays extern_arrays;
    /// Loads of shared memory since the last barrier, which are not in the shadow yet. Loads cannot race with each
    /// other, so they are checked only if a write or a fence comes before the next barrier. Usually none does.
    std::vector<DeferredLoad> deferred;
    bool only_loads = true;

    void forget_accesses();
  };

  struct BufferState {
    bool written = false;
    bool loaded_read_only = false;
  };

  /// One instruction on one buffer, or on shared memory.
  struct SiteOnBuffer {
    Traffic* traffic = nullptr;
    InstructionUse* use = nullptr;
    const BufferState* buffer = nullptr;
    ShadowAddress start = 0;
    FootprintBit footprint;
  };

  struct SiteState {
    const memory::Allocation* allocation = nullptr;
    SiteOnBuffer current;  ///< For that allocation.
    bool defers = true;    ///< False once its deferred loads had to be checked after all.
    bool has_deferred = false;
    LanePattern pattern;
    std::map<const memory::Allocation*, SiteOnBuffer> by_buffer;
  };

  struct LastLoad {
    AccessRecord record;
    ShadowAddress address = 0;
  };

  SiteState& state_of(const ptx::WarpAccess& access);
  SiteState& switch_state(const ptx::WarpAccess& access);
  SiteOnBuffer add_site_on_buffer(const ptx::WarpAccess& access);
  void change_pattern(SiteState& site, const ptx::WarpAccess& access, std::uint64_t base);
  bool defer(Block& block, SiteState& site, const MemoryRequest& request);
  void check_deferred(Block& block);
  void follow_flags(MemoryRequest& request, Block& block);
  void follow_fenced_kernel(MemoryRequest& request, Block& block);
  void release_fence(const ptx::WarpId& warp, LaneMask lanes, ptx::Scope scope);
  void partial_barrier(std::uint32_t slot, std::span<const LaneMask> waited, std::optional<unsigned> barrier);
  InstructionUse& note_use(InstructionUse::Role role, ptx::Site site, const ptx::WarpId& warp, LaneMask lanes);
  void note_guess(const MemoryRequest& request);

  std::uint32_t block_threads_;
  ShadowPool& pool_;
  Shadow global_;
  ReleaseClocks release_clocks_;
  std::vector<std::unique_ptr<Block>> blocks_;
  std::vector<std::unique_ptr<SiteState>> sites_;
  std::deque<Traffic> traffic_;
  std::map<const memory::Allocation*, BufferState> buffers_;
  std::unordered_map<ptx::Site, InstructionUse*> synchronisations_;
  LockCheck locks_;
  std::array<LastLoad, 16> last_loads_{};  ///< By buffer.
  Evidence evidence_;
  CellCounters cell_counters_;
  WorkShare work_share_;
  bool has_fences_ = false;
  bool clocks_in_use_ = false;
  bool fenced_beyond_block_ = false;
};

}  // namespace cudalab::detectors
