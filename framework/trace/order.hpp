#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "framework/trace/trace.hpp"

namespace cudalab {

struct OpPair {
  OpId earlier = 0, later = 0;

  auto operator<=>(const OpPair&) const = default;
};

/// The happens-before relation of a Trace, computed with vector clocks over a chain decomposition.
///
/// One pass visits the operations in trace order. Each operation joins the end of a chain: that of a dependency on the
/// same track, if that dependency is still its chain's last operation, or else a new chain. Its vector clock holds,
/// for every other chain, the last position there that it has waited for, directly or indirectly.
///
/// Invariants:
/// - Dependencies point backwards, so their clocks are final when an operation is visited.
/// - Each chain is totally ordered. So `a` happens before `b` exactly when b's clock for a's chain is at least a's
///   position, and `before` is one lookup.
/// - A clock is a persistent trie: nodes never change, and clocks share the nodes that they have in common. So ten
///   thousand streams cost little more than ten.
class Order {
 public:
  /// Whether a dependency of an operation counts.
  using Filter = std::function<bool(const Operation&, const Dependency&)>;

  explicit Order(const Trace& trace);
  /// The order that would hold with only the dependencies that `counts` keeps, and with `added`, which is sorted by
  /// its later operation.
  Order(const Trace& trace, const Filter& counts, std::span<const OpPair> added = {});

  bool before(OpId a, OpId b) const { return a < b && reaches(entries_[a], entries_[b]); }
  bool before_or_same(OpId a, OpId b) const { return a == b || before(a, b); }
  /// Operations of one chain are ordered as their ids are.
  std::uint32_t chain_of(OpId id) const { return entries_[id].chain; }

 private:
  static constexpr unsigned kBitsPerLevel = 4;
  /// Positions on the lowest level, and other nodes above it. Node 0 is all zeros.
  using Node = std::array<std::uint32_t, 1U << kBitsPerLevel>;

  struct ChainEntry {
    std::uint32_t chain = 0;
    std::uint32_t position = 0;  ///< From 1.
    std::uint32_t clock = 0;     ///< The root of its trie. The value for its own chain may be out of date.
  };

  void append(const Trace& trace, OpId id, std::span<const OpId> dependencies);
  bool reaches(const ChainEntry& from, const ChainEntry& to) const;
  std::uint32_t joined(std::uint32_t a, std::uint32_t b, unsigned level);
  std::uint32_t raised(std::uint32_t clock, const ChainEntry& to, unsigned level);

  std::vector<ChainEntry> entries_;
  std::vector<std::uint32_t> chain_lengths_;
  std::vector<Node> nodes_{Node{}};
  unsigned top_level_ = 0;
};

}  // namespace cudalab
