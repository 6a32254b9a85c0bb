#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "framework/emulator/process/journal.hpp"
#include "framework/protocol/frame.hpp"

namespace cudalab::emulator {

/// The processor time that the emulator has used so far, in seconds.
using ProcessorClock = std::function<double()>;

/// Ends a loop of CUDA calls that outlasts the limit `run_seconds`. The student's process times itself, but in such a
/// loop it mostly waits while the emulator works.
///
/// Two things are not counted. The first call from each call site is no loop, and may have to read debug information or
/// PTX. And running kernels has its own limit, `warp_instructions`, which ends at the same point on every machine. That
/// limit is too far away for tiny kernels, so only the first kUntimedLaunches of a run are left out.
class LoopTimer {
 public:
  static constexpr std::uint64_t kUntimedLaunches = 10'000;

  LoopTimer(Journal& journal, ProcessorClock clock) : journal_(journal), clock_(std::move(clock)) {}

  /// Time counts for this call from now until `end_work`. Stops the run if the limit has been reached.
  void begin_call(protocol::CallSiteId id, const CallSite& site);
  /// Time counts for the latest call again: its work had to wait for the host, and now goes on.
  void resume_work() { counting_since_ = latest_ ? std::optional(clock_()) : std::nullopt; }
  void end_work();

  void count_launch() { ++launches_; }
  std::uint64_t launches() const { return launches_; }
  template <class Run>
  auto run_kernel(Run run) {
    if (launches_ > kUntimedLaunches || !counting_since_) return run();
    end_work();
    auto progress = run();
    resume_work();
    return progress;
  }

 private:
  struct Repeated {
    detectors::RepeatedCall call;
    double seconds = 0;
  };

  Journal& journal_;
  ProcessorClock clock_;
  std::map<protocol::CallSiteId, Repeated> calls_;
  Repeated* latest_ = nullptr;  ///< Null after a first call.
  std::optional<double> counting_since_;
  double seconds_ = 0;
  std::uint64_t launches_ = 0;
};

}  // namespace cudalab::emulator
