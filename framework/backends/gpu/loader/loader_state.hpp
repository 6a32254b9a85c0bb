#pragma once

#include <chrono>
#include <string>

#include "framework/backends/gpu/loader/driver.hpp"

namespace cudalab::gpu {

using Clock = std::chrono::steady_clock;

/// What the loader needs to run a lab's function or a whole program.
struct LoaderState {
  RunReport& report;
  Driver driver;
  std::string plugin_path;
  std::string cupti_path;  ///< Empty when no timeline is wanted.

  /// Loads the plugin and starts its runtime. From here on the student's code may run, and a failure counts as the
  /// student's.
  Library load_plugin() const;
  /// Throws Error for the last error that the plugin's runtime recorded, such as a launch that the card refused.
  static void check_last_error(const Library& plugin);
};

/// Calls a lab's function once for its results, then again for its time, and twice more for its timeline.
[[noreturn]] void run_lab(const LoaderState& loader);

}  // namespace cudalab::gpu
