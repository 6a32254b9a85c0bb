#include "framework/timing/library_time.hpp"

#include <algorithm>
#include <array>

namespace cudalab::timing {
namespace {

/// For each ArithmeticUnit, the operations that the libraries reach in one cycle of one of an H100's multiprocessors.
constexpr std::array<double, 6> kOperationsPerCycle{192, 96, 241, 1650, 3250, 5860};

/// The bytes that an operation moves. Memory moves in whole sectors, so scattered bytes cost more than their number.
double sector_bytes(const Operation& operation) {
  std::uint64_t total = 0;
  for (const Access& access : operation.accesses) {
    if (access.bytes.empty()) continue;
    total += std::min(access.bytes.bounds().size(),
                      std::max(access.bytes.size(), access.bytes.range_count() * kSectorBytes));
  }
  return static_cast<double>(total);
}

}  // namespace

Demand library_demand(const Profile& profile, const Operation& operation, const LibraryRecord& call) {
  const double processors = profile.multiprocessors;
  const double busy = call.tiles > 0 ? std::min(call.tiles, processors) : processors;
  const double cycles = call.operations / kOperationsPerCycle.at(static_cast<std::size_t>(call.unit)) / busy;
  const double arithmetic_us = cycles * 1000 / profile.clock_khz;
  const double traffic_us =
      call.passes * streaming_demand(profile, static_cast<std::uint64_t>(sector_bytes(operation))).duration_us;
  const double duration =
      call.setup_us + (call.kernels - 1) * profile.latency_us.kernel + std::max(arithmetic_us, traffic_us);
  if (duration == 0) return {0, kLeastShare};
  return {duration, std::clamp(std::max(arithmetic_us * busy / processors, traffic_us) / duration, kLeastShare, 1.0)};
}

}  // namespace cudalab::timing
