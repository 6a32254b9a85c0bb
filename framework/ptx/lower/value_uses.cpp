#include <algorithm>
#include <vector>

#include "framework/ptx/lower/passes.hpp"

// Finds what each loaded value is used for, by a backward data-flow analysis that ignores the order of instructions.
// A register's uses are those of everything computed from it. The walk ends at a comparison, which counts as a branch
// even if the compiler has turned the `if` into a select.
namespace cudalab::ptx {
namespace {

using Uses = std::uint8_t;
constexpr Uses kData = 1, kBranch = 2, kAtomicOperand = 4;

/// Whether the instruction does nothing but compute its destinations from its sources.
bool only_computes(const Instruction& instruction) {
  return instruction.op == Op::arithmetic || instruction.op == Op::collective;
}

Uses use_of_source(const Instruction& instruction, std::size_t source) {
  const MemoryOperation& memory = instruction.memory;
  return instruction.op == Op::atomic && source != 0 && !memory.counts && !memory.exchanges ? kAtomicOperand : kData;
}

/// Indexed by register number.
std::vector<Uses> uses_of_registers(const Body& body) {
  std::vector<Uses> uses(body.register_count);
  std::vector<std::vector<const Instruction*>> computed_by(body.register_count);
  std::vector<std::uint32_t> changed;
  const auto add = [&](const Register& value, Uses added) {
    if (value.storage == Storage::predicate) added = kBranch;
    if (value.fixed() || (uses[value.number] | added) == uses[value.number]) return;
    uses[value.number] |= added;
    changed.push_back(value.number);
  };
  for (const Instruction& instruction : body.code) {
    add(instruction.guard, kBranch);
    if (only_computes(instruction)) {
      for (const Register& result : instruction.destinations) computed_by[result.number].push_back(&instruction);
    } else {
      for (std::size_t i = 0; i < instruction.sources.size(); ++i) {
        add(instruction.sources[i], use_of_source(instruction, i));
      }
    }
  }
  while (!changed.empty()) {
    const std::uint32_t result = changed.back();
    changed.pop_back();
    for (const Instruction* instruction : computed_by[result]) {
      for (const Register& source : instruction->sources) add(source, uses[result]);
    }
  }
  return uses;
}

ValueUse summary_of(Uses uses) {
  if (uses == kBranch) return ValueUse::branches_only;
  if ((uses & kData) == 0 && (uses & kAtomicOperand) != 0) return ValueUse::branches_and_atomics;
  return (uses & kBranch) != 0 ? ValueUse::data_and_branches : ValueUse::data;
}

bool reads_the_same(const Instruction& a, const Instruction& b) {
  if (a.op != b.op || a.memory.ordering != b.memory.ordering) return false;
  // Line 0 stands for all code that has no line of the student's.
  return (a.line != 0 && a.line == b.line) ||
         (a.sources[0].number == b.sources[0].number && a.sources[0].offset == b.sources[0].offset &&
          a.memory.displacement == b.memory.displacement);
}

/// In `seen = *flag; while (!seen) seen = *flag;` the first load is a poll too, though it is outside the loop. The
/// compiler also makes this form out of a plain `while` loop.
void find_first_polls(Body& body) {
  std::vector<const Instruction*> later_polls;
  for (auto step = body.code.rbegin(); step != body.code.rend(); ++step) {
    MemoryOperation& memory = step->memory;
    if ((step->op != Op::load && step->op != Op::atomic) || memory.ordering == Ordering::weak) continue;
    if (memory.polls) {
      later_polls.push_back(&*step);
    } else if (memory.value_use != ValueUse::data) {
      memory.polls = std::any_of(later_polls.begin(), later_polls.end(),
                                 [&](const Instruction* poll) { return reads_the_same(*step, *poll); });
    }
  }
}

}  // namespace

void find_value_uses(Body& body) {
  const std::vector<Uses> uses = uses_of_registers(body);
  for (Instruction& instruction : body.code) {
    if (instruction.op != Op::load && instruction.op != Op::atomic) continue;
    Uses all = 0;
    for (const Register& result : instruction.destinations) all |= uses[result.number];
    instruction.memory.value_use = summary_of(all);
  }
  find_first_polls(body);
}

}  // namespace cudalab::ptx
