#include <utility>

#include "framework/ptx/lower/analyses/analyses.hpp"

namespace cudalab::ptx {

// A flow-insensitive data-flow analysis: a register comes from a name if arithmetic leads from that name to it.
void trace_extern_arrays(Body& body) {
  constexpr std::uint8_t kSeveral = 0xff;
  const auto merged = [](std::uint8_t a, std::uint8_t b) { return a == 0 || a == b ? b : b == 0 ? a : kSeveral; };
  std::vector<std::uint8_t> array_of(body.register_count);
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Instruction& instruction : body.code) {
      if (instruction.op != Op::arithmetic) continue;
      std::uint8_t array = instruction.memory.extern_array;
      for (const Register& source : instruction.sources) array = merged(array, array_of[source.number]);
      for (const Register& result : instruction.destinations) {
        if (result.storage == Storage::predicate) continue;
        const std::uint8_t now = merged(array_of[result.number], array);
        changed |= std::exchange(array_of[result.number], now) != now;
      }
    }
  }
  for (Instruction& instruction : body.code) {
    if (!accesses_memory(instruction.op)) continue;
    const std::uint8_t array = merged(instruction.memory.extern_array, array_of[instruction.sources[0].number]);
    instruction.memory.extern_array = array == kSeveral ? 0 : array;
  }
}

}  // namespace cudalab::ptx
