#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "framework/protocol/requests.hpp"
#include "framework/ptx/launch.hpp"

/// The kinds of work that a stream or a graph's node can be given.
namespace cudalab::emulator {

struct CopyWork {
  protocol::Copy request;
  CopyRecord kinds;
  /// The packed bytes of a pageable side. Null in a graph, whose copy gets them from the program as it runs.
  std::shared_ptr<std::vector<std::byte>> staging;
  /// What the host knows to be unwritten in a source in its memory, sorted by address.
  std::vector<protocol::HostRangeState> unwritten_source;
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

/// An operation that changes no data, and only gives order: a prefetch, or the start or end of a graph.
struct OrderingWork {
  OpKind kind = OpKind::graph_launch;
};

using Work = std::variant<OrderingWork, ptx::Launch, CopyWork, protocol::Fill, protocol::Job, RecordWork, WaitWork,
                          AllocateWork, ReleaseWork, NestedWork>;

/// Whether the job runs a function of the program, and does not just move its memory.
constexpr bool is_callback(protocol::Job::Kind kind) {
  return kind == protocol::Job::host_function || kind == protocol::Job::stream_callback;
}

/// Sets the fields of `operation` that are known before its work runs.
void describe_work(const Work& work, Operation& operation);

template <class... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};
template <class... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

}  // namespace cudalab::emulator
