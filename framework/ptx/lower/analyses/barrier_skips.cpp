// Finds the writes that a thread can only be at, while others wait at a barrier, by having skipped that barrier.
//
// A thread that returns early is no mistake, even if it writes something first: the barrier does not wait for threads
// that have exited. What is wrong is to go round the barrier and carry on with the code after it. So a write counts for
// a barrier when all of these hold:
// - it can be reached from the barrier without going round a loop;
// - it can be reached from the function's start without passing the barrier, or an unrolled copy of it;
// - it comes after the barrier in the source too, because the optimiser can move `if (done) { write; return; }` from
//   the top of a loop to its end;
// - no `return` stands between the barrier and the branches over it (SourceHints::returns_between).
#include <algorithm>
#include <limits>
#include <map>
#include <span>

#include "framework/ptx/lower/analyses/analyses.hpp"

namespace cudalab::ptx {
namespace {

/// The student's lines for an instruction, the outermost call first.
using SourcePath = std::vector<SourceLine>;

SourcePath path_of(const Instruction& instruction, const Symbols& symbols) {
  SourcePath path = symbols.own_lines(instruction.location);
  std::ranges::reverse(path);
  return path;
}

struct Bypass {
  std::uint32_t target = 0;
  SourcePath path;
};

/// The branches that jump over an instruction. Jumps that only the block layout added have no location.
std::vector<Bypass> branches_over(const Body& body, std::uint32_t at, const Symbols& symbols) {
  std::vector<Bypass> branches;
  for (const Instruction& instruction : std::span(body.code).first(at)) {
    if (instruction.op != Op::branch || instruction.target <= at) continue;
    if (instruction.guarded() || instruction.location != 0) {
      branches.push_back({instruction.target, path_of(instruction, symbols)});
    }
  }
  return branches;
}

/// Compares lines in the innermost function that holds both the write and the barrier.
bool source_skips(std::uint32_t write_index, const SourcePath& write, const SourcePath& barrier,
                  const std::vector<Bypass>& branches, const SourceHints& hints) {
  const auto [write_line, barrier_line] = std::ranges::mismatch(write, barrier);
  if (write_line == write.end() || barrier_line == barrier.end() || *write_line < *barrier_line) return false;
  const std::size_t depth = barrier_line - barrier.begin();
  SourceLine first = *barrier_line;
  for (const auto& [target, branch] : branches) {
    if (target > write_index) continue;  // It goes past the write too.
    if (branch.empty()) first.line = 0;  // It could be anywhere.
    if (branch.size() > depth && branch[depth].file == first.file) first = std::min(first, branch[depth]);
  }
  return !hints.returns_between(first, *barrier_line);
}

/// The instructions that forward edges lead to from `start`, without passing any of `stops`, which is sorted.
std::vector<bool> reached_from(const Body& body, std::uint32_t start, const std::vector<std::uint32_t>& stops) {
  std::vector<bool> reached(body.code.size() + 1);
  reached[start] = true;
  for (std::uint32_t index = start; index < body.code.size(); ++index) {
    const Instruction& instruction = body.code[index];
    if (!reached[index] || (instruction.op == Op::barrier && std::ranges::binary_search(stops, index))) continue;
    if (instruction.op == Op::branch && instruction.target > index) reached[instruction.target] = true;
    if (falls_through(instruction)) reached[index + 1] = true;
  }
  return reached;
}

}  // namespace

void find_work_after_barriers(Body& body, const Symbols& symbols, Program& program) {
  constexpr std::size_t kMostSteps = 1 << 24;
  std::map<SourcePath, std::vector<std::uint32_t>> barriers;
  std::map<std::uint32_t, SourcePath> writes;
  std::size_t barrier_count = 0;
  for (std::uint32_t index = 0; index < body.code.size(); ++index) {
    const Instruction& instruction = body.code[index];
    const bool is_write = (instruction.op == Op::store || instruction.op == Op::atomic) && !instruction.memory.local;
    if (!is_write && instruction.op != Op::barrier) continue;
    SourcePath path = path_of(instruction, symbols);
    if (path.empty()) continue;
    if (is_write) {
      writes[index] = std::move(path);
    } else {
      barriers[path].push_back(index);
      ++barrier_count;
    }
  }
  if (barrier_count * body.code.size() > kMostSteps) return;

  const Site entry = program.code.size();
  // Unrolled copies of a write share a number, because two warps can be in the same iteration in different copies.
  std::map<SourcePath, std::uint16_t> numbers;
  for (const auto& [barrier_path, copies] : barriers) {
    const std::vector<bool> without_barrier = reached_from(body, 0, copies);
    for (const std::uint32_t barrier : copies) {
      const std::vector<bool> after_barrier = reached_from(body, barrier, {});
      const std::vector<Bypass> branches = branches_over(body, barrier, symbols);
      for (const auto& [write, path] : writes) {
        if (!after_barrier[write] || !without_barrier[write]) continue;
        if (!source_skips(write, path, barrier_path, branches, symbols.hints())) continue;
        std::uint16_t& number = numbers[path];
        if (number == 0) {
          if (program.work_after_barriers.size() == std::numeric_limits<std::uint16_t>::max()) return;
          program.work_after_barriers.push_back(entry + write);
          number = program.work_after_barriers.size();
        }
        program.work_skipping[entry + barrier].push_back(number);
      }
    }
  }
  for (const auto& [write, path] : writes) body.code[write].memory.work_number = numbers[path];
}

}  // namespace cudalab::ptx
