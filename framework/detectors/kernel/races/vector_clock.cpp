#include "framework/detectors/kernel/races/vector_clock.hpp"

#include <array>
#include <atomic>
#include <bit>

namespace cudalab::detectors {

namespace {

std::uint64_t next_node_id() {
  static std::atomic<std::uint64_t> last{0};
  return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

}  // namespace

struct VectorClock::Node {
  std::uint64_t key = 0;  ///< Of a branch, any key below it.
  std::uint64_t bit = 0;  ///< The highest in which the keys below differ; 0 in a leaf.
  std::uint32_t time = 0;
  std::array<Tree, 2> children;
  std::uint64_t id = next_node_id();
  /// The id of a node that is known to include this one. It caches a join, which matters after a grid-wide barrier,
  /// where every block joins the same two clocks.
  mutable std::uint64_t covered_by = 0;

  std::size_t side_of(std::uint64_t other) const { return (other & bit) != 0 ? 1 : 0; }
};

VectorClock::VectorClock(std::uint64_t key, std::uint32_t time) : root_(std::make_shared<Node>(Node{key, 0, time})) {}

std::uint32_t VectorClock::time_of(std::uint64_t key) const {
  const Node* node = root_.get();
  while (node != nullptr && node->bit != 0) node = node->children[node->side_of(key)].get();
  return node != nullptr && node->key == key ? node->time : 0;
}

VectorClock::Tree VectorClock::joined(const Tree& a, const Tree& b) {
  if (a == b || b == nullptr) return a;
  if (a == nullptr || a->covered_by == b->id) return b;
  if (b->covered_by == a->id) return a;
  Tree both = a->bit < b->bit ? merged(b, a) : merged(a, b);
  if (both != a) a->covered_by = both->id;
  if (both != b) b->covered_by = both->id;
  return both;
}

VectorClock::Tree VectorClock::merged(const Tree& a, const Tree& b) {
  if (const std::uint64_t bit = std::bit_floor(a->key ^ b->key); bit > a->bit) {
    Node node{a->key, bit};
    node.children[node.side_of(a->key)] = a;
    node.children[node.side_of(b->key)] = b;
    return std::make_shared<Node>(std::move(node));
  }
  if (a->bit == 0) return a->time > b->time ? a : b;

  std::array<Tree, 2> children = a->children;
  if (a->bit == b->bit) {
    children = {joined(a->children[0], b->children[0]), joined(a->children[1], b->children[1])};
    if (children == b->children) return b;
  } else {
    Tree& child = children[a->side_of(b->key)];
    child = joined(child, b);
  }
  return children == a->children ? a : std::make_shared<Node>(Node{a->key, a->bit, 0, std::move(children)});
}

}  // namespace cudalab::detectors
