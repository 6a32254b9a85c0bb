#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "framework/ptx/execute/scheduling/warp_pool.hpp"

namespace cudalab::ptx {

/// Decides which warp runs. A block runs alone until it spins; only then do others start beside it.
class Scheduler {
 public:
  explicit Scheduler(Context& context);

  Progress run();

  std::uint64_t longest_warp() const { return longest_warp_; }
  std::uint64_t longest_wait() const { return longest_wait_; }

 private:
  Progress run_grid();
  void sweep();
  bool is_blocked(const Activity& calm) const;
  Block& start_block();
  /// Returns whether the block finished, rather than gave way.
  bool run_block(Block& block);
  void run_round(Block& block);
  void run_turn(Block& block, unsigned index);
  void charge(const Warp& warp);
  [[noreturn]] void report_deadlock(const Block& block);

  Context& context_;
  WarpPool warps_;
  std::deque<Block> blocks_;  ///< By slot.
  std::vector<Block*> idle_, resident_;
  std::uint64_t next_block_ = 0;
  std::uint64_t most_resident_ = 0;
  std::uint64_t charged_ = 0;
  std::uint64_t longest_warp_ = 0, longest_wait_ = 0, longest_cycles_ = 0;
  std::optional<Progress> outcome_;
};

}  // namespace cudalab::ptx
