#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "framework/support/limits.hpp"
#include "framework/trace/trace.hpp"

namespace cudalab::emulator {

/// The call that something came from.
struct Origin {
  std::string call;
  SourceLine at;
  bool in_toolkit = false;
};

/// The Trace as it grows, within the run's limits.
class Journal {
 public:
  explicit Journal(const Limits& limits) : limits_(limits) {}

  Trace& trace() { return trace_; }
  /// The reference lasts until the next `add`.
  Operation& operation(OpId id) { return trace_.operations[id]; }

  OpId add(Operation operation);
  TrackId add_track(TrackKind kind);
  ResourceId add_resource(ResourceKind kind, const Origin& origin);
  /// The next Operation::issued.
  std::uint32_t next_call() { return calls_++; }

  /// Stops the run when `count` of `things` have reached the limit on operations.
  void check_count(std::uint64_t count, std::string_view things, const SourceLine& at);
  /// Counts bytes of Access::values against the limit on host memory.
  void count_values(std::uint64_t bytes, const SourceLine& at);

  /// Notes that some host thread knows that `id`, and so all before it, has finished.
  void mark_awaited(OpId id);
  bool awaited(OpId id) const { return awaited_[id]; }

  void report(Finding finding) { add_finding(trace_.findings, std::move(finding)); }
  [[noreturn]] void stop(Finding finding);
  [[noreturn]] void stop_unsupported(std::string_view feature, const SourceLine& at);

 private:
  Limits limits_;
  Trace trace_;
  std::vector<bool> awaited_;
  std::uint32_t tracks_of_kind_[4] = {0, 0, 0, 1};
  std::uint32_t calls_ = 0;
  std::uint64_t value_bytes_ = 0;
};

}  // namespace cudalab::emulator
