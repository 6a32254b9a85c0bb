#pragma once

#include <cstdint>

#include "framework/detectors/kernel/lane_pattern.hpp"
#include "framework/ptx/observer.hpp"
#include "framework/trace/counters.hpp"

namespace cudalab::detectors {

/// Adds one request, whose first lane is at offset `base`, to the memory counters.
void count_request(const ptx::WarpAccess& access, LanePattern& pattern, std::uint64_t base, Counters& counters);

}  // namespace cudalab::detectors
