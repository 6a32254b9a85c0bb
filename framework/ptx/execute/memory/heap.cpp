#include "framework/ptx/execute/system_calls.hpp"
#include "framework/ptx/lower/addresses.hpp"

namespace cudalab::ptx {
namespace {

/// Every allocation is remembered for the whole run.
constexpr std::size_t kMostBuffers = 1 << 21;

std::uint64_t heap_cost(std::uint64_t bytes) { return address::aligned(std::max<std::uint64_t>(bytes, 1), 16); }

const SourceLine& calling_line(const SystemCaller& caller) {
  return caller.context.program.lines[caller.instruction.line];
}

}  // namespace

std::uint64_t device_malloc(const SystemCaller& caller) {
  Machine& machine = caller.context.machine;
  const std::uint64_t bytes = caller.argument(0);
  if (bytes > machine.heap_bytes || machine.heap_bytes_used + heap_cost(bytes) > machine.heap_bytes) return 0;
  if (machine.memory.buffer_count() >= kMostBuffers) {
    caller.context.halt(caller.fault(FaultKind::limit, "kernels have called malloc more than two million times"),
                        Progress::abandoned);
  }
  const memory::Allocation* allocation = machine.memory.allocate(
      {.kind = MemoryKind::heap, .size = std::max<std::uint64_t>(bytes, 1), .made_at = calling_line(caller)});
  if (!allocation) return 0;
  machine.heap_bytes_used += heap_cost(bytes);
  return allocation->buffer.address;
}

void device_free(const SystemCaller& caller) {
  Machine& machine = caller.context.machine;
  const std::uint64_t pointer = caller.argument(0);
  if (pointer == 0) return;
  memory::Allocation* allocation = machine.memory.find(pointer);
  const bool from_malloc =
      allocation && allocation->buffer.kind == MemoryKind::heap && allocation->buffer.address == pointer;
  if (!from_malloc || allocation->buffer.released) {
    Fault fault = caller.fault(from_malloc ? FaultKind::double_free : FaultKind::foreign_free);
    fault.address = pointer;
    fault.allocation = allocation;
    return caller.context.announce(fault);
  }
  machine.heap_bytes_used -= heap_cost(allocation->buffer.size);
  allocation->buffer.released_at = calling_line(caller);
  machine.memory.release(*allocation);
}

}  // namespace cudalab::ptx
