#include <fmt/format.h>

#include "framework/backends/emulated/run.hpp"
#include "framework/backends/gpu/gpu.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/sandbox/child.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"
#include "framework/timing/profile.hpp"
#include "grader/cli/commands/loop.hpp"
#include "grader/cli/terminal/console.hpp"
#include "grader/cli/terminal/progress_line.hpp"

namespace cudalab::cli {
namespace {

/// Each examination gives one of these, or throws an Error that says what is wrong and how to mend it.
struct Diagnosis {
  std::string text;
  bool is_note = false;  ///< Something is missing, but a student can do without it.
};

constexpr std::string_view kTrialProgram = R"(#include <cstdio>
__global__ void twice(int* value) { *value *= 2; }
int main() {
  int value = 21, *on_device = nullptr;
  cudaMalloc(&on_device, sizeof value);
  cudaMemcpy(on_device, &value, sizeof value, cudaMemcpyHostToDevice);
  twice<<<1, 1>>>(on_device);
  cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  std::printf("%d %s", value, cudaGetErrorString(cudaGetLastError()));
}
)";

/// Builds and runs a kernel as grading would.
void try_kernel(compile::Target target, int compute_capability, std::string_view mend) {
  const ScratchFolder folder(sandbox::scratch_root());
  write_file(folder.path() / "trial.cu", kTrialProgram);
  const compile::Build build = compile::build(
      {.sources = {folder.path() / "trial.cu"}, .target = target, .compute_capability = compute_capability});
  if (!build.succeeded) {
    throw Error(fmt::format("nvcc cannot build a small program:\n{}{}\nInstall a g++ that this toolkit supports.",
                            build.output, listed(build.notes)));
  }
  const backends::RunOutcome outcome =
      target == compile::Target::gpu ? gpu::run_on_gpu(build, {}) : backends::run_on_emulator(build, {});
  if (outcome.out.starts_with("42 ")) return;
  const std::string cause = outcome.trace.findings.empty() ? outcome.out : outcome.trace.findings.front().message;
  throw Error(fmt::format("a small kernel went wrong ({}). {}", cause, mend));
}

Diagnosis examine_cache() {
  try {
    std::filesystem::create_directories(cache_folder());
    const ScratchFolder trial(cache_folder());
  } catch (const std::runtime_error&) {
    throw Error(fmt::format("cannot write to {}. Set CUDALAB_CACHE to a folder of your own.", cache_folder().string()));
  }
  return {cache_folder().string()};
}

Diagnosis examine_toolkit() {
  const compile::Toolkit& toolkit = compile::toolkit();
  return {fmt::format("CUDA {} ({}, with {})", toolkit.version, toolkit.nvcc.string(), toolkit.host_compiler.string())};
}

Diagnosis examine_emulator() {
  const timing::Profile profile = timing::load_profile(timing::default_profile_file());
  try_kernel(compile::Target::emulator, profile.compute_capability, "Build or install cudalab again.");
  return {"ran a kernel; it models " + profile.name};
}

Diagnosis examine_gpu() {
  const gpu::Detection& found = gpu::detect();
  if (!found.card) {
    return {fmt::format("none: {}. Every lab runs without one. For measured times, use a machine with an NVIDIA GPU "
                        "and its driver (in a container, pass --gpus all).",
                        found.why_none),
            true};
  }
  try_kernel(compile::Target::gpu, found.card->compute_capability,
             "Update the NVIDIA driver to one for this toolkit, or pass --backend emulator.");
  return {fmt::format("ran a kernel on {} (compute capability {}.{}, {})", found.card->name,
                      found.card->compute_capability / 10, found.card->compute_capability % 10,
                      counted(found.card->multiprocessors, "multiprocessor"))};
}

Diagnosis examine_copy_engines() {
  const std::string modelled =
      fmt::format("{} modelled", timing::load_profile(timing::default_profile_file()).copy_engines);
  const std::optional<gpu::Card>& card = gpu::detect().card;
  if (!card) return {modelled};
  const std::string both = fmt::format("{} on the GPU, {}", card->copy_engines, modelled);
  if (card->copy_engines >= 2) return {both};
  return {both + ". This GPU cannot upload and download at once, so go by the modelled timeline. Grades are the same.",
          true};
}

Diagnosis examine_sandbox() {
  if (sandbox::mechanism() != sandbox::Mechanism::none) return {std::string(name_of(sandbox::mechanism()))};
  return {
      "none. You can grade your own work; to grade other people's, install bubblewrap or use Linux 5.13 or later "
      "with Landlock enabled.",
      true};
}

Diagnosis examine_course() {
  lab::Course course;
  try {
    course = lab::load_course();
  } catch (const Error& none) {
    return {none.what(), true};
  }
  for (const lab::Lab& lab : course.labs) {
    if (!lab.fault.empty()) throw Error(lab.fault + "\nMend that file, or get the course again.");
  }
  return {
      fmt::format("{} in {}", counted(course.labs.size(), "lab"), std::filesystem::canonical(course.folder).string())};
}

/// Whether there is no problem.
bool examine(std::string_view subject, Diagnosis (*examination)()) {
  Diagnosis diagnosis;
  bool sound = true;
  try {
    ProgressLine progress;
    progress.show(fmt::format("checking the {}", subject));
    diagnosis = examination();
  } catch (const Error& problem) {
    diagnosis.text = problem.what();
    sound = false;
  }
  report::Page page(style_for(stdout));
  if (!sound) {
    page.add("FAIL", report::Tone::bad);
  } else {
    page.add(diagnosis.is_note ? "note" : "ok", diagnosis.is_note ? report::Tone::caution : report::Tone::good);
  }
  print(stdout, page.pad_to(6).add(subject, report::Tone::strong).pad_to(20).paragraph(diagnosis.text, 20).text());
  return sound;
}

}  // namespace

int examine_setup() {
  const bool can_run = examine("cache", examine_cache) && examine("toolkit", examine_toolkit);
  bool sound = can_run && examine("emulator", examine_emulator);
  if (can_run) sound &= examine("GPU", examine_gpu);
  sound &= examine("copy engines", examine_copy_engines);
  sound &= examine("sandbox", examine_sandbox);
  sound &= examine("course", examine_course);
  return sound ? kExitPassed : kExitFailed;
}

}  // namespace cudalab::cli
