#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <vector>

#include "framework/detectors/kernel/launch_listener.hpp"
#include "framework/detectors/kernel/messages/launch_findings.hpp"

namespace cudalab::detectors::testing {

/// One instruction of one warp. Its site is also its line.
struct Step {
  ptx::Site site = 1;
  std::uint32_t block = 0;
  std::uint32_t warp = 0;
  LaneMask lanes = 1;
  ptx::Space space = ptx::Space::global;
  std::uint32_t width = 4;
  std::uint64_t base = 0;
  std::uint64_t stride = 0;                            ///< Between lanes, in bytes.
  std::function<std::uint64_t(unsigned)> offset_of{};  ///< In place of base and stride.
  ptx::Ordering ordering = ptx::Ordering::weak;
  ptx::Scope scope = ptx::Scope::device;
  bool polls = false;
  ptx::ValueUse value_use = ptx::ValueUse::data;
  ptx::Caching caching = ptx::Caching::normal;
  std::uint32_t used_bytes = ~0U;

  std::uint64_t offset(unsigned lane) const { return offset_of ? offset_of(lane) : base + lane * stride; }
};

/// Plays the executor's part for a listener: one global buffer, and one shared array in each block.
class ScriptedLaunch {
 public:
  static constexpr std::uint32_t kBytes = 1 << 14;
  static constexpr int kLaunchLine = 99;
  static constexpr ptx::Site kFenceSite = 97, kWarpBarrierSite = 98;

  explicit ScriptedLaunch(std::uint32_t blocks = 2, std::uint32_t threads = 96)
      : listener(threads, pool_), blocks_(blocks), threads_(threads) {
    listener.expect_fences();
    buffer.buffer = {.size = kBytes, .name = "data"};
    for (std::uint32_t block = 0; block < blocks; ++block) listener.block_started(block, block);
    memories_.assign(blocks + 1, std::vector<std::byte>(kBytes));
  }

  void load(const Step& step) { listener.accessed(announce(step, ptx::AccessKind::load)); }

  /// Each lane fills its bytes with `value + lane * increment`.
  void store(const Step& step, unsigned value, unsigned increment = 1) {
    std::vector<std::byte> stored(std::size_t{kWarpSize} * step.width);
    for (std::size_t i = 0; i < stored.size(); ++i) stored[i] = std::byte(value + i / step.width * increment);
    ptx::WarpAccess access = announce(step, ptx::AccessKind::store);
    access.stored = stored.data();
    listener.accessed(access);
    for_each_lane(step.lanes, [&](unsigned lane) {
      std::memcpy(&memory_of(step)[step.offset(lane)], &stored[std::size_t{lane} * step.width], step.width);
    });
  }

  void add(const Step& step) { update(step, true, false); }
  void take_ticket(const Step& step) { update(step, true, true); }
  void swap(const Step& step) { update(step, false, true); }

  void barrier(std::uint32_t block) { listener.barrier_passed(block, {}, true); }
  void barrier(std::uint32_t block, std::vector<LaneMask> threads) { listener.barrier_passed(block, threads, false); }
  /// `bar.arrive` by one warp, and the release of the threads that wait at that barrier.
  void arrive(std::uint32_t warp) { listener.barrier_arrived({0, 0, warp}, kAllLanes, 1, kWarpBarrierSite - 2); }
  void pass_named_barrier(std::vector<LaneMask> waited) { listener.named_barrier_passed(0, 1, waited, waited); }
  void sync_warp(std::uint32_t block, std::uint32_t warp, LaneMask lanes = kAllLanes) {
    listener.warp_synced({block, block, warp}, lanes, kWarpBarrierSite);
  }
  void fence(std::uint32_t block, std::uint32_t warp, LaneMask lanes = 1, ptx::Scope scope = ptx::Scope::device) {
    listener.fenced({block, block, warp}, lanes, scope, kFenceSite);
  }

  /// Site 0 has no line, and sites from 100 up are the toolkit's code, inlined at line site - 100.
  std::vector<Finding> findings() {
    const DiagnosticContext context{.kernel = "k",
                                    .grid = {blocks_},
                                    .block = {threads_},
                                    .launched_at = {"a.cu", kLaunchLine},
                                    .shared_objects = {&tile, 1},
                                    .line_of =
                                        [](ptx::Site site) {
                                          return SourceLine{"a.cu", static_cast<int>(site % 100)};
                                        },
                                    .in_toolkit = [](ptx::Site site) { return site == 0 || site >= 100; },
                                    .in_library = [](ptx::Site site) { return site == 0 || site >= 100; },
                                    .callers_of = [](ptx::Site) { return std::vector<SourceLine>(); },
                                    .buffer = [this](BufferId) -> const Buffer& { return buffer.buffer; }};
    return launch_findings(listener.evidence(), context, std::nullopt);
  }
  bool races() { return !findings().empty(); }

  Counters counters() const {
    Counters sum;
    for (const Traffic& traffic : listener.traffic()) sum += traffic.counters;
    return sum;
  }

 private:
  ShadowPool pool_;

 public:
  LaunchListener listener;
  memory::Allocation buffer;
  ptx::Object tile{"tile", 0, kBytes};

 private:
  std::vector<std::byte>& memory_of(const Step& step) {
    return step.space == ptx::Space::shared ? memories_[step.block] : memories_.back();
  }

  void update(const Step& step, bool counts, bool result_used) {
    ptx::WarpAccess access = announce(step, ptx::AccessKind::atomic);
    if (access.ordering == ptx::Ordering::weak) access.ordering = ptx::Ordering::relaxed;
    access.counts = counts;
    access.result_used = result_used;
    listener.accessed(access);
  }

  ptx::WarpAccess announce(const Step& step, ptx::AccessKind kind) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) offsets_.at(lane) = step.offset(lane);
    ptx::WarpAccess access;
    access.site = step.site;
    access.warp = {step.block, step.block, step.warp};
    access.space = step.space;
    access.kind = kind;
    access.ordering = step.ordering;
    access.scope = step.scope;
    access.polls = step.polls;
    access.value_use = step.value_use;
    access.caching = step.caching;
    access.lanes = step.lanes;
    access.width = step.width;
    access.used_bytes = step.used_bytes;
    access.allocation = step.space == ptx::Space::shared ? nullptr : &buffer;
    access.contents = memory_of(step).data();
    access.offsets = offsets_.data();
    return access;
  }

  std::uint32_t blocks_, threads_;
  std::vector<std::vector<std::byte>> memories_;
  std::array<std::uint64_t, kWarpSize> offsets_{};
};

inline std::vector<int> lines_in(const Finding& finding) {
  std::vector<int> lines(finding.locations.size());
  std::transform(finding.locations.begin(), finding.locations.end(), lines.begin(),
                 [](const FindingLocation& location) { return location.at.line; });
  return lines;
}

inline constexpr ptx::Space kShared = ptx::Space::shared;
inline constexpr ptx::Ordering kVolatile = ptx::Ordering::volatile_access;

}  // namespace cudalab::detectors::testing
