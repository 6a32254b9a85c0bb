#include "framework/ptx/execute/scheduling/speculating.hpp"

#include <array>

namespace cudalab::ptx {

void speculate_store(Context& context, const Instruction& store, memory::Allocation& allocation,
                     const std::uint64_t* offsets, LaneMask lanes, bool contiguous) {
  const MemoryOperation& memory = store.memory;
  // The host may act on a flag as soon as it is stored, and that cannot be undone.
  const bool is_data = memory.ordering == Ordering::weak ||
                       (memory.ordering == Ordering::volatile_access && !seen_by_both(allocation.buffer.kind));
  if (!is_data) throw Halt{Progress::abandoned};
  if (contiguous) {
    const ByteRange all{offsets[0], offsets[0] + std::uint64_t{kWarpSize} * memory.width};
    return context.machine.speculation->will_store(allocation, {&all, 1});
  }
  thread_local std::array<ByteRange, kWarpSize> ranges;
  std::size_t count = 0;
  ByteRange run{offsets[first_lane(lanes)], offsets[first_lane(lanes)]};
  for_each_lane(lanes, [&](unsigned lane) {
    if (offsets[lane] != run.end) {
      ranges[count++] = run;
      run.begin = offsets[lane];
    }
    run.end = offsets[lane] + memory.width;
  });
  ranges[count++] = run;
  context.machine.speculation->will_store(allocation, {ranges.data(), count});
}

void speculate_atomic(Context& context, const Warp& warp, const Instruction& atomic, memory::Allocation& allocation,
                      const std::uint64_t* offsets, LaneMask lanes) {
  const MemoryOperation& memory = atomic.memory;
  const bool host_takes_part = memory.scope == Scope::system && seen_by_both(allocation.buffer.kind);
  if (memory.result_used || memory.exchanges || memory.compares || memory.scope == Scope::block || host_takes_part) {
    throw Halt{Progress::abandoned};
  }
  thread_local std::array<AtomicOperand, kWarpSize> operands;
  std::size_t count = 0;
  for_each_lane(lanes, context.machine.thread_order, [&](unsigned lane) {
    operands[count++] = {offsets[lane], warp.registers.get(atomic.sources[1], lane)};
  });
  context.machine.speculation->defer(allocation, memory.in_global, memory.width, {operands.data(), count});
}

}  // namespace cudalab::ptx
