#pragma once

#include "framework/backends/run.hpp"
#include "framework/compile/build.hpp"

namespace cudalab::backends {

/// Runs a Build in its own process, against the emulator in another. Whatever the student's code does gives an outcome;
/// an exception is our own failure. Safe to call from several threads.
RunOutcome run_on_emulator(const compile::Build& build, const RunRequest& request);

}  // namespace cudalab::backends
