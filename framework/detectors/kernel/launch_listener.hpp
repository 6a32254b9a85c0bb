#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "framework/detectors/kernel/evidence.hpp"
#include "framework/detectors/kernel/races/inspection.hpp"
#include "framework/detectors/kernel/races/shared_authors.hpp"
#include "framework/ptx/observer.hpp"

namespace cudalab::detectors {

/// What one instruction did to one buffer, or to shared memory.
struct Traffic {
  ptx::Site site = 0;
  std::optional<BufferId> buffer;
  AccessMode mode = AccessMode::read;
  Counters counters;
};

/// Hears a launch, and keeps its races, faults, footprints and memory counters.
class LaunchListener final : public ptx::Observer {
 public:
  LaunchListener(std::uint32_t block_threads, ShadowPool& pool);

  void block_started(std::uint64_t block, std::uint32_t slot) override;
  void block_finished(std::uint32_t slot) override;
  void accessed(const ptx::WarpAccess& access) override;
  void barrier_passed(std::uint32_t slot, std::span<const LaneMask> threads, bool everyone) override;
  void warp_synced(const ptx::WarpId& warp, LaneMask lanes) override;
  void fenced(const ptx::WarpId& warp, LaneMask lanes, ptx::Scope scope) override;
  void faulted(const ptx::Fault& fault) override;

  const Evidence& evidence();
  /// In the order of first use.
  const std::deque<Traffic>& traffic() const { return traffic_; }
  std::vector<Access> footprints() const { return global_.footprints(); }
  std::uint64_t busiest_address() const { return busiest_address_; }
  bool fenced_beyond_block() const { return fenced_beyond_block_; }

 private:
  struct DeferredLoad {
    Actor actor;
    Place place = 0;
    std::uint32_t used_bytes = 0;
  };

  struct Block {
    Block(std::uint32_t threads, ShadowPool& pool) : order(threads), shared(pool) {}

    BlockOrder order;
    Shadow shared;
    SharedAuthors authors;
    /// Between two barriers, a tile is mostly only read. Until something else happens, its loads just wait here.
    std::vector<DeferredLoad> deferred;
    bool only_loads = true;

    void forget_accesses();
  };

  struct SiteState {
    const memory::Allocation* allocation = nullptr;
    Traffic* traffic = nullptr;  ///< For that allocation.
    Place start = 0;
    bool defers = true;  ///< Deferring its loads has not yet been in vain.
    bool has_deferred = false;
    LanePattern pattern;
    std::map<const memory::Allocation*, Traffic*> all_traffic;
  };

  struct LastLoad {
    Actor actor;
    Place place = 0;
  };

  SiteState& state_of(const ptx::WarpAccess& access);
  SiteState& switch_state(const ptx::WarpAccess& access);
  void change_pattern(SiteState& site, const ptx::WarpAccess& access, std::uint64_t base);
  bool defer(Block& block, SiteState& site, const Request& request);
  void catch_up(Block& block);
  void synchronise(Request& request, BlockOrder& order);
  void note_peek(const Request& request);

  std::uint32_t block_threads_;
  ShadowPool& pool_;
  Shadow global_;
  Channels channels_;
  std::vector<std::unique_ptr<Block>> blocks_;
  std::vector<std::unique_ptr<SiteState>> sites_;
  std::deque<Traffic> traffic_;
  std::array<LastLoad, 16> last_loads_{};  ///< By buffer.
  Evidence evidence_;
  std::uint32_t busiest_address_ = 0;
  bool clocks_in_use_ = false;
  bool fenced_beyond_block_ = false;
};

}  // namespace cudalab::detectors
