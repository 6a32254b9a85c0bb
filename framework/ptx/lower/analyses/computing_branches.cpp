#include <algorithm>
#include <optional>

#include "framework/ptx/lower/analyses/analyses.hpp"

namespace cudalab::ptx {
namespace {

/// The maths library has no lines of its own, so its code has the line of its call. It also reads tables, keeps a small
/// local array and calls its own functions.
bool may_be_maths_library(const Instruction& instruction, const Instruction& branch) {
  if (instruction.line != branch.line) return false;
  if (instruction.op == Op::load) return instruction.memory.ordering == Ordering::weak;
  return instruction.op == Op::store ? instruction.memory.local : instruction.calls_math;
}

/// Where all ways from a branch meet, if they only compute until then. Blocks are laid out so that those ways are the
/// instructions between the branch and the furthest target among them.
std::optional<std::uint32_t> join_of(const Body& body, std::uint32_t at) {
  constexpr std::uint32_t kLongestRegion = 2000;
  const Instruction& branch = body.code[at];
  std::uint32_t join = branch.target;
  bool computes = false;
  for (std::uint32_t index = at + 1; index < join; ++index) {
    const Instruction& instruction = body.code[index];
    if (index - at > kLongestRegion) return std::nullopt;
    if (instruction.op == Op::branch) {
      if (instruction.target <= at) return std::nullopt;
      join = std::max(join, instruction.target);
    } else if (instruction.op == Op::arithmetic || may_be_maths_library(instruction, branch)) {
      computes = true;
    } else {
      return std::nullopt;
    }
  }
  return computes ? std::optional(join) : std::nullopt;
}

}  // namespace

void find_computing_branches(Body& body, const std::vector<RegisterUse>& uses, const Program& program) {
  for (std::uint32_t index = 0; index < body.code.size(); ++index) {
    Instruction& instruction = body.code[index];
    instruction.result_escapes = std::ranges::any_of(
        instruction.destinations, [&](const Register& result) { return uses[result.number].crosses_blocks; });
    if (instruction.op != Op::branch || !instruction.guarded()) continue;
    if (const auto join = join_of(body, index)) instruction.join = program.code.size() + *join;
  }
}

}  // namespace cudalab::ptx
