#include <algorithm>
#include <map>
#include <optional>

#include "framework/ptx/lower/addresses.hpp"
#include "framework/ptx/lower/fixed_registers.hpp"
#include "framework/ptx/lower/passes.hpp"

namespace cudalab::ptx {
namespace {

/// For each instruction, the number of its basic block.
std::vector<std::uint32_t> number_blocks(const Body& body) {
  std::vector<std::uint32_t> blocks(body.code.size() + 1);
  for (std::size_t i = 0; i < body.code.size(); ++i) {
    const Instruction& instruction = body.code[i];
    if (instruction.op == Op::branch) blocks[instruction.target] = 1;
    if (instruction.op == Op::branch || !falls_through(instruction)) blocks[i + 1] = 1;
  }
  blocks[0] = 0;
  for (std::size_t i = 1; i < blocks.size(); ++i) blocks[i] += blocks[i - 1];
  return blocks;
}

/// Finds the registers that some path reads before it writes them, by a forward data-flow analysis. One pass in code
/// order is enough: a loop's back edge can only bring more registers that are assigned.
void find_unassigned(const Body& body, const std::vector<std::uint32_t>& blocks, std::vector<RegisterUse>& uses) {
  using Bits = std::vector<std::uint64_t>;
  constexpr std::uint64_t kMostWords = 1 << 23;
  std::vector<std::uint32_t> bit_of(uses.size());
  std::uint32_t bits = 1;  // Bit 0 stands for all that cannot be unassigned.
  for (std::size_t number = 1; number < uses.size(); ++number) {
    if (uses[number].crosses_blocks) bit_of[number] = bits++;
  }
  const std::size_t words = bits / 64 + 1;
  if (words * blocks.back() > kMostWords) return;

  std::vector<Bits> on_entry(blocks.back() + 1);
  const auto merge = [&](Bits& into, const Bits& from) {
    into.resize(words);
    for (std::size_t word = 0; word < from.size(); ++word) into[word] |= from[word];
  };
  Bits missing(words, ~0ULL);
  for (std::size_t i = 0; i < body.code.size(); ++i) {
    const Instruction& instruction = body.code[i];
    if (i > 0 && blocks[i] != blocks[i - 1]) merge(missing, on_entry[blocks[i]]);
    for_each_read(instruction, [&](const Register& read) {
      const std::uint32_t bit = bit_of[read.number];
      if (bit != 0 && (missing[bit / 64] >> bit % 64 & 1) != 0) uses[read.number].unassigned = true;
    });
    for (const Register& written : instruction.destinations) {
      missing[bit_of[written.number] / 64] &= ~(1ULL << bit_of[written.number] % 64);
    }
    if (instruction.op == Op::branch) merge(on_entry[blocks[instruction.target]], missing);
    if (!falls_through(instruction)) missing.assign(words, 0);
  }
}

class RegisterAllocator {
 public:
  RegisterAllocator(const std::vector<RegisterUse>& uses, Routine& routine, Program& program)
      : uses_(uses), routine_(routine), program_(program), slots_(uses.size()) {}

  void assign(Register& value) {
    if (value.fixed()) return;
    std::optional<Register>& slot = slots_[value.number];
    if (!slot) slot = take(value.storage, !uses_[value.number].crosses_blocks);
    value.number = slot->number;
    value.offset = slot->offset;
  }

  void free_after(std::uint32_t instruction, std::uint32_t number) {
    std::optional<Register>& slot = slots_[number];
    if (!slot || uses_[number].crosses_blocks || uses_[number].last != instruction) return;
    free_[slot->storage].push_back(*slot);
    slot.reset();
  }

 private:
  Register take(Storage storage, bool may_reuse) {
    std::vector<Register>& spare = free_[storage];
    if (may_reuse && !spare.empty()) {
      const Register reused = spare.back();
      spare.pop_back();
      return reused;
    }
    const std::uint32_t offset = address::aligned(program_.register_bytes, std::min(bytes_of(storage), 64U));
    if (offset > kMostRegisterBytes) throw Failure{FaultKind::limit, "the kernel has too many registers"};
    program_.register_bytes = offset + bytes_of(storage);
    return routine_.registers.emplace_back(Register{program_.register_count++, offset, storage, type_of(storage).bits});
  }

  const std::vector<RegisterUse>& uses_;
  Routine& routine_;
  Program& program_;
  std::vector<std::optional<Register>> slots_;
  std::map<Storage, std::vector<Register>> free_;
};

}  // namespace

std::vector<RegisterUse> survey_registers(const Body& body, Register frame) {
  const std::vector<std::uint32_t> blocks = number_blocks(body);
  std::vector<RegisterUse> uses(body.register_count);
  for (std::uint32_t i = 0; i < body.code.size(); ++i) {
    const Instruction& instruction = body.code[i];
    const auto note = [&](const Register& value, bool replaces) -> RegisterUse& {
      RegisterUse& use = uses[value.number];
      const bool first = use.reads + use.writes == 0;
      use.crosses_blocks |= first ? !replaces : blocks[use.last] != blocks[i];
      use.value = value;
      use.last = i;
      return use;
    };
    for_each_read(instruction, [&](const Register& read) { ++note(read, false).reads; });
    for (const Register& written : instruction.destinations) ++note(written, !instruction.guarded()).writes;
  }
  find_unassigned(body, blocks, uses);
  uses[frame.number].crosses_blocks = true;
  uses[frame.number].unassigned = false;
  return uses;
}

void drop_fixed_copies(Body& body, const std::vector<RegisterUse>& uses) {
  std::vector<std::optional<Register>> copies(uses.size());
  const auto replace = [&](Register& read) {
    if (const auto& fixed = copies[read.number]) read = {0, fixed->offset, read.storage, read.bits};
  };
  std::vector<std::uint32_t> moved_to;
  std::vector<Instruction> kept;
  for (Instruction& instruction : body.code) {
    moved_to.push_back(kept.size());
    for_each_read(instruction, replace);
    if (instruction.is_copy && !instruction.guarded() && instruction.sources[0].fixed()) {
      const std::uint32_t number = instruction.destinations[0].number;
      if (uses[number].writes == 1 && !uses[number].unassigned &&
          instruction.sources[0].storage != Storage::predicate) {
        copies[number] = instruction.sources[0];
        continue;
      }
    }
    kept.push_back(std::move(instruction));
  }
  moved_to.push_back(kept.size());
  for (Instruction& instruction : kept) {
    for_each_read(instruction, replace);
    if (instruction.op == Op::branch) instruction.target = moved_to[instruction.target];
  }
  for (Loop& loop : body.loops) loop = {moved_to[loop.begin], moved_to[loop.end]};
  body.code = std::move(kept);
}

void allocate_registers(Body& body, const std::vector<RegisterUse>& uses, Routine& routine, Program& program) {
  RegisterAllocator slots(uses, routine, program);
  slots.assign(routine.frame);
  for (const RegisterUse& use : uses) {
    if (use.unassigned) slots.assign(routine.unassigned.emplace_back(use.value));
  }
  std::vector<std::uint32_t> named;
  for (std::uint32_t i = 0; i < body.code.size(); ++i) {
    Instruction& instruction = body.code[i];
    named.clear();
    const auto assign = [&](Register& value) {
      named.push_back(value.number);
      slots.assign(value);
    };
    for_each_read(instruction, assign);
    for (Register& written : instruction.destinations) assign(written);
    for (const std::uint32_t number : named) slots.free_after(i, number);
    if (instruction.op != Op::arithmetic) continue;
    auto* operand = instruction.operands.data();
    for (const Register& written : instruction.destinations) *operand++ = written.offset;
    for (const Register& read : instruction.sources) *operand++ = read.offset;
  }
}

}  // namespace cudalab::ptx
