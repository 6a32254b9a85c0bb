// How much of a GPU's stack a recursive call takes. The PTX does not say, because NVIDIA's assembler decides. Its
// frames hold the local variables, 12 bytes for the return, and the registers that are live across a call, rounded up
// to 8 bytes. It often saves a few more registers, so this is a lower bound: a stack that overflows here does there.
#include <algorithm>
#include <numeric>

#include "framework/ptx/lower/addresses.hpp"
#include "framework/ptx/lower/analyses/analyses.hpp"

namespace cudalab::ptx {
namespace {

/// The bytes of registers that some path from just after `call` reads before it writes them.
std::uint32_t live_bytes_after(const Body& body, std::uint32_t call, const Register& frame) {
  // A forward analysis. At each instruction, `intact` holds the registers that some path from the call has not written.
  using Bits = std::vector<std::uint64_t>;
  const std::size_t words = body.register_count / 64 + 1;
  std::vector<Bits> intact(body.code.size() + 1, Bits(words));
  intact[call + 1].assign(words, ~0ULL);
  std::vector<std::uint32_t> live_bytes(body.register_count);
  for (std::vector<std::uint32_t> pending{call + 1}; !pending.empty();) {
    const std::uint32_t index = pending.back();
    pending.pop_back();
    const Instruction& instruction = body.code[index];
    Bits after = intact[index];
    for (const Register& read : instruction.sources) {
      if ((after[read.number / 64] >> read.number % 64 & 1) == 0) continue;
      live_bytes[read.number] = bytes_of(read.storage) / kWarpSize;
    }
    for (const Register& written : instruction.destinations) {
      after[written.number / 64] &= ~(1ULL << written.number % 64);
    }
    const auto flow_to = [&](std::uint32_t next) {
      const Bits before = intact[next];
      for (std::size_t word = 0; word < words; ++word) intact[next][word] |= after[word];
      if (intact[next] != before) pending.push_back(next);
    };
    if (instruction.op == Op::branch) flow_to(instruction.target);
    if (falls_through(instruction)) flow_to(index + 1);
  }
  // Constants and the frame's own address need no saving.
  live_bytes[0] = live_bytes[frame.number] = 0;
  return std::accumulate(live_bytes.begin(), live_bytes.end(), 0U);
}

}  // namespace

std::uint32_t estimate_gpu_frame(const Body& body, const Routine& routine) {
  constexpr std::uint32_t kReturnBytes = 12, kLongestAnalysed = 2000, kMostCalls = 16;
  std::uint32_t saved = 0, calls = 0;
  for (std::uint32_t index = 0; index < body.code.size() && body.code.size() <= kLongestAnalysed; ++index) {
    if (body.code[index].op != Op::call || ++calls > kMostCalls) continue;
    saved = std::max(saved, live_bytes_after(body, index, routine.frame));
  }
  return address::aligned(routine.local_bytes + kReturnBytes + saved, 8);
}

}  // namespace cudalab::ptx
