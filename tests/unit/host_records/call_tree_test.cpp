#include "framework/host/tracking/records/call_tree.hpp"

#include <doctest/doctest.h>

namespace cudalab::host {
namespace {

void split_in_two(CallTree& tree, CallNode* caller, int depth) {
  if (depth == 0) return;
  split_in_two(tree, &tree.callee(caller, 0x20), depth - 1);
  split_in_two(tree, &tree.callee(caller, 0x30), depth - 1);
}

TEST_CASE("one instruction reached from two callers is two nodes") {
  CallTree tree;
  CallNode& first = tree.callee(&tree.callee(nullptr, 0x10), 0x50);
  CallNode& second = tree.callee(&tree.callee(nullptr, 0x18), 0x50);
  CHECK(first.frames() == std::vector<std::uint64_t>{0x50, 0x10});
  CHECK(second.frames() == std::vector<std::uint64_t>{0x50, 0x18});
  CHECK(&tree.callee(first.caller, 0x50) == &first);
}

TEST_CASE("recursion does not grow the tree") {
  CallTree tree;
  split_in_two(tree, &tree.callee(nullptr, 0x10), 14);
  CHECK(tree.size() == 5);
}

}  // namespace
}  // namespace cudalab::host
