#include <algorithm>
#include <map>

#include "framework/ptx/lower/passes.hpp"

namespace cudalab::ptx {
namespace {

constexpr std::uint32_t kNoBlock = ~0U;
constexpr std::uint32_t kDeepestLoop = 32;

struct BasicBlock {
  std::vector<Instruction> code;
  std::uint32_t taken = kNoBlock, next = kNoBlock;
  std::vector<std::uint32_t> predecessors;
  std::uint32_t rank = kNoBlock;  ///< In reverse post-order.
  std::uint32_t loop = kNoBlock;  ///< The header of the innermost loop that holds it, which may be itself.
  std::uint32_t outer_loop = kNoBlock, depth = 0;  ///< Of a header.
  std::vector<std::uint32_t> members;              ///< Of a header: its loop's other blocks and inner headers, by rank.
  std::uint32_t start = kNoBlock, latch = kNoBlock;
};

/// Orders basic blocks so that the interpreter's rule, "run the lanes with the lowest site first", makes lanes
/// reconverge. Blocks are sorted in reverse post-order, and then the blocks of each natural loop are moved together.
///
/// Invariants of the result: every branch goes forward, except one at the very end of each loop; and the blocks that a
/// loop exits to come after the whole loop. (Irreducible loops, and loops nested deeper than kDeepestLoop, still run
/// correctly, but may reconverge later.)
class BlockLayout {
 public:
  BlockLayout(std::vector<Instruction> code, Body& body) : body_(body) {
    split(std::move(code));
    rank_blocks();
    for (const std::uint32_t block : ranked_) find_loop(block);
    std::vector<std::uint32_t> outermost;
    for (const std::uint32_t block : ranked_) {
      const std::uint32_t holder = blocks_[block].loop == block ? blocks_[block].outer_loop : blocks_[block].loop;
      (holder == kNoBlock ? outermost : blocks_[holder].members).push_back(block);
    }
    for (const std::uint32_t block : outermost) place(block);
    resolve_targets();
  }

 private:
  struct Jump {
    std::uint32_t instruction, block;
    bool backwards;
  };

  void split(std::vector<Instruction> code) {
    std::map<std::uint32_t, std::uint32_t> labelled;
    blocks_.emplace_back();
    const auto start_block = [&](bool entered) {
      if (entered) blocks_.back().next = blocks_.size();
      blocks_.emplace_back();
    };
    for (Instruction& instruction : code) {
      if (instruction.op == Op::label) {
        if (!blocks_.back().code.empty()) start_block(true);
        labelled[instruction.target] = blocks_.size() - 1;
        continue;
      }
      const Instruction& last = blocks_.back().code.emplace_back(std::move(instruction));
      if (last.op == Op::branch || !falls_through(last)) start_block(falls_through(last));
    }
    for (BasicBlock& block : blocks_) {
      if (!block.code.empty() && block.code.back().op == Op::branch)
        block.taken = labelled.at(block.code.back().target);
    }
  }

  void rank_blocks() {
    std::vector<std::uint8_t> visited_edges(blocks_.size());
    std::vector<std::uint32_t> trail{0};
    while (!trail.empty()) {
      const std::uint32_t block = trail.back();
      const unsigned edge = visited_edges[block]++;
      if (edge == 2) {
        ranked_.push_back(block);
        trail.pop_back();
      } else if (const std::uint32_t to = edge == 0 ? blocks_[block].taken : blocks_[block].next; to != kNoBlock) {
        blocks_[to].predecessors.push_back(block);
        if (visited_edges[to] == 0) trail.push_back(to);
      }
    }
    std::reverse(ranked_.begin(), ranked_.end());
    for (std::uint32_t rank = 0; rank < ranked_.size(); ++rank) blocks_[ranked_[rank]].rank = rank;
  }

  /// If `header` starts a natural loop, moves that loop's blocks into it from the loop around it.
  void find_loop(std::uint32_t header) {
    BasicBlock& head = blocks_[header];
    head.outer_loop = head.loop;
    head.depth = head.loop == kNoBlock ? 0 : blocks_[head.loop].depth + 1;
    if (head.depth > kDeepestLoop) return;
    for (std::vector<std::uint32_t> pending = head.predecessors; !pending.empty();) {
      BasicBlock& block = blocks_[pending.back()];
      pending.pop_back();
      if (block.rank < head.rank || block.loop != head.outer_loop) continue;
      head.loop = block.loop = header;
      if (&block != &head) pending.insert(pending.end(), block.predecessors.begin(), block.predecessors.end());
    }
  }

  void add_jump(std::uint32_t block) {
    jumps_.push_back({static_cast<std::uint32_t>(body_.code.size()), block, blocks_[block].start != kNoBlock});
    body_.code.push_back({.op = Op::branch, .line = body_.code.empty() ? 0 : body_.code.back().line});
  }

  void place_alone(std::uint32_t index) {
    BasicBlock& block = blocks_[index];
    if (falls_into_ != kNoBlock && falls_into_ != index) add_jump(falls_into_);
    block.start = body_.code.size();
    std::move(block.code.begin(), block.code.end(), std::back_inserter(body_.code));
    if (block.taken != kNoBlock) {
      jumps_.push_back(
          {static_cast<std::uint32_t>(body_.code.size() - 1), block.taken, blocks_[block.taken].start != kNoBlock});
    }
    falls_into_ = block.next;
  }

  /// A loop jumps back only from its last instruction, so that its lanes start each iteration together.
  void place(std::uint32_t index) {
    place_alone(index);
    BasicBlock& block = blocks_[index];
    if (block.loop != index) return;
    for (const std::uint32_t member : block.members) place(member);
    const auto goes_round = [&](std::uint32_t from) { return blocks_[from].rank >= block.rank; };
    const bool ends_in_only_turn =
        std::count_if(block.predecessors.begin(), block.predecessors.end(), goes_round) == 1 && !jumps_.empty() &&
        jumps_.back().block == index && jumps_.back().instruction + 1 == body_.code.size();
    if (!ends_in_only_turn) {
      if (falls_into_ != kNoBlock && falls_into_ != index) add_jump(falls_into_);
      block.latch = body_.code.size();
      add_jump(index);
      falls_into_ = kNoBlock;
    }
    body_.loops.push_back({block.start, static_cast<std::uint32_t>(body_.code.size())});
  }

  void resolve_targets() {
    if (falls_into_ != kNoBlock) add_jump(falls_into_);
    for (const Jump& jump : jumps_) {
      const BasicBlock& block = blocks_[jump.block];
      const bool by_latch = jump.backwards && block.latch != kNoBlock && jump.instruction < block.latch;
      body_.code[jump.instruction].target = by_latch ? block.latch : block.start;
    }
  }

  Body& body_;
  std::vector<BasicBlock> blocks_;
  std::vector<std::uint32_t> ranked_;
  std::vector<Jump> jumps_;
  std::uint32_t falls_into_ = kNoBlock;
};

}  // namespace

Body lay_out_blocks(std::vector<Instruction> code, std::uint32_t register_count) {
  Body body{.register_count = register_count};
  const BlockLayout order(std::move(code), body);
  return body;
}

}  // namespace cudalab::ptx
