#include "framework/detectors/kernel/counters/traffic.hpp"

namespace cudalab::detectors {
namespace {

struct GlobalCounters {
  Counter accesses, bytes, requests, sectors, needed_sectors;
};

constexpr GlobalCounters kGlobalLoads{Counter::global_loads, Counter::global_load_bytes, Counter::global_load_requests,
                                      Counter::global_load_sectors, Counter::global_load_needed_sectors};
constexpr GlobalCounters kGlobalStores{Counter::global_stores, Counter::global_store_bytes,
                                       Counter::global_store_requests, Counter::global_store_sectors,
                                       Counter::global_store_needed_sectors};

void count_global(const ptx::WarpAccess& access, LanePattern& pattern, std::uint64_t base, Counters& counters) {
  if (access.kind == ptx::AccessKind::atomic) {
    counters[Counter::global_atomics] += pattern.lane_count();
    counters[Counter::global_atomic_requests] += 1;
    counters[Counter::global_atomic_conflicts] += pattern.largest_group() - 1;
    return;
  }
  const GlobalCounters& names = access.kind == ptx::AccessKind::load ? kGlobalLoads : kGlobalStores;
  counters[names.accesses] += pattern.lane_count();
  counters[names.bytes] += pattern.lane_count() * access.width;
  counters[names.requests] += 1;
  counters[names.sectors] += pattern.sectors(access.allocation->buffer.address + base);
  counters[names.needed_sectors] += pattern.needed_sectors();
}

void count_shared(const ptx::WarpAccess& access, LanePattern& pattern, std::uint64_t base, Counters& counters) {
  if (access.kind == ptx::AccessKind::atomic) {
    counters[Counter::shared_atomics] += pattern.lane_count();
    counters[Counter::shared_atomic_requests] += 1;
    counters[Counter::shared_atomic_conflicts] += pattern.largest_group() - 1;
    return;
  }
  const bool loads = access.kind == ptx::AccessKind::load;
  counters[loads ? Counter::shared_load_requests : Counter::shared_store_requests] += 1;
  counters[loads ? Counter::shared_load_conflicts : Counter::shared_store_conflicts] += pattern.bank_conflicts(base);
}

}  // namespace

void count_request(const ptx::WarpAccess& access, LanePattern& pattern, std::uint64_t base, Counters& counters) {
  if (access.space == ptx::Space::shared) {
    count_shared(access, pattern, base, counters);
  } else if (access.space == ptx::Space::global) {
    count_global(access, pattern, base, counters);
  }
}

}  // namespace cudalab::detectors
