#include "grader/cli/commands/calibrate.hpp"

#include <fmt/format.h>

#include "framework/support/output_file.hpp"
#include "grader/cli/options.hpp"
#include "grader/cli/terminal/console.hpp"
#include "grader/running/calibration.hpp"

namespace cudalab::cli {

int calibrate(const std::filesystem::path& out) {
  const OutputFile file("--out", out, running::is_measured_profile);
  say(stderr, fmt::format("Measuring {}. Do not run anything else on it now, or the numbers will be wrong.",
                          running::gpu_to_measure()));
  file.write(running::measure_profile());
  if (!file.is_stream()) say(stderr, fmt::format("Wrote {0}. Use it with --device {0}", out.string()));
  return kExitPassed;
}

}  // namespace cudalab::cli
