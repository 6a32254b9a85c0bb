#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "framework/ptx/execute/context.hpp"
#include "framework/ptx/lower/addresses.hpp"

namespace cudalab::ptx {

[[gnu::always_inline]] inline Region shared_region(const Context& context, Block& block, std::uint32_t at) {
  const std::uint32_t number = address::shared_object(at);
  if (number >= block.unwritten.size()) return {.space = Space::shared};
  const Object& object = context.shared_objects[number];
  return {.space = Space::shared,
          .base = address::kShared + address::shared(number, 0),
          .begin = object.offset,
          .end = object.offset + object.size,
          .contents = block.shared.bytes.data(),
          .tags = block.shared.tags.data(),
          .unwritten = &block.unwritten[number],
          .object = &object};
}

[[gnu::always_inline]] inline Region allocation_region(memory::Allocation* allocation) {
  if (!allocation) return {};
  const Buffer& buffer = allocation->buffer;
  return {.space = buffer.kind == MemoryKind::constant ? Space::constant : Space::global,
          .base = buffer.address,
          .end = buffer.size,
          .contents = allocation->data,
          .allocation = allocation};
}

/// The generic address that a lane names.
inline std::uint64_t address_of(const Warp& warp, const Instruction& instruction, unsigned lane) {
  const std::uint64_t sum = warp.registers.get(instruction.sources[0], lane) + instruction.memory.displacement;
  return instruction.memory.shared ? address::kShared + static_cast<std::uint32_t>(sum) : sum;
}

/// Whether it is one of the tables of coefficients that CUDA's maths library has.
inline bool is_maths_table(const Region& region) {
  return region.allocation != nullptr && region.allocation->buffer.name.starts_with("__cudart_");
}

/// The rare cases of region_of.
[[gnu::noinline]] Region find_region(Context& context, Warp& warp, Site site, std::uint64_t address);

/// Takes a generic address.
[[gnu::always_inline]] inline Region region_of(Context& context, Warp& warp, Site site, std::uint64_t address) {
  if (address::in_window(address, address::kShared)) return shared_region(context, *warp.block, address);
  memory::Allocation* const last = context.sites[site].last_allocation;
  const bool is_last = last && last->data && address - last->buffer.address < last->buffer.size;
  return is_last ? allocation_region(last) : find_region(context, warp, site, address);
}

/// A fault of one lane's access, with the object and the offset that its region gives.
Fault access_fault(FaultKind kind, const Warp& warp, const Instruction& instruction, unsigned lane,
                   const Region& region, std::uint64_t address);

/// Names what is wrong with an access that its region does not hold, and halts where hardware would.
Fault diagnose_invalid_access(Context& context, const Warp& warp, const Instruction& instruction, unsigned lane,
                              const Region& region, std::uint64_t address);

}  // namespace cudalab::ptx
