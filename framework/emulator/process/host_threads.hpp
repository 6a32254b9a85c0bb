#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "framework/emulator/process/journal.hpp"
#include "framework/protocol/host_commands.hpp"

namespace cudalab::emulator {

/// A thread of the student's process. The callback thread has no track of its own: it uses the
/// track of the callback that it is running.
struct HostThread {
  protocol::ThreadId id = protocol::kMainThread;
  std::optional<TrackId> track;  ///< Made with its first operation.
  double now_us = 0;
  double own_code_since_us = 0;  ///< When its last call returned.
  std::optional<OpId> last;
  bool last_is_open = false;    ///< Nothing depends on `last` yet, so it may still grow.
  std::optional<OpId> polling;  ///< The not_ready of a loop that is still going.
  double reading_clock_since_us = 0;
  std::uint32_t clock_reads = 0;  ///< Since it last gave the device work or waited for any.
  protocol::ThreadState::State state = protocol::ThreadState::running;
  protocol::CallSiteId blocked_at = 0;
  std::uint64_t capture_mode = 0;
  std::vector<protocol::HostRangeState> unwritten_source;  ///< From DeclareUnwritten, for its next copy.

  bool runs_callbacks() const { return id == protocol::kCallbackThread; }
};

/// The threads' own tracks: their operations, their clocks, and the order between them.
class HostThreads {
 public:
  explicit HostThreads(Journal& journal);

  HostThread& at(protocol::ThreadId id);
  const std::map<protocol::ThreadId, HostThread>& threads() const { return threads_; }
  double latest_us() const;

  /// An operation that `thread` issues now, after its previous one. It is not yet in the journal.
  Operation issue(HostThread& thread, const CallSite& site, std::uint32_t call);
  /// Adds an operation on the thread's own track, which ends now.
  OpId record(HostThread& thread, Operation operation);

  /// The operation to which the thread's next accesses belong.
  OpId host_code(HostThread& thread, const SourceLine& at);
  void add_marker(HostThread& thread, const CallSite& site);
  void read_clock(HostThread& thread, const CallSite& site);
  void release(HostThread& thread, std::uint64_t object);
  void acquire(HostThread& thread, std::uint64_t object, Reason reason, const CallSite& site);

  void begin_callback(OpId operation);
  /// Returns the callback's last operation.
  OpId end_callback();

 private:
  struct Release {
    std::optional<OpId> after;
    double at_us = 0;
  };

  Operation own_operation(HostThread& thread, OpKind kind, const CallSite& site);
  void continue_callback(HostThread& thread, std::optional<OpId> acquired);

  Journal& journal_;
  std::map<protocol::ThreadId, HostThread> threads_;
  std::unordered_map<std::uint64_t, Release> releases_;
};

}  // namespace cudalab::emulator
