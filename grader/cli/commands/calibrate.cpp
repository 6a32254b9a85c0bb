#include "grader/cli/commands/calibrate.hpp"

#include <fmt/format.h>

#include "framework/backends/gpu/gpu.hpp"
#include "framework/compile/build.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/installation.hpp"
#include "framework/timing/profile.hpp"
#include "grader/cli/options.hpp"
#include "grader/cli/terminal/console.hpp"

namespace cudalab::cli {
namespace {

std::string measure_profile(const gpu::Card& card) {
  const compile::Build build = compile::build({.sources = {shared_file("calibrate/calibrate.cu")},
                                               .target = compile::Target::gpu,
                                               .compute_capability = card.compute_capability,
                                               .containment = sandbox::Containment::none});
  if (!build.succeeded)
    throw Error(fmt::format("nvcc cannot build the measurements for {}:\n{}", card.name, build.output));

  backends::RunOutcome outcome = gpu::run_on_gpu(build, {.containment = sandbox::Containment::none}, gpu::Tracing::off);
  if (outcome.ending == backends::Ending::stopped || outcome.exit_code != 0) {
    for (const Finding& finding : outcome.trace.findings) outcome.err += finding.message + '\n';
    throw Error(fmt::format("measuring {} failed: {}", card.name, outcome.err));
  }
  timing::parse_profile(outcome.out, "the measured profile");
  return outcome.out;
}

}  // namespace

int calibrate(const std::filesystem::path& out) {
  const gpu::Detection& found = gpu::detect();
  if (!found.card) throw Error(fmt::format("calibrate measures a GPU, but {}", found.why_none));
  say(stderr, fmt::format("Measuring {}. Other work on it would spoil the figures.", found.card->name));
  const std::string profile = measure_profile(*found.card);
  if (out.empty()) {
    print(stdout, profile);
  } else {
    write_file(out, profile);
    say(stderr, fmt::format("Wrote {0}; use it with --device {0}", out.string()));
  }
  return kExitPassed;
}

}  // namespace cudalab::cli
