#pragma once

#include <memory>
#include <string>
#include <vector>

#include "framework/detectors/kernel/races/shadow.hpp"
#include "framework/ptx/launch.hpp"
#include "framework/trace/finding.hpp"
#include "framework/trace/operation.hpp"

namespace cudalab::detectors {

/// What a launch did, for its Operation.
struct LaunchReport {
  KernelRecord kernel;
  std::vector<Access> accesses;   ///< Exact, one for each buffer, mode and scope.
  std::vector<Finding> findings;  ///< Root causes first. Each lists the launch's line last.
};

/// A launch that runs under every kernel check. The machine and the pool must outlive it.
class CheckedLaunch {
 public:
  CheckedLaunch(ptx::Launch launch, SourceLine launched_at, ptx::Machine& machine, ShadowPool& shadows);
  ~CheckedLaunch();

  /// May be called again after Progress::blocked.
  ptx::Progress run();
  std::string take_printed();
  /// Ends the launch. One that is still blocked is reported as a timeout at the line where it spins.
  LaunchReport finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cudalab::detectors
