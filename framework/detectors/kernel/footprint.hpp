#pragma once

#include <vector>

#include "framework/detectors/kernel/races/shadow.hpp"
#include "framework/trace/operation.hpp"

// A launch's footprint is the set of bytes of global memory that it touched, and how. The checks between operations use
// it to find races with other streams and with the host.
namespace cudalab::detectors {

/// How an instruction's accesses appear in the footprint.
struct FootprintClass {
  AccessMode mode = AccessMode::read;
  AtomicScope scope = AtomicScope::system;

  bool operator==(const FootprintClass&) const = default;
};

FootprintClass footprint_class(const ptx::WarpAccess& access);
FootprintBit footprint_bit(FootprintClass kind);

/// One Access for each buffer and class, in the order of the buffers' ids.
std::vector<Access> footprint_of(const Shadow& global_memory);

}  // namespace cudalab::detectors
