#pragma once

#include <cstdint>
#include <vector>

#include "framework/ptx/lower/program.hpp"

/// What is done to a function's instructions once they are emitted, in this order.
namespace cudalab::ptx {

/// The instructions from `begin` up to `end`.
struct Loop {
  std::uint32_t begin = 0, end = 0;
};

/// One function, with virtual registers. A branch's target is an index into `code`.
struct Body {
  std::vector<Instruction> code;
  std::vector<Loop> loops;
  std::uint32_t register_count = 0;
};

/// Resolves labels, drops what cannot be reached, and puts blocks in the order that Program describes. The last
/// instruction must not go on to a next.
Body lay_out_blocks(std::vector<Instruction> code, std::uint32_t register_count);

/// What the whole function does with a register.
struct RegisterUse {
  Register value;
  std::uint32_t writes = 0, reads = 0;
  std::uint32_t last = 0;       ///< The last instruction that names it.
  bool crosses_blocks = false;  ///< It may hold a value on the way into some block.
  bool unassigned = false;      ///< Some path reads it before any write.
};

/// Indexed by register number.
std::vector<RegisterUse> survey_registers(const Body& body, Register frame);

/// Replaces each register that only ever copies a fixed one.
void drop_fixed_copies(Body& body, const std::vector<RegisterUse>& uses);

/// Fills in the fields of each MemoryOperation that depend on the code around it, such as whether it polls.
void classify_accesses(Body& body, const std::vector<RegisterUse>& uses, bool in_kernel);

/// Sets `value_use` of each load and atomic. The polls inside loops must be known already.
void find_value_uses(Body& body);

/// Gives every register its number and offset in the program. Those that live within one block share storage.
void allocate_registers(Body& body, const std::vector<RegisterUse>& uses, Routine& routine, Program& program);

inline bool falls_through(const Instruction& instruction) {
  const Op op = instruction.op;
  return op == Op::branch ? instruction.guarded() : op != Op::exit && op != Op::leave && op != Op::fail;
}

/// Calls `visit` for the guard and each source.
template <class AnyInstruction, class Visit>
void for_each_read(AnyInstruction& instruction, Visit visit) {
  visit(instruction.guard);
  for (auto& source : instruction.sources) visit(source);
}

}  // namespace cudalab::ptx
