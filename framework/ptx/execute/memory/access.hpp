#pragma once

#include <array>
#include <cstdint>

#include "framework/ptx/execute/memory/regions.hpp"

namespace cudalab::ptx {

/// Lanes of one instruction that are all within one region.
struct LaneAccess {
  Context& context;
  Warp& warp;
  const Instruction& instruction;
  const Region& region;
  LaneMask lanes;
  bool contiguous;
  const std::uint64_t* offsets;  ///< Into the region's contents, for each of `lanes`.

  const MemoryOperation& memory() const { return instruction.memory; }
};

/// Runs a load, a store or an atomic. Returns whether it was an atomic that changed memory.
bool access_memory(Context& context, Warp& warp, const Instruction& instruction, LaneMask lanes);

// transfers.cpp: each announces the access, then moves the values.
void load_values(const LaneAccess& access);
void store_values(const LaneAccess& access);
bool combine_values(const LaneAccess& access);

// access_taints.cpp: each moves taints between registers and memory, as the functions above move values.
void load_taints(const LaneAccess& access);
void store_taints(const LaneAccess& access);
void combine_taints(const LaneAccess& access);

}  // namespace cudalab::ptx
