#include <algorithm>
#include <map>
#include <span>

#include "framework/ptx/cost/flow.hpp"

namespace cudalab::ptx {
namespace {

using Nodes = std::span<Flow::Node>;

/// A scaled index and its pointer are added by one instruction, and an operand can come straight from constant memory.
void fold_addresses(Flow& flow) {
  std::vector<bool> is_scaled(flow.varies.size());
  for (Flow::Node& node : flow.nodes) {
    const auto scaled = [&](std::uint32_t value) { return is_scaled[value]; };
    const bool adds_scaled = node.is("add.s64") && std::ranges::any_of(node.reads, scaled);
    const bool is_operand = node.is("ld.const") && node.base && !flow.written[*node.base];
    if (adds_scaled || is_operand) node.cost = {.issued = 0.1F, .latency = 0};
    for (const std::uint32_t value : node.writes) is_scaled[value] = node.is("mul.wide") || node.is("shl.b64");
  }
}

/// The assembler combines the lanes of a global atomic only where it can prove that they have one address. Shared
/// memory has an instruction that counts the lanes on each address.
void limit_combining(Flow& flow) {
  for (Flow::Node& node : flow.nodes) {
    if (!node.cost.combines || node.statement->operands.empty()) continue;
    const syntax::Operand& amount = node.statement->operands.back();
    const bool counts =
        node.has(".shared") && amount.kind == syntax::Operand::Kind::literal && amount.literal.value == 1;
    node.cost.combines = counts || (node.base && !flow.varies[*node.base]);
  }
}

/// An integer division first finds the divisor's reciprocal as a float. That is done once for each divisor, and before
/// a loop that does not change it.
void add_reciprocals(Flow& flow) {
  std::vector<std::size_t> written_at(flow.varies.size());
  for (std::size_t i = 0; i < flow.nodes.size(); ++i) {
    for (const std::uint32_t value : flow.nodes[i].writes) written_at[value] = i;
  }
  std::vector<std::size_t> loop_start(flow.nodes.size());  // Of the innermost loop, or 0.
  for (std::size_t i = 0; i < flow.nodes.size(); ++i) {
    const std::size_t target = flow.nodes[i].target.value_or(i + 1);
    for (std::size_t inside = target; inside <= i; ++inside) loop_start[inside] = std::max(loop_start[inside], target);
  }
  std::vector<bool> has_reciprocal(flow.varies.size());
  for (std::size_t i = 0; i < flow.nodes.size(); ++i) {
    Flow::Node& node = flow.nodes[i];
    const bool divides = (node.is("div.") || node.is("rem.")) && node.cost.flops == 0 && node.cost.special > 0;
    if (!divides || node.reads.empty()) continue;
    const std::uint32_t divisor = node.reads.back();
    if (has_reciprocal[divisor] || written_at[divisor] < loop_start[i]) continue;
    has_reciprocal[divisor] = true;
    node.cost.issued += 10;
    node.cost.integer += 6;
    node.cost.special += 2;
    node.cost.latency += 16;
  }
}

/// Loads of neighbouring words become one load of 16 bytes, if the address turns out to be aligned for that.
void join_shared_loads(Nodes block) {
  constexpr std::int64_t kVectorBytes = 16;
  std::map<std::pair<std::uint32_t, std::int64_t>, std::vector<Flow::Node*>> vectors;
  for (Flow::Node& node : block) {
    if (node.is("ld.shared.") && node.has("32") && !node.has(".v") && node.base && node.displacement >= 0) {
      vectors[{*node.base, node.displacement / kVectorBytes}].push_back(&node);
    }
  }
  for (const auto& [place, loads] : vectors) {
    if (loads.size() < 3) continue;
    for (Flow::Node* load : loads) {
      load->cost.vector_bytes = kVectorBytes;
      load->cost.vector_offset = load->displacement % kVectorBytes;
    }
  }
}

/// Whether it moves a counter or a pointer on by a constant.
bool advances(const Flow::Node& node) {
  return node.is("add.s") && node.reads.size() == 1 && node.writes == node.reads;
}

/// nvcc unrolls a small loop with a known number of turns four times, and the assembler up to four times more.
void unroll(Nodes loop) {
  constexpr float kMostUnrolledInstructions = 200;
  const auto steps_by_four = [](const Flow::Node& node) {
    if (!advances(node)) return false;
    const auto step = static_cast<std::int32_t>(node.statement->operands.back().literal.value);
    return step == 4 || step == -4;
  };
  float issued = 0;
  for (const Flow::Node& node : loop) issued += node.cost.issued;
  const auto is_long_division_or_root = [](const Flow::Node& node) {
    return node.cost.special > 0 && node.cost.issued > 10;
  };
  if (std::ranges::none_of(loop, steps_by_four) || std::ranges::any_of(loop, is_long_division_or_root)) return;
  const std::uint8_t times = 4 * issued <= kMostUnrolledInstructions   ? 4
                             : 2 * issued <= kMostUnrolledInstructions ? 2
                                                                       : 1;
  for (Flow::Node& node : loop) {
    node.cost.unrolled = times;
    const bool decides = !node.writes.empty() && node.writes == loop.back().reads;
    if (!advances(node) && !decides && &node != &loop.back()) continue;
    for (float* share : {&node.cost.issued, &node.cost.integer, &node.cost.latency})
      *share /= static_cast<float>(times);
  }
}

}  // namespace

void imitate_assembler(Flow& flow) {
  fold_addresses(flow);
  limit_combining(flow);
  add_reciprocals(flow);
  for (std::size_t begin = 0, end = 0; begin < flow.nodes.size(); begin = end) {
    end = flow.block_end(begin);
    const Nodes block(&flow.nodes[begin], end - begin);
    join_shared_loads(block);
    if (block.back().target == begin) unroll(block);
  }
}

}  // namespace cudalab::ptx
