#include "framework/host/tracking/records/call_tree.hpp"

namespace cudalab::host {

std::vector<std::uint64_t> CallNode::frames() const {
  std::vector<std::uint64_t> addresses;
  for (const CallNode* node = this; node != nullptr; node = node->caller) addresses.push_back(node->return_address);
  return addresses;
}

CallNode& CallTree::find_or_add(CallNode* caller, std::uint64_t return_address) {
  CallNode*& node = edges_[{caller, return_address}];
  for (CallNode* outer = caller; node == nullptr && outer != nullptr; outer = outer->caller) {
    if (outer->return_address == return_address) node = outer;
  }
  if (node == nullptr) node = &nodes_.emplace_back(CallNode{caller, return_address});
  return *node;
}

}  // namespace cudalab::host
