#pragma once

#include <cstdint>

#include "framework/detectors/kernel/lane_pattern.hpp"
#include "framework/ptx/observer.hpp"
#include "framework/trace/counters.hpp"

// Each of these adds one request to the memory counters.
namespace cudalab::detectors {

/// `address` is that of the first lane.
[[gnu::always_inline]] inline void count_global_request(ptx::AccessKind kind, const LanePattern& pattern,
                                                        std::uint64_t address, Counters& counters) {
  using enum Counter;
  const auto count = [&](Counter accesses, Counter bytes, Counter requests, Counter sectors, Counter needed_sectors) {
    counters[accesses] += pattern.lane_count();
    counters[bytes] += pattern.lane_count() * pattern.width();
    counters[requests] += 1;
    counters[needed_sectors] += pattern.needed_sectors();
    counters[sectors] += pattern.sectors(address);
  };
  if (kind == ptx::AccessKind::load) {
    count(global_loads, global_load_bytes, global_load_requests, global_load_sectors, global_load_needed_sectors);
  } else if (kind == ptx::AccessKind::store) {
    count(global_stores, global_store_bytes, global_store_requests, global_store_sectors, global_store_needed_sectors);
  } else {
    counters[global_atomics] += pattern.lane_count();
    counters[global_atomic_requests] += 1;
    counters[global_atomic_conflicts] += pattern.largest_group() - 1;
  }
}

[[gnu::always_inline]] inline void count_constant_request(const LanePattern& pattern, Counters& counters) {
  counters[Counter::constant_load_bytes] += pattern.lane_count() * pattern.width();
  counters[Counter::constant_load_requests] += 1;
  counters[Counter::constant_load_conflicts] += pattern.groups().size() - 1;
}

/// `base` is the offset of the first lane.
[[gnu::always_inline]] inline void count_shared_request(ptx::AccessKind kind, const LanePattern& pattern,
                                                        std::uint64_t base, Counters& counters) {
  using enum Counter;
  if (kind == ptx::AccessKind::atomic) {
    counters[shared_atomics] += pattern.lane_count();
    counters[shared_atomic_requests] += 1;
    counters[shared_atomic_conflicts] += pattern.largest_group() - 1;
    return;
  }
  const bool loads = kind == ptx::AccessKind::load;
  if (loads) counters[shared_load_bytes] += pattern.lane_count() * pattern.width();
  counters[loads ? shared_load_requests : shared_store_requests] += 1;
  counters[loads ? shared_load_conflicts : shared_store_conflicts] += pattern.bank_conflicts(base);
}

}  // namespace cudalab::detectors
