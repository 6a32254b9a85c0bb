#include "framework/host/memory/graph_buffers.hpp"

#include <atomic>
#include <map>
#include <mutex>

#include "framework/host/memory/stack_frames.hpp"
#include "framework/host/never_destroyed.hpp"
#include "framework/host/tracking/host_thread.hpp"

namespace cudalab::host {
namespace {

enum class Life : std::uint8_t { alive, freed, returned };

struct Lifetime {
  Life life = Life::alive;
  protocol::CallSiteId allocated_at = 0, freed_at = 0;
};

struct GraphBuffer {
  protocol::CallSiteId copy = 0;
  Lifetime lifetime;
  std::uint64_t used_after_wait = 0;  ///< The value of wait_count when its copy last ran, or 0.
  AccessMode mode = AccessMode::read;
};

struct GraphBuffers {
  std::mutex mutex;
  std::map<std::uint64_t, GraphBuffer> by_address;
};

GraphBuffers& graph_buffers() { return never_destroyed<GraphBuffers>(); }

constinit std::atomic<bool> any_graph_buffer = false;
constinit std::atomic<std::uint64_t> wait_count = 1;

/// `when` is the start of the message.
MemoryError dead_buffer_error(const GraphBuffer& buffer, const std::string& when, std::string help) {
  const Lifetime& lifetime = buffer.lifetime;
  return {.kind = FindingKind::use_after_free,
          .message = when + (writes(buffer.mode) ? "write" : "read") +
                     (lifetime.life == Life::freed ? " host memory that has been freed"
                                                   : " a local variable of a function that has returned"),
          .note = "the graph keeps this copy's pointers, not its data",
          .help = std::move(help),
          .allocated_at = lifetime.allocated_at,
          .freed_at = lifetime.freed_at};
}

void end_lifetimes(ByteRange range, const Lifetime& ending) {
  if (!any_graph_buffer) return;
  const RuntimeScope scope;
  const std::lock_guard held(graph_buffers().mutex);
  auto& buffers = graph_buffers().by_address;
  for (auto next = buffers.lower_bound(range.begin); next != buffers.end() && next->first < range.end; ++next) {
    GraphBuffer& buffer = next->second;
    if (buffer.lifetime.life != Life::alive) continue;
    buffer.lifetime = ending;
    if (buffer.used_after_wait != wait_count) continue;
    report(
        dead_buffer_error(
            buffer, "nothing has waited for the graph's launch, so this copy can ",
            "call cudaStreamSynchronize after cudaGraphLaunch, before the host memory is freed or goes out of scope"),
        buffer.copy, Then::go_on);
  }
}

}  // namespace

void add_graph_buffer(std::uint64_t address, protocol::CallSiteId copy) {
  const RuntimeScope scope;
  watch_stack_frame(address);
  const std::lock_guard held(graph_buffers().mutex);
  graph_buffers().by_address[address] = {.copy = copy};
  any_graph_buffer = true;
}

void note_freed_graph_buffers(const HeapBlock& block) {
  end_lifetimes(block.range, {Life::freed, block.allocated_at, block.freed_at});
}

void note_returned_graph_buffers(ByteRange locals) { end_lifetimes(locals, {Life::returned}); }

std::optional<MemoryError> use_graph_buffer(std::uint64_t address, AccessMode mode) {
  const RuntimeScope scope;
  const std::lock_guard held(graph_buffers().mutex);
  const auto found = graph_buffers().by_address.find(address);
  if (found == graph_buffers().by_address.end()) return std::nullopt;
  GraphBuffer& buffer = found->second;
  buffer.used_after_wait = wait_count;
  buffer.mode = mode;
  if (buffer.lifetime.life == Life::alive) return std::nullopt;
  return dead_buffer_error(buffer, "launching the graph makes this copy ",
                           "keep the host memory alive until the last launch of the graph has finished. For example, "
                           "create it in the function that launches the graph");
}

void note_possible_wait() { ++wait_count; }

}  // namespace cudalab::host
