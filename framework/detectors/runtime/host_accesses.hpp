#pragma once

#include <cstdint>

#include "framework/trace/finding.hpp"
#include "framework/trace/operation.hpp"

/// Mistakes of host code in memory that CUDA allocated.
namespace cudalab::detectors {

/// Host code touched `address`, which is outside the pinned or managed `buffer`, or in it after it was freed.
Finding stray_host_access(const Buffer& buffer, std::uint64_t address, AccessMode mode, const SourceLine& at);

/// A better finding for a crash at `address`, which is in or near `buffer`. Gives `crash` back if there is none.
Finding explained_crash(Finding crash, const Buffer& buffer, std::uint64_t address);

}  // namespace cudalab::detectors
