#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "framework/protocol/requests.hpp"
#include "framework/ptx/launch.hpp"

/// What a stream or a graph's node can be given to do.
namespace cudalab::emulator {

struct CopyWork {
  protocol::Copy request;
  CopyRecord kinds;
  /// The packed bytes of a pageable side. Null in a graph, whose copy gets them from the program as it runs.
  std::shared_ptr<std::vector<std::byte>> staging;
};

struct RecordWork {
  protocol::Handle event = 0;
};

struct WaitWork {
  protocol::Handle event = 0;
};

struct AllocateWork {
  BufferId buffer = 0;
};

struct ReleaseWork {
  BufferId buffer = 0;
};

/// A graph inside another; with no graph, an empty node. Launching unfolds it, so it is never a task.
struct NestedWork {
  protocol::Handle graph = 0;
};

/// An operation that only gives order.
struct MarkerWork {
  OpKind kind = OpKind::graph_launch;
};

using Work = std::variant<MarkerWork, ptx::Launch, CopyWork, protocol::Fill, protocol::Job, RecordWork, WaitWork,
                          AllocateWork, ReleaseWork, NestedWork>;

/// Sets the fields of `operation` that are known before its work runs.
void describe_work(const Work& work, Operation& operation);

template <class... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};
template <class... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

}  // namespace cudalab::emulator
