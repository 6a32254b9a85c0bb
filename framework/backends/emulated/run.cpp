#include "framework/backends/emulated/run.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <stdexcept>
#include <utility>

#include "framework/backends/emulated/live_link.hpp"
#include "framework/backends/ending.hpp"
#include "framework/backends/run_folder.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/protocol/frame.hpp"
#include "framework/protocol/plugin/call_file.hpp"
#include "framework/protocol/plugin/gdb.hpp"
#include "framework/protocol/plugin/loader.hpp"
#include "framework/protocol/session.hpp"
#include "framework/sandbox/child.hpp"
#include "framework/support/available_memory.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/parallel.hpp"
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
  LiveLink live;
};

/// The file of pinned memory is as large as the address space, although nearly all of it is a hole.
void allow_large_files() {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (limit.rlim_max < protocol::kSharedFileBytes) {
    throw Error(
        "the emulator cannot start, because this shell limits the size of files (`ulimit -f`), and Linux counts the "
        "emulator's memory as a file. Use a shell without that limit, or ask your administrator to make it a soft "
        "limit (`ulimit -S -f`)");
  }
  limit.rlim_cur = limit.rlim_max;
  sandbox::checked(setrlimit(RLIMIT_FSIZE, &limit), "raise the limit on the size of files");
}

Descriptor shared_memory_file() {
  allow_large_files();
  Descriptor file(static_cast<int>(
      sandbox::checked(memfd_create("cudalab-pinned", MFD_CLOEXEC | MFD_ALLOW_SEALING), "make a memory file")));
  sandbox::checked(ftruncate(file.get(), protocol::kSharedFileBytes), "size the file of pinned memory");
  sandbox::checked(fcntl(file.get(), F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL), "seal a memory file");
  return file;
}

/// If the file was deleted after the compile, buffers just get no names.
std::string text_of(const fs::path& file) {
  try {
    return read_file(file);
  } catch (const Error&) {
    return {};
  }
}

bool reuse_is_allowed() {
  const std::string_view value = environment_setting("CUDALAB_REUSE");
  if (value.empty() || value == "1") return true;
  if (value == "0") return false;
  throw Error(fmt::format("CUDALAB_REUSE is `{}`, but it must be 0 (execute every launch) or 1", value));
}

protocol::Setup setup_for(const compile::Build& build, const RunRequest& request) {
  protocol::Setup setup{
      .plugin = fs::absolute(build.plugin),
      .libraries = {build.libraries.begin(), build.libraries.end()},
      .module_keys = build.module_keys,
      .own_files = build.own_files,
      .profile = fs::absolute(request.profile.empty() ? timing::default_profile_file() : request.profile),
      .gpus = request.gpus,
      .cuda_version = compile::toolkit().runtime_version,
      .limits = request.limits,
      .lab = request.call.has_value(),
      .resources = build.resources,
      .cores = cores_for_one_job(),
      .reuse = reuse_is_allowed(),
      .thread_order = request.thread_order,
      .spoiling = request.spoiling,
      .drop_kernel_printf = request.drop_kernel_printf,
      .debugged = request.debugger.has_value(),
      .inquiry = request.inquiry};
  if (request.call) {
    for (const protocol::Argument& argument : *request.call) setup.graded_bytes[argument.name] = argument.graded;
  }
  for (const fs::path& ptx : build.ptx) setup.ptx.push_back(fs::absolute(ptx));
  for (const protocol::OwnFile& file : build.own_files)
    setup.own_texts.push_back(text_of(build.folder / file.shown_as));
  return setup;
}

sandbox::ChildSetting emulator_setting(const protocol::Setup& setup, const RunRequest& request,
                                       const RunDescriptors& descriptors) {
  // The emulator enforces the program's limits itself. These only stop an emulator that bad input has sent out of
  // control.
  constexpr double kSlowestInstructionsPerSecond = 2e6;
  const Limits& limits = request.limits;
  std::uint64_t memory_bytes = 6 * limits.device_memory_bytes + 2 * limits.host_memory_bytes;
  if (request.attached) memory_bytes = std::min(memory_bytes, available_memory_bytes());
  sandbox::ChildSetting setting{
      .command = {helper_program("cudalab-emulator")},
      .streams = sandbox::Streams::merged,
      .descriptors = {{descriptors.sockets.first.get(), protocol::kSocketDescriptor},
                      {descriptors.shared.get(), protocol::kSharedDescriptor},
                      {descriptors.setup.get(), protocol::kSetupDescriptor},
                      {descriptors.report.get(), protocol::kReportDescriptor},
                      descriptors.live.descriptor()},
      .limits = {.processor_seconds = 10.0 * static_cast<double>(limits.run_seconds) +
                                      static_cast<double>(limits.warp_instructions) / kSlowestInstructionsPerSecond,
                 .memory_bytes = memory_bytes},
      .containment = request.containment,
      .readable = {setup.plugin, setup.profile}};
  setting.readable.insert(setting.readable.end(), setup.ptx.begin(), setup.ptx.end());
  setting.readable.insert(setting.readable.end(), setup.libraries.begin(), setup.libraries.end());
  if (request.debugger) setting.descriptors.push_back({request.debugger->launches, protocol::kDebuggerDescriptor});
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
      .command = {compile::program_for_toolkit(protocol::kLoaderProgram), setup.plugin,
                  fmt::to_string(fmt::join(setup.libraries, "\n")), std::to_string(request.limits.run_seconds),
                  std::to_string(request.limits.threads), std::to_string(setup.cuda_version),
                  std::string(request.attached ? protocol::kRealCalendar : protocol::kFixedCalendar),
                  std::string(request.call ? protocol::kLabMode : protocol::kProgramMode), request.program_name},
      .streams = request.attached ? sandbox::Streams::attached : sandbox::Streams::captured,
      .input = request.input,
      .descriptors = {{descriptors.sockets.second.get(), protocol::kLoaderSocket},
                      {descriptors.shared.get(), protocol::kLoaderSharedFile}},
      .limits = student_limits(request),
      .containment = request.containment,
      .readable = {setup.plugin}};
  setting.readable.insert(setting.readable.end(), setup.libraries.begin(), setup.libraries.end());
  setting.command.insert(setting.command.end(), request.program_arguments.begin(), request.program_arguments.end());
  setting.command.insert(setting.command.begin(), request.launcher.begin(), request.launcher.end());
  if (request.call) setting.descriptors.push_back({descriptors.call.get(), protocol::kLoaderCallFile});
  if (protocol::is_gdb_wanted() && request.containment == sandbox::Containment::none) {
    setting.limits.asleep_seconds = 0;
    setting.descriptors.push_back({STDERR_FILENO, STDERR_FILENO});  // For the message that says how to attach.
  }
  if (request.debugger) {
    // The terminal and its Ctrl-C belong to the debugger, whose user may keep the program waiting for any time.
    setting.streams = sandbox::Streams::captured;
    setting.limits.asleep_seconds = 0;
    setting.limits.output_bytes = 0;
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
      setting.descriptors.push_back({request.debugger->output, stream});
  }
  return setting;
}

protocol::Report report_of(const sandbox::ChildResult& emulator, const RunRequest& request,
                           const RunDescriptors& descriptors) {
  using sandbox::ChildEnding;
  if (emulator.succeeded()) return protocol::decode_report(sandbox::read_from_start(descriptors.report.get()));
  // Linux sends SIGKILL to the largest process when the machine or the container has no memory left.
  const bool machine_is_full = emulator.ending == ChildEnding::signalled && emulator.code == SIGKILL;
  if (machine_is_full && !request.attached)
    throw Error("the emulator was killed, probably because this computer ran out of memory");
  if (!machine_is_full && (emulator.ending == ChildEnding::exited || emulator.ending == ChildEnding::signalled)) {
    if (!request.profile.empty()) timing::load_profile(request.profile);  // Throws the user's Error, if that is why.
    throw std::runtime_error(fmt::format("the emulator {}: {}", sandbox::describe(emulator, {}), emulator.out));
  }
  const char* message = "checking the program needs more memory than this computer has free";
  if (emulator.ending == ChildEnding::processor_limit) {
    message =
        "checking the program takes more time than cudalab may use (this follows from the limit `warp_instructions`)";
  } else if (!request.attached) {
    message =
        "checking the program needs more memory than cudalab may use (this follows from the limit "
        "`device_memory_bytes`)";
  }
  protocol::Report report{.trace = {.tracks = {Track{}}, .findings = descriptors.live.findings()}, .stopped = true};
  report.trace.findings.push_back({.kind = FindingKind::limit,
                                   .message = message,
                                   .help = "try a smaller input, and check that the program's loops end"});
  return report;
}

struct ProcessResults {
  protocol::Report report;
  sandbox::ChildResult student;
  std::optional<std::string> output_file;
};

ProcessResults run_both(const protocol::Setup& setup, const RunRequest& request, RunDescriptors& descriptors) {
  std::optional<RunFolder> scratch;
  if (!request.attached) scratch.emplace(request);
  sandbox::Child emulator(emulator_setting(setup, request, descriptors));
  sandbox::ChildSetting setting = student_setting(setup, request, descriptors);
  setting.folder = scratch ? scratch->path() : fs::current_path();
  setting.writable = {setting.folder};
  setting.waits_for = &emulator;
  sandbox::Child student(setting);
  descriptors.sockets = {};

  ProcessResults ends{.report = report_of(descriptors.live.follow(emulator, student), request, descriptors)};
  // The program ends by itself when it finds the socket closed. One that makes no more CUDA calls must be killed. But
  // one that is exiting gets all the time that it needs to write its output, however busy the machine is.
  if (!ends.report.exit_code && !student.ends_within(std::chrono::seconds(2))) student.kill();
  ends.student = student.wait();
  if (scratch) ends.output_file = scratch->output_file();
  return ends;
}

RunOutcome outcome_of(protocol::Report report, sandbox::ChildResult student, const RunRequest& request) {
  RunOutcome outcome{.out = std::move(student.out),
                     .err = std::move(student.err),
                     .output_cut_short = student.output_cut_short,
                     .trace = std::move(report.trace),
                     .explanation = std::move(report.explanation)};
  if (report.stopped) return outcome;
  if (!report.exit_code && request.watcher && request.watcher->interrupt() != RunWatcher::Interrupt::none) {
    outcome.trace.findings.push_back({.kind = FindingKind::interrupted, .message = "you stopped the program"});
    return outcome;
  }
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
  RunDescriptors descriptors{.shared = shared_memory_file(),
                             .setup = sandbox::memory_file(protocol::encode(setup)),
                             .live = LiveLink(request.watcher)};
  if (request.call) descriptors.call = protocol::write_call_file(*request.call);
  ProcessResults ends = run_both(setup, request, descriptors);
  RunOutcome outcome = outcome_of(std::move(ends.report), std::move(ends.student), request);
  outcome.output_file = std::move(ends.output_file);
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
