#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "framework/ptx/execute/context.hpp"

namespace cudalab::ptx {

/// The object that an address was derived from, or the live allocation that holds it.
struct Region {
  Space space = Space::global;
  std::uint64_t base = 0;              ///< The address of offset 0.
  std::uint64_t begin = 0, end = 0;    ///< The offsets that are in bounds.
  std::uint64_t lane_stride = 0;       ///< Of local memory, where each lane has its own bytes at one address.
  std::byte* contents = nullptr;       ///< Null when there is no such object.
  TaintTag* tags = nullptr;            ///< Of shared and local memory.
  std::uint32_t* unwritten = nullptr;  ///< Of shared memory: how many of the object's bytes are unwritten.
  memory::Allocation* allocation = nullptr;
  const Object* object = nullptr;

  bool holds(std::uint64_t address, std::uint64_t bytes) const {
    const std::uint64_t offset = address - base;
    return contents && offset >= begin && offset <= end && bytes <= end - offset;
  }
};

/// Takes a generic address.
Region region_of(Context& context, Warp& warp, Site site, std::uint64_t address);

/// A fault of one lane's access, with the object and the offset that its region gives.
Fault access_fault(FaultKind kind, const Warp& warp, const Instruction& instruction, unsigned lane,
                   const Region& region, std::uint64_t address);

/// Names what is wrong with an access that its region does not hold, and halts where hardware would.
Fault diagnose_invalid_access(Context& context, const Warp& warp, const Instruction& instruction, unsigned lane,
                              const Region& region, std::uint64_t address);

}  // namespace cudalab::ptx
