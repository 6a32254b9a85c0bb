#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "framework/backends/ending.hpp"
#include "framework/backends/gpu/card_lock.hpp"
#include "framework/backends/gpu/gpu.hpp"
#include "framework/backends/gpu/timeline.hpp"
#include "framework/backends/run_folder.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/protocol/plugin/call_file.hpp"
#include "framework/protocol/plugin/loader.hpp"
#include "framework/sandbox/child.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/installation.hpp"

namespace cudalab::gpu {
namespace {

namespace fs = std::filesystem;
using sandbox::checked;
using sandbox::Descriptor;

/// In the toolkit if it is there, else wherever the dynamic linker finds it.
fs::path cupti_library() {
  const compile::Toolkit& toolkit = compile::toolkit();
  fs::path name = fmt::format("libcupti.so.{}", toolkit.major);
  for (const fs::path& folder : {toolkit.libraries, toolkit.root / "extras/CUPTI/lib64"}) {
    if (fs::exists(folder / name)) return folder / name;
  }
  return name;
}

/// The student's limits, with room for the driver, the repeated calls and our copies of the arguments.
sandbox::ChildLimits loader_limits(const backends::RunRequest& request) {
  constexpr double kOurSeconds = 15;
  constexpr std::uint64_t kOurBytes = 2ULL << 30, kOurThreads = 32, kCopiesOfArguments = 4;
  const Limits& limits = request.limits;
  const double seconds = static_cast<double>(limits.run_seconds) + kOurSeconds;
  std::uint64_t memory = limits.host_memory_bytes + kOurBytes;
  if (request.call) {
    for (const protocol::Argument& argument : *request.call) memory += kCopiesOfArguments * argument.bytes.size();
  }
  return {.processor_seconds = seconds,
          .asleep_seconds = request.attached ? 0 : seconds,
          .memory_bytes = memory,
          .threads = limits.threads + kOurThreads,
          .output_bytes = limits.output_bytes,
          .excess_output = sandbox::ExcessOutput::discarded,
          .file_bytes = limits.file_bytes};
}

sandbox::ChildSetting loader_setting(const Card& card, const compile::Build& build, const backends::RunRequest& request,
                                     Tracing tracing) {
  const fs::path cupti = tracing == Tracing::on ? cupti_library() : "";
  sandbox::ChildSetting setting{.command = {compile::program_for_toolkit(kGpuLoader),
                                            std::string(request.call ? protocol::kLabMode : protocol::kProgramMode),
                                            build.plugin, cupti, request.program_name},
                                .streams = request.attached ? sandbox::Streams::attached : sandbox::Streams::captured,
                                .input = request.input,
                                .limits = loader_limits(request),
                                .containment = request.containment,
                                .readable = compile::toolkit().folders,
                                .uses_gpu = true};
  setting.command.insert(setting.command.end(), request.program_arguments.begin(), request.program_arguments.end());
  setting.readable.insert(setting.readable.end(), {build.plugin, card.driver.parent_path(), cupti.parent_path()});
  setting.readable.insert(setting.readable.end(), build.libraries.begin(), build.libraries.end());
  if (request.containment != sandbox::Containment::none)
    setting.environment = {fmt::format("{}=1", kContainedVariable)};
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"}) {
    if (const char* value = std::getenv(name)) setting.environment.push_back(fmt::format("{}={}", name, value));
  }
  return setting;
}

sandbox::ChildResult run_loader(const Card& card, sandbox::ChildSetting setting, const fs::path& folder) {
  setting.folder = folder;
  setting.writable = {setting.folder};
  const Descriptor lock = lock_card(card.uuid);
  return sandbox::run(setting);
}

template <class Value>
std::vector<Value> read_values(const Descriptor& file, std::size_t offset, std::size_t count) {
  std::vector<Value> values(count);
  sandbox::read_at(file.get(), offset, std::as_writable_bytes(std::span(values)));
  return values;
}

std::optional<Finding> why_stopped(const Summary& summary, const sandbox::ChildResult& process, const Limits& limits) {
  std::optional<Finding> finding = backends::finding_for(process, limits);
  if (process.ending == sandbox::ChildEnding::processor_limit) {
    finding->message =
        fmt::format("host code or a kernel was still running after {} s (the limit `run_seconds`)", limits.run_seconds);
  }
  if (const std::string failure = summary.failure.get(); !failure.empty()) {
    finding = {.kind = FindingKind::api_error, .message = "CUDA reported " + failure};
  }
  if (finding) finding->message = "on the GPU, " + finding->message;
  return finding;
}

/// A lab's function only has to work once. A failure in a later call spoils the time, but not the verdict.
bool first_call_returned(const Summary& summary) {
  return summary.stage == Stage::repeating || summary.stage == Stage::finished;
}

void add_times(const Summary& summary, backends::RunOutcome& outcome) {
  const bool whole = summary.stage == Stage::finished;
  for (std::uint32_t i = 0; i < std::min(summary.sample_count, kMostSamples); ++i) {
    outcome.samples_us.push_back(static_cast<double>(std::max<std::int64_t>(summary.samples_ns[i], 1)) / 1e3);
  }
  std::vector<double> sorted = outcome.samples_us;
  std::sort(sorted.begin(), sorted.end());
  if (!sorted.empty()) outcome.trace.duration_us = (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
  if (!whole)
    outcome.notes.emplace_back(
        "the function failed when it was called again for timing. So there is no timeline, and the time may be that "
        "of its first, cold call, which includes start-up costs");
  for (const std::string& note : {summary.time_note.get(), summary.timeline_note.get()}) {
    if (!note.empty()) outcome.notes.push_back(note);
  }
}

}  // namespace

backends::RunOutcome run_on_gpu(const compile::Build& build, const backends::RunRequest& request, Tracing tracing) {
  if (!detect().card) throw Error("no GPU: " + detect().why_none);
  const Card& card = *detect().card;
  const Descriptor report = sandbox::memory_file();
  checked(ftruncate(report.get(), sizeof(RunReport)), "make room for the GPU's report");
  const Descriptor call = request.call ? protocol::write_call_file(*request.call) : Descriptor();
  sandbox::ChildSetting setting = loader_setting(card, build, request, tracing);
  setting.descriptors = {{report.get(), kReportFile}};
  if (request.call) setting.descriptors.push_back({call.get(), protocol::kLoaderCallFile});
  const backends::RunFolder scratch(request);
  sandbox::ChildResult process = run_loader(card, setting, request.attached ? fs::current_path() : scratch.path());

  const Summary summary = read_values<Summary>(report, 0, 1).front();
  if (summary.stage == Stage::setting_up) {
    const std::string failure = summary.failure.get();
    throw Error(
        fmt::format("cannot use the {}: {}", card.name,
                    failure.empty() ? "its loader " + describe(process, setting.limits) + " " + process.err : failure));
  }
  const std::size_t activities =
      summary.stage == Stage::finished ? std::min(summary.activity_count, kMostActivities) : 0;
  backends::RunOutcome outcome{
      .exit_code = process.code,
      .trace =
          trace_of(read_values<Activity>(report, offsetof(RunReport, activities), activities), summary.default_stream)};
  outcome.trace.device = card.name;
  outcome.arrays.resize(request.call ? request.call->size() : 0);
  const bool returned = request.call && first_call_returned(summary);
  if (const auto finding = why_stopped(summary, process, request.limits); finding && !returned) {
    outcome.trace.findings.push_back(*finding);
  } else {
    outcome.ending = request.call && !returned ? backends::Ending::exited : backends::Ending::returned;
  }
  if (first_call_returned(summary)) add_times(summary, outcome);
  if (returned) {
    outcome.exit_code = 0;
    outcome.returned = protocol::read_result(call.get());
    outcome.arrays = protocol::read_arrays(call.get(), *request.call);
  }
  outcome.trace.complete = outcome.ending == backends::Ending::returned;
  outcome.output_file = scratch.output_file();
  outcome.out = std::move(process.out);
  outcome.err = std::move(process.err);
  outcome.output_cut_short = process.output_cut_short;
  return outcome;
}

}  // namespace cudalab::gpu
