#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <forward_list>
#include <map>
#include <utility>
#include <vector>

#include "framework/host/tracking/records/footprint.hpp"
#include "framework/protocol/frame.hpp"

namespace cudalab::host {

/// What one instruction has touched in one way. A call of memcpy has two of these.
struct PendingAccesses {
  AccessKind kind;
  bool is_listed = false;  ///< In HostThread::touched.
  Footprint footprint;
};

/// An instruction, together with the calls that led to it.
struct CallNode {
  CallNode* caller = nullptr;
  std::uint64_t return_address = 0;
  protocol::CallSiteId site = 0;  ///< Once the emulator has been told of it.
  std::forward_list<PendingAccesses> accesses;

  /// The return addresses, innermost first.
  std::vector<std::uint64_t> frames() const;
};

/// The call stacks that one thread has had. Recursion folds back on itself, so the tree's size depends on the program's
/// text and not on its input.
class CallTree {
 public:
  /// `caller` is null for the outermost frame.
  CallNode& callee(CallNode* caller, std::uint64_t return_address) {
    Recent& recent = recent_[(return_address ^ reinterpret_cast<std::uintptr_t>(caller) >> 4) % recent_.size()];
    if (recent.return_address != return_address || recent.caller != caller) {
      recent = {caller, return_address, &find_or_add(caller, return_address)};
    }
    return *recent.node;
  }

  std::size_t size() const { return nodes_.size(); }

 private:
  struct Recent {
    CallNode* caller = nullptr;
    std::uint64_t return_address = ~std::uint64_t{0};
    CallNode* node = nullptr;
  };

  CallNode& find_or_add(CallNode* caller, std::uint64_t return_address);

  std::array<Recent, 1024> recent_;
  std::map<std::pair<CallNode*, std::uint64_t>, CallNode*> edges_;
  std::deque<CallNode> nodes_;
};

}  // namespace cudalab::host
