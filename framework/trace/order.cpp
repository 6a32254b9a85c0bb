#include "framework/trace/order.hpp"

#include <algorithm>

namespace cudalab {

Order::Order(const Trace& trace) : Order(trace, [](const Operation&, const Dependency&) { return true; }) {}

Order::Order(const Trace& trace, const Filter& counts, std::span<const OpPair> added) {
  const std::size_t count = trace.operations.size();
  while (count >> (kBitsPerLevel * (top_level_ + 1)) != 0) ++top_level_;
  entries_.reserve(count);
  std::vector<OpId> dependencies;
  for (OpId id = 0; id < count; ++id) {
    const Operation& op = trace.operations[id];
    dependencies.clear();
    for (const Dependency& dependency : op.after) {
      if (counts(op, dependency)) dependencies.push_back(dependency.on);
    }
    for (; !added.empty() && added.front().later == id; added = added.subspan(1)) {
      dependencies.push_back(added.front().earlier);
    }
    // The latest dependencies come first, because they often imply the earlier ones and so save a join.
    std::sort(dependencies.rbegin(), dependencies.rend());
    append(trace, id, dependencies);
  }
}

void Order::append(const Trace& trace, OpId id, std::span<const OpId> dependencies) {
  const auto continued = std::find_if(dependencies.begin(), dependencies.end(), [&](OpId on) {
    return trace.operations[on].track == trace.operations[id].track &&
           entries_[on].position == chain_lengths_[entries_[on].chain];
  });
  ChainEntry next{static_cast<std::uint32_t>(chain_lengths_.size())};
  if (continued != dependencies.end()) {
    next = entries_[*continued];
  } else {
    chain_lengths_.push_back(0);
  }
  next.position = ++chain_lengths_[next.chain];
  for (const OpId on : dependencies) {
    const ChainEntry& other = entries_[on];
    if (!reaches(other, next)) next.clock = raised(joined(next.clock, other.clock, top_level_), other, top_level_);
  }
  entries_.push_back(next);
}

bool Order::reaches(const ChainEntry& from, const ChainEntry& to) const {
  if (from.chain == to.chain) return from.position <= to.position;
  std::uint32_t entry = to.clock;
  for (unsigned level = top_level_ + 1; level-- > 0;) {
    entry = nodes_[entry][(from.chain >> (kBitsPerLevel * level)) % Node{}.size()];
  }
  return from.position <= entry;
}

std::uint32_t Order::joined(std::uint32_t a, std::uint32_t b, unsigned level) {
  if (a == b || b == 0) return a;
  if (a == 0) return b;
  const Node left = nodes_[a], right = nodes_[b];
  Node both;
  for (std::size_t i = 0; i < both.size(); ++i) {
    both[i] = level == 0 ? std::max(left[i], right[i]) : joined(left[i], right[i], level - 1);
  }
  if (both == left) return a;
  if (both == right) return b;
  nodes_.push_back(both);
  return nodes_.size() - 1;
}

std::uint32_t Order::raised(std::uint32_t clock, const ChainEntry& to, unsigned level) {
  Node node = nodes_[clock];
  std::uint32_t& entry = node[(to.chain >> (kBitsPerLevel * level)) % node.size()];
  entry = level == 0 ? std::max(entry, to.position) : raised(entry, to, level - 1);
  nodes_.push_back(node);
  return nodes_.size() - 1;
}

}  // namespace cudalab
