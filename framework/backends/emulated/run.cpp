#include "framework/backends/emulated/run.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <stdexcept>
#include <utility>

#include "framework/backends/ending.hpp"
#include "framework/protocol/frame.hpp"
#include "framework/protocol/plugin/call_file.hpp"
#include "framework/protocol/plugin/loader.hpp"
#include "framework/protocol/session.hpp"
#include "framework/sandbox/child.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/installation.hpp"
#include "framework/timing/profile.hpp"

namespace cudalab::backends {
namespace {

namespace fs = std::filesystem;
using sandbox::Descriptor;

/// The descriptors of one run. Only the emulator gets `setup` and `report`, so the program cannot forge its record.
struct RunDescriptors {
  std::pair<Descriptor, Descriptor> sockets = sandbox::socket_pair();
  Descriptor shared;
  Descriptor setup;
  Descriptor report = sandbox::memory_file();
  Descriptor call;
};

Descriptor shared_memory_file() {
  Descriptor file(static_cast<int>(
      sandbox::checked(memfd_create("cudalab-pinned", MFD_CLOEXEC | MFD_ALLOW_SEALING), "make a memory file")));
  sandbox::checked(ftruncate(file.get(), protocol::kSharedFileBytes), "size the file of pinned memory");
  sandbox::checked(fcntl(file.get(), F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL), "seal a memory file");
  return file;
}

/// If the file was deleted after the compile, buffers just get no names.
std::string text_of(const protocol::OwnFile& file) {
  try {
    return read_file(file.shown_as);
  } catch (const Error&) {
    return {};
  }
}

protocol::Setup setup_for(const compile::Build& build, const RunRequest& request) {
  protocol::Setup setup{
      .plugin = fs::absolute(build.plugin),
      .own_files = build.own_files,
      .profile = fs::absolute(request.profile.empty() ? timing::default_profile_file() : request.profile),
      .limits = request.limits,
      .lab = request.call.has_value(),
      .resources = build.resources,
      .spoiling = request.spoiling,
      .drop_kernel_printf = request.drop_kernel_printf};
  if (request.call) {
    for (const protocol::Argument& argument : *request.call) setup.graded_bytes[argument.name] = argument.graded;
  }
  for (const fs::path& ptx : build.ptx) setup.ptx.push_back(fs::absolute(ptx));
  for (const protocol::OwnFile& file : build.own_files) setup.own_texts.push_back(text_of(file));
  return setup;
}

sandbox::ChildSetting emulator_setting(const protocol::Setup& setup, const RunRequest& request,
                                       const RunDescriptors& descriptors) {
  // The emulator enforces the program's limits itself. These only stop an emulator that bad input has sent out of
  // control.
  constexpr double kSlowestInstructionsPerSecond = 2e6;
  const Limits& limits = request.limits;
  sandbox::ChildSetting setting{
      .command = {helper_program("cudalab-emulator")},
      .streams = sandbox::Streams::merged,
      .descriptors = {{descriptors.sockets.first.get(), protocol::kSocketDescriptor},
                      {descriptors.shared.get(), protocol::kSharedDescriptor},
                      {descriptors.setup.get(), protocol::kSetupDescriptor},
                      {descriptors.report.get(), protocol::kReportDescriptor}},
      .limits = {.processor_seconds = 10.0 * static_cast<double>(limits.run_seconds) +
                                      static_cast<double>(limits.warp_instructions) / kSlowestInstructionsPerSecond,
                 .memory_bytes = 6 * limits.device_memory_bytes + 2 * limits.host_memory_bytes},
      .containment = request.containment,
      .readable = {setup.plugin, setup.profile}};
  setting.readable.insert(setting.readable.end(), setup.ptx.begin(), setup.ptx.end());
  return setting;
}

/// cudalab-host enforces the limits on time and threads itself, because it can name the line. These are a looser
/// backstop.
sandbox::ChildLimits student_limits(const RunRequest& request) {
  constexpr double kSecondsToFindTheLine = 5;
  constexpr std::uint64_t kThreadsOfOurs = 8;
  const Limits& limits = request.limits;
  const auto seconds = static_cast<double>(limits.run_seconds);
  return {.processor_seconds = seconds + kSecondsToFindTheLine,
          .asleep_seconds = request.attached ? 0 : seconds,
          .memory_bytes = limits.host_memory_bytes,
          .threads = 2 * limits.threads + kThreadsOfOurs,
          .output_bytes = limits.output_bytes,
          .excess_output = sandbox::ExcessOutput::discarded,
          .file_bytes = limits.file_bytes};
}

sandbox::ChildSetting student_setting(const protocol::Setup& setup, const RunRequest& request,
                                      const RunDescriptors& descriptors) {
  sandbox::ChildSetting setting{
      .command = {helper_program(protocol::kLoaderProgram), setup.plugin, std::to_string(request.limits.run_seconds),
                  std::to_string(request.limits.threads),
                  std::string(request.attached ? protocol::kRealCalendar : protocol::kFixedCalendar),
                  std::string(request.call ? protocol::kLabMode : protocol::kProgramMode), "./a.out"},
      .streams = request.attached ? sandbox::Streams::attached : sandbox::Streams::captured,
      .input = request.input,
      .descriptors = {{descriptors.sockets.second.get(), protocol::kLoaderSocket},
                      {descriptors.shared.get(), protocol::kLoaderSharedFile}},
      .limits = student_limits(request),
      .containment = request.containment,
      .readable = {setup.plugin}};
  setting.command.insert(setting.command.end(), request.program_arguments.begin(), request.program_arguments.end());
  setting.command.insert(setting.command.begin(), request.launcher.begin(), request.launcher.end());
  if (request.call) setting.descriptors.push_back({descriptors.call.get(), protocol::kLoaderCallFile});
  return setting;
}

struct ProcessResults {
  sandbox::ChildResult emulator, student;
};

ProcessResults run_both(const protocol::Setup& setup, const RunRequest& request, RunDescriptors& descriptors) {
  std::optional<ScratchFolder> scratch;
  if (!request.attached) {
    scratch.emplace(sandbox::scratch_root());
    for (const fs::path& file : request.files) write_file(scratch->path() / file.filename(), read_file(file));
  }
  sandbox::Child emulator(emulator_setting(setup, request, descriptors));
  sandbox::ChildSetting setting = student_setting(setup, request, descriptors);
  setting.folder = scratch ? scratch->path() : fs::current_path();
  setting.writable = {setting.folder};
  setting.waits_for = &emulator;
  sandbox::Child student(setting);
  descriptors.sockets = {};

  ProcessResults ends{.emulator = emulator.wait()};
  // The program ends by itself when it finds the socket closed. One that makes no more CUDA calls must be killed.
  if (!student.ends_within(std::chrono::seconds(2))) student.kill();
  ends.student = student.wait();
  return ends;
}

protocol::Report report_of(const sandbox::ChildResult& emulator, const RunRequest& request,
                           const RunDescriptors& descriptors) {
  if (emulator.succeeded()) return protocol::decode_report(sandbox::read_from_start(descriptors.report.get()));
  if (emulator.ending == sandbox::ChildEnding::exited || emulator.ending == sandbox::ChildEnding::signalled) {
    if (!request.profile.empty()) timing::load_profile(request.profile);  // Throws the user's Error, if that is why.
    throw std::runtime_error(fmt::format("the emulator {}: {}", sandbox::describe(emulator, {}), emulator.out));
  }
  const bool memory = emulator.ending == sandbox::ChildEnding::memory_limit;
  protocol::Report report{.trace = {.tracks = {Track{}}}, .stopped = true};
  report.trace.findings.push_back({.kind = FindingKind::limit,
                                   .message = memory ? "checking the program needs more memory than cudalab may use "
                                                       "(this follows from the limit `device_memory_bytes`)"
                                                     : "checking the program takes more time than cudalab may use "
                                                       "(this follows from the limit `warp_instructions`)",
                                   .help = "try a smaller input"});
  return report;
}

RunOutcome outcome_of(protocol::Report report, sandbox::ChildResult student, const RunRequest& request) {
  RunOutcome outcome{.out = std::move(student.out),
                     .err = std::move(student.err),
                     .output_cut_short = student.output_cut_short,
                     .trace = std::move(report.trace)};
  if (report.stopped) return outcome;
  std::optional<Finding> finding = finding_for(student, request.limits);
  if (!finding && !report.exit_code && student.ending == sandbox::ChildEnding::killed) {
    finding = {.kind = FindingKind::host_crash, .message = "the program closed its connection to the device"};
  }
  if (finding) {
    outcome.trace.findings.push_back(std::move(*finding));
    outcome.trace.complete = false;
    return outcome;
  }
  outcome.ending = request.call && !report.returned ? Ending::exited : Ending::returned;
  outcome.exit_code = report.exit_code.value_or(student.code);
  return outcome;
}

}  // namespace

RunOutcome run_on_emulator(const compile::Build& build, const RunRequest& request) {
  const protocol::Setup setup = setup_for(build, request);
  RunDescriptors descriptors{.shared = shared_memory_file(), .setup = sandbox::memory_file(protocol::encode(setup))};
  if (request.call) descriptors.call = protocol::write_call_file(*request.call);
  ProcessResults ends = run_both(setup, request, descriptors);
  RunOutcome outcome = outcome_of(report_of(ends.emulator, request, descriptors), std::move(ends.student), request);
  if (request.call) {
    outcome.arrays.resize(request.call->size());
    if (outcome.ending == Ending::returned) {
      outcome.returned = protocol::read_result(descriptors.call.get());
      outcome.arrays = protocol::read_arrays(descriptors.call.get(), *request.call);
    }
  }
  return outcome;
}

}  // namespace cudalab::backends
