// A kernel's time is a soft maximum of several bounds: the busiest unit of the busiest multiprocessor, the units that
// the whole device shares, and the time that its warps spend waiting. Each bound is a sum over the kernel's source
// lines, so the same formula also says which line is most to blame. The constants were fitted to
// bench/timing/fitted-*.cu.
#include "framework/timing/kernel_time.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "framework/timing/library_time.hpp"
#include "framework/timing/managed_pages.hpp"
#include "framework/timing/memory_traffic.hpp"

namespace cudalab::timing {
namespace {

constexpr double kThreadsPerWarp = 32;
constexpr double kCachedSectors = 4096;  ///< A buffer this small stays in each multiprocessor's own cache.
constexpr double kAtomicSlices = 56;     ///< Slices of the L2 cache that work on atomics side by side.
/// Bounds that are close slow each other down. Two equal ones give 2^(1 / kSoftness) times their time.
constexpr double kSoftness = 5;
/// `instruction_latency` is measured on a loop with seven instructions for every four steps.
constexpr double kInstructionsInStep = 1.75;

/// A warp also waits while its own requests pass through shared memory and the first-level cache.
constexpr double kCyclesOfOwnPass = 2;

/// What a source line did, or a whole kernel.
struct Tally {
  Efforts efforts;
  double barriers = 0;

  double operator[](Effort effort) const { return efforts[effort]; }
  void add(const Tally& other) {
    efforts += other.efforts;
    barriers += other.barriers;
  }
};

struct Bound {
  Limiter limiter = Limiter::launch;
  double us = 0;
  std::function<double(const Tally&)> blame;  ///< Empty where no line is to blame.
};

class KernelEstimate {
 public:
  KernelEstimate(const Profile& profile, const Operation& operation, const KernelRecord& kernel)
      : profile_(profile),
        cost_(profile.cycles),
        operation_(operation),
        kernel_(kernel),
        traffic_(profile, operation),
        processors_(profile.multiprocessors),
        blocks_(std::max(1.0, static_cast<double>(kernel.grid.volume()))),
        block_warps_(std::max(1.0, std::ceil(static_cast<double>(kernel.block.volume()) / kThreadsPerWarp))) {
    tally_lines();
    bound_processors();
    bound_device();
    bound_waiting();
  }

  KernelTime time() const {
    std::array<double, kLimiterCount> alone{};
    for (const Bound& bound : bounds_) {
      double& us = alone[static_cast<std::size_t>(bound.limiter)];
      us = std::max(us, bound.us);
    }
    double sum = 0, busy_us = 0;
    for (std::size_t i = 0; i < kLimiterCount; ++i) {
      sum += std::pow(alone[i], kSoftness);
      if (i != static_cast<std::size_t>(waiting_limiter())) busy_us = std::max(busy_us, alone[i]);
    }
    const double faults_us = page_fault_us(profile_, operation_.pages);
    const double running_us = std::pow(sum, 1 / kSoftness) + unhidden_us(alone) + tail_us_ + faults_us;
    alone[static_cast<std::size_t>(Limiter::host_memory)] += faults_us;
    alone[static_cast<std::size_t>(Limiter::launch)] += profile_.latency_us.kernel;
    const double used = running_us > 0 ? busy_us * std::min(1.0, blocks_ / processors_) / running_us : 0;
    return {{running_us, std::clamp(std::max(used, blocks_ / slots()), kLeastShare, 1.0)},
            bottleneck(alone, running_us)};
  }

 private:
  double microseconds(double cycles) const { return cycles * 1000 / profile_.clock_khz; }
  double warps() const { return blocks_ * block_warps_; }
  double slots() const { return processors_ * std::max(1U, kernel_.residency.blocks); }
  double starting_blocks_us() const { return microseconds(std::floor(blocks_ / processors_) * cost_.block); }
  double occupancy() const {
    return std::min(blocks_, slots()) * block_warps_ * kThreadsPerWarp /
           (processors_ * profile_.threads_per_multiprocessor);
  }
  Limiter waiting_limiter() const { return occupancy() < 0.4 ? Limiter::occupancy : Limiter::latency; }

  /// If all blocks run at once and each warp ends with one atomic, the atomics come after the other work, and not
  /// beside it.
  double unhidden_us(std::array<double, kLimiterCount> alone) const {
    const double atomics_us = std::exchange(alone[static_cast<std::size_t>(Limiter::atomics)], 0);
    const double in_a_warp = static_cast<double>(kernel_.totals[Counter::global_atomic_requests]) / warps();
    const double phases = std::max(1.0, blocks_ / slots()) * std::max(1.0, in_a_warp);
    return 0.8 * std::min(atomics_us, std::ranges::max(alone)) / phases;
  }

  void tally_lines() {
    std::map<BufferId, double> missed;
    for (const LineCounters& line : kernel_.lines) {
      if (line.buffer) missed[*line.buffer] += line.efforts[Effort::missed_sectors];
    }
    for (const LineCounters& line : kernel_.lines) {
      Tally tally{line.efforts, static_cast<double>(line.counters[Counter::barriers])};
      const auto read = line.buffer ? traffic_.read_sectors.find(*line.buffer) : traffic_.read_sectors.end();
      if (read != traffic_.read_sectors.end() && read->second <= kCachedSectors &&
          line.efforts[Effort::missed_sectors] > 0) {
        // What one block missed, the next block on its multiprocessor finds.
        const auto kept = static_cast<float>(std::min(1.0, read->second * processors_ / missed[read->first]));
        tally.efforts[Effort::near_waits] += (1 - kept) * tally.efforts[Effort::far_waits];
        for (const Effort effort : {Effort::missed_sectors, Effort::missed_lines, Effort::far_waits})
          tally.efforts[effort] *= kept;
      }
      lines_[line.at].add(tally);
      total_.add(tally);
    }
  }

  /// `cycles` is summed over the multiprocessors, and the busiest has one block more than some others.
  void bound_processor(Limiter limiter, const std::function<double(const Tally&)>& cycles) {
    bounds_.push_back({limiter, microseconds(cycles(total_) / blocks_ * std::ceil(blocks_ / processors_)), cycles});
  }

  void bound_processors() {
    for (const auto& [effort, cycles] : {std::pair{Effort::issued, cost_.instruction},
                                         {Effort::integer, 1.75 * cost_.instruction},
                                         {Effort::double_precision, cost_.double_instruction},
                                         {Effort::special, cost_.special_instruction},
                                         {Effort::tensor, cost_.tensor}}) {
      bound_processor(Limiter::arithmetic,
                      [of = effort, each = cycles](const Tally& tally) { return tally[of] * each; });
    }
    const bool mostly_shared = total_[Effort::shared_passes] > total_[Effort::cache_passes];
    bound_processor(mostly_shared ? Limiter::shared_memory : Limiter::memory, [this](const Tally& tally) {
      return tally[Effort::shared_passes] * cost_.shared_pass + tally[Effort::cache_passes] * cost_.load_sector;
    });
    bound_processor(Limiter::memory, [](const Tally& tally) {
      return 0.5 * tally[Effort::missed_sectors] + tally[Effort::stored_sectors];
    });
    bounds_.push_back({Limiter::launch, starting_blocks_us()});
  }

  void bound_device() {
    const auto l2_us = [this](const Tally& tally) {
      const double sectors =
          0.8 * (tally[Effort::missed_sectors] + tally[Effort::missed_lines]) + 1.3 * tally[Effort::stored_sectors];
      return sectors * kSectorBytes / (1000 * profile_.gb_per_s.l2) +
             microseconds(0.6 * tally[Effort::stored_lines] * cost_.store_sector / processors_);
    };
    bounds_.push_back(
        {Limiter::memory, std::max(l2_us(total_), traffic_.memory_bytes / (1000 * profile_.gb_per_s.memory)), l2_us});

    const auto link_us = [this](const Tally& tally) {
      return tally[Effort::host_sectors] * kSectorBytes / (1000 * profile_.gb_per_s.download);
    };
    bounds_.push_back({Limiter::host_memory, link_us(total_), link_us});

    // A slice of the L2 cache does one pass at a time, and a sector waits longer between passes on floats.
    const double passes = total_[Effort::atomic_passes], floats = total_[Effort::float_atomic_passes];
    const double on_one_address = floats > passes / 2 ? cost_.contended_atomic : cost_.integer_atomic;
    const double cycles = std::max(
        {passes * cost_.atomic, passes * cost_.integer_atomic / std::clamp(traffic_.atomic_slices, 1.0, kAtomicSlices),
         floats * cost_.contended_atomic / std::max(1.0, traffic_.atomic_sectors),
         static_cast<double>(kernel_.busiest_address) * on_one_address});
    bounds_.push_back(
        {Limiter::atomics, microseconds(cycles), [](const Tally& tally) { return tally[Effort::atomic_passes]; }});
  }

  /// Of the loaded bytes, those that an asynchronous copy brings while its warp does other work.
  double share_in_flight() const {
    const Counters& totals = kernel_.totals;
    const std::uint64_t hidden = totals[Counter::async_copy_bytes] - totals[Counter::stalled_copy_bytes];
    return hidden == 0 ? 0
                       : static_cast<double>(hidden) /
                             static_cast<double>(std::max(hidden, totals[Counter::global_load_bytes]));
  }

  void bound_waiting() {
    const double first_uses =
        std::min(1.0, traffic_.bytes / kSectorBytes / std::max(1.0, total_[Effort::missed_sectors]));
    const double far_latency =
        cost_.global_latency + traffic_.uncached * first_uses * (cost_.memory_latency - cost_.global_latency);
    const auto cycles = [this, far_latency](const Tally& tally) {
      const double far = tally[Effort::far_waits] * far_latency;
      const double rest = tally[Effort::steps] * kInstructionsInStep * cost_.instruction_latency +
                          tally[Effort::near_waits] * cost_.shared_latency +
                          kCyclesOfOwnPass * (tally[Effort::shared_passes] + tally[Effort::cache_passes]) +
                          tally.barriers * (0.4 * cost_.shared_latency + 2 * block_warps_);
      return far + rest - share_in_flight() * std::min(far, rest);
    };
    // The longest warp is taken to have the same mix of instructions as the rest. Where there are barriers, the others
    // in its block wait for it.
    const double instructions = static_cast<double>(kernel_.totals[Counter::instructions]) / warps();
    const double longest =
        instructions > 0 ? std::max(1.0, static_cast<double>(kernel_.longest_warp) / instructions) : 1;
    const double in_block = total_.barriers > 0 ? std::min(longest, block_warps_) : 1;
    const double in_a_row = std::max(longest, blocks_ / slots() * in_block);
    // Among many blocks, the longest starts at any time, and may run on when the others have finished.
    if (blocks_ > slots()) tail_us_ = 0.5 * microseconds((longest - 1) * cycles(total_) / warps());
    bounds_.push_back({waiting_limiter(),
                       microseconds(static_cast<double>(kernel_.longest_wait) + in_a_row * cycles(total_) / warps()),
                       cycles});
  }

  Bottleneck bottleneck(const std::array<double, kLimiterCount>& alone, double running_us) const {
    const double per_second = processors_ * profile_.clock_khz * 1e-6;
    const double peak_flops = total_[Effort::tensor] > 0 ? 2 * 4096 / cost_.tensor
                              : total_[Effort::double_precision] > total_[Effort::issued] / 8
                                  ? 64 / cost_.double_instruction
                                  : 64 / cost_.instruction;
    Bottleneck found{
        .limiter = static_cast<Limiter>(std::max_element(alone.begin(), alone.end()) - alone.begin()),
        .occupancy = static_cast<float>(occupancy()),
        .blocks_wait = blocks_ > slots(),
        .many_blocks = starting_blocks_us() > profile_.latency_us.kernel,
        .flops = total_.efforts[Effort::flops],
        .bytes = static_cast<float>(traffic_.bytes),
        .running_us = static_cast<float>(running_us),
        .peak_gflops = static_cast<float>(std::isfinite(peak_flops) ? peak_flops * per_second : 0),
        .peak_gb_per_s = static_cast<float>(traffic_.uncached < 1 ? profile_.gb_per_s.l2 : profile_.gb_per_s.memory)};
    std::copy(alone.begin(), alone.end(), found.alone_us.begin());
    const Bound* worst = nullptr;
    for (const Bound& bound : bounds_) {
      if (bound.limiter == found.limiter && (worst == nullptr || bound.us > worst->us)) worst = &bound;
    }
    if (worst == nullptr || !worst->blame || worst->blame(total_) <= 0) return found;
    for (const auto& [line, tally] : lines_) {
      const auto share = static_cast<float>(worst->blame(tally) / worst->blame(total_));
      if (share <= found.line_share || !line.known()) continue;
      found.line = line;
      found.line_share = share;
    }
    return found;
  }

  const Profile& profile_;
  const KernelCosts& cost_;
  const Operation& operation_;
  const KernelRecord& kernel_;
  MemoryTraffic traffic_;
  double processors_, blocks_, block_warps_;
  std::map<SourceLine, Tally> lines_;
  Tally total_;
  double tail_us_ = 0;
  std::vector<Bound> bounds_;
};

}  // namespace

KernelTime kernel_time(const Profile& profile, const Operation& operation) {
  if (!operation.kernel) return {{0, kLeastShare}};
  if (operation.kernel->library) return {library_demand(profile, operation, *operation.kernel->library)};
  return KernelEstimate(profile, operation, *operation.kernel).time();
}

Demand streaming_demand(const Profile& profile, std::uint64_t bytes) {
  const bool cached = uncached_share(profile, static_cast<double>(bytes)) < 0.5;
  return {static_cast<double>(bytes) / (1000 * (cached ? profile.gb_per_s.l2 : profile.gb_per_s.memory)), 1};
}

}  // namespace cudalab::timing
