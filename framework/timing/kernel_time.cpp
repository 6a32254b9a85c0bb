#include "framework/timing/kernel_time.hpp"

#include <algorithm>
#include <cmath>

namespace cudalab::timing {
namespace {

constexpr double kThreadsPerWarp = 32;
constexpr double kSectorBytes = 32;
constexpr double kLineBytes = 128;
constexpr double kLeastShare = 1.0 / 128;  ///< No more kernels than that run at once.
constexpr double kLoadsInFlight = 4;       ///< The compiler starts about this many of a warp's loads before it waits.

/// Bytes move at the speed of the L2 cache if they fill at most three quarters of it, and otherwise at that of memory.
double memory_us(const Profile& profile, double bytes) {
  const bool cached = bytes <= 0.75 * static_cast<double>(profile.l2_bytes);
  return bytes / (1000 * (cached ? profile.gb_per_s.l2 : profile.gb_per_s.memory));
}

/// A roofline estimate: a kernel takes as long as the slowest of its busiest multiprocessor, its chain of latencies,
/// and the units that the whole device shares.
class KernelEstimate {
 public:
  KernelEstimate(const Profile& profile, const Operation& operation, const KernelRecord& kernel)
      : profile_(profile),
        cost_(profile.cycles),
        kernel_(kernel),
        blocks_(std::max(1.0, static_cast<double>(kernel.grid.volume()))),
        block_warps_(std::max(1.0, std::ceil(static_cast<double>(kernel.block.volume()) / kThreadsPerWarp))) {
    for (const Access& access : operation.accesses) {
      const auto bytes = static_cast<double>(access.bytes.size());
      const auto ranges = static_cast<double>(access.bytes.range_count());
      if (access.bytes.empty()) continue;
      const auto span = static_cast<double>(access.bytes.bounds().size());
      // Memory moves in whole sectors, so scattered bytes cost more than their number.
      footprint_ += std::min(span, std::max(bytes, ranges * kSectorBytes));
      if (access.mode == AccessMode::atomic_write) {
        atomic_sectors_ += std::ceil(std::min(span / kSectorBytes, std::max(bytes / kSectorBytes, ranges)));
        atomic_lines_ += std::ceil(std::min(span / kLineBytes, std::max(bytes / kLineBytes, ranges)));
      }
    }
  }

  Demand demand() const {
    const double processors = profile_.multiprocessors;
    const double slots = processors * resident_blocks();
    const double block_us = microseconds(processor_cycles() / blocks_);
    const double busiest_processor_us = std::ceil(blocks_ / processors) * block_us;
    const double latency_us = microseconds(static_cast<double>(kernel_.longest_wait) +
                                           std::max(longest_warp_cycles(), blocks_ / slots * average_warp_cycles()));
    const double device_us = device_wide_us();
    const double duration = std::max({busiest_processor_us, latency_us, device_us});
    if (duration == 0) return {0, kLeastShare};
    const double used = std::max(blocks_ / processors * block_us, device_us) / duration;
    return {duration, std::clamp(std::max(used, blocks_ / slots), kLeastShare, 1.0)};
  }

 private:
  double count(Counter counter) const { return static_cast<double>(kernel_.totals[counter]); }
  double microseconds(double cycles) const { return cycles * 1000 / profile_.clock_khz; }
  double warps() const { return blocks_ * block_warps_; }

  double resident_blocks() const {
    const double by_threads = profile_.threads_per_multiprocessor / (block_warps_ * kThreadsPerWarp);
    const double by_memory = profile_.shared_bytes_per_multiprocessor / std::max<double>(1, kernel_.shared_bytes);
    return std::max(1.0,
                    std::floor(std::min<double>({by_threads, by_memory, 1.0 * profile_.blocks_per_multiprocessor})));
  }

  /// Shared memory, shuffles and the first-level cache are one unit.
  double load_store_cycles() const {
    const double passes = count(Counter::shared_load_requests) + count(Counter::shared_load_conflicts) +
                          count(Counter::shared_store_requests) + count(Counter::shared_store_conflicts) +
                          count(Counter::shuffles) + count(Counter::local_requests);
    const double atomic_passes = count(Counter::shared_atomic_requests) + count(Counter::shared_atomic_conflicts);
    const double loads = count(Counter::global_load_requests), stores = count(Counter::global_store_requests);
    const double stray_loads = count(Counter::global_load_sectors) - count(Counter::global_load_needed_sectors);
    const double stray_stores = count(Counter::global_store_sectors) - count(Counter::global_store_needed_sectors);
    return (passes + loads + stores) * cost_.shared_pass + atomic_passes * cost_.shared_atomic +
           stray_loads * cost_.load_sector + stray_stores * cost_.store_sector;
  }

  /// The busiest unit's cycles, summed over the multiprocessors.
  double processor_cycles() const {
    return std::max({count(Counter::instructions) * cost_.instruction,
                     count(Counter::double_instructions) * cost_.double_instruction,
                     count(Counter::special_instructions) * cost_.special_instruction, load_store_cycles(),
                     blocks_ * cost_.block});
  }

  double average_warp_cycles() const {
    const double loads = (count(Counter::global_load_requests) + count(Counter::local_requests) / 8) / warps();
    const double trips = std::min(loads, 1.0) + std::max(loads - 1, 0.0) / kLoadsInFlight;
    const double near_waits =
        count(Counter::shared_load_requests) / kLoadsInFlight + count(Counter::shuffles) + count(Counter::barriers);
    return trips * cost_.global_latency +
           (count(Counter::instructions) * cost_.instruction_latency + near_waits * cost_.shared_latency) / warps();
  }

  /// The longest warp is taken to have the same mix of instructions as the rest.
  double longest_warp_cycles() const {
    const double average = count(Counter::instructions) / warps();
    return average_warp_cycles() *
           (average > 0 ? std::max(1.0, static_cast<double>(kernel_.longest_warp) / average) : 1);
  }

  /// Memory and the atomic units, which all multiprocessors share.
  double device_wide_us() const {
    const double atomics = count(Counter::global_atomics);
    // A cache line serves one sector of one request at a time, and each address one thread at a time.
    const double requests = std::max(1.0, count(Counter::global_atomic_requests));
    // If lanes never conflict on an address, assume that their addresses are consecutive, and so share sectors.
    const double scattered = std::min(1.0, count(Counter::global_atomic_conflicts) / requests);
    const double sectors = atomics * std::max(scattered, sizeof(float) / kSectorBytes);
    const double on_one_line = std::max(static_cast<double>(kernel_.busiest_address),
                                        std::min(sectors / std::max(1.0, atomic_lines_),
                                                 requests * std::min(atomic_sectors_, kLineBytes / kSectorBytes)));
    return std::max({memory_us(profile_, footprint_),
                     count(Counter::global_store_sectors) * kSectorBytes / (1000 * profile_.gb_per_s.l2),
                     microseconds(atomics * cost_.atomic), microseconds(on_one_line * cost_.contended_atomic)});
  }

  const Profile& profile_;
  const KernelCosts& cost_;
  const KernelRecord& kernel_;
  double blocks_, block_warps_;
  double footprint_ = 0, atomic_lines_ = 0, atomic_sectors_ = 0;
};

}  // namespace

Demand kernel_demand(const Profile& profile, const Operation& operation) {
  if (!operation.kernel) return {0, kLeastShare};
  return KernelEstimate(profile, operation, *operation.kernel).demand();
}

Demand streaming_demand(const Profile& profile, std::uint64_t bytes) {
  return {memory_us(profile, static_cast<double>(bytes)), 1};
}

}  // namespace cudalab::timing
