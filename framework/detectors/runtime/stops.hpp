#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "framework/support/limits.hpp"
#include "framework/trace/buffer.hpp"
#include "framework/trace/finding.hpp"

/// The findings with which the emulator ends a run.
namespace cudalab::detectors {

/// What the limit `operations` counts, each by itself.
enum class Counted : std::uint8_t { operations, allocations, handles, graph_nodes, threads };

Finding too_many(Counted what, const Limits& limits, const SourceLine& at);
/// `buffer` does not fit beside the `in_use` bytes of its kind of memory.
Finding too_much_memory(const Buffer& buffer, std::uint64_t in_use, const Limits& limits);
Finding too_much_traffic(std::uint64_t most_bytes, const SourceLine& at);
Finding argument_too_large(std::string_view name, std::string_view reason);

/// A call that a loop makes again and again.
struct RepeatedCall {
  std::string call;
  SourceLine at;
};
Finding calls_out_of_time(const RepeatedCall& busiest, const Limits& limits);
/// The instruction budget ran out over many launches, and not in one endless kernel.
Finding launches_out_of_instructions(std::uint64_t launches, const SourceLine& at, const Limits& limits);

/// One thread of a deadlock.
struct StuckThread {
  enum class State : std::uint8_t { in_cuda_call, blocked, blocked_callback };
  State state = State::blocked;
  SourceLine at;
  std::string call;  ///< For in_cuda_call.
};
Finding deadlock(const std::vector<StuckThread>& threads, const SourceLine& callback_queued_at);

Finding unsupported_feature(std::string_view feature, const SourceLine& at);
Finding damaged_connection(std::string_view symptom);
/// A finding that the student's process made. `text` is its message, and optionally a newline and its help.
Finding stopped_by_host(FindingKind kind, std::string_view text, const SourceLine& at);

/// The same for a mistake in host memory. `text` is the message, the note for `at` and the help, on a line each.
Finding found_by_host(FindingKind kind, std::string_view text, const SourceLine& at, const SourceLine& allocated_at,
                      const SourceLine& freed_at);

/// The line that takes the place of what kernels print past their limit. The run goes on.
std::string printing_cut_note(std::uint64_t most_bytes);

}  // namespace cudalab::detectors
