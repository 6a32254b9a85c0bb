#include "framework/emulator/server/emulator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "framework/detectors/operations/trace_checks.hpp"
#include "framework/emulator/process/host_code.hpp"

namespace cudalab::emulator {
namespace {

using protocol::Code;
using protocol::require;

constexpr std::size_t kLongestName = 200, kLongestMessage = 2000;
constexpr std::uint64_t kCommandOverhead = 1 << 20;

/// The function as the program spelled it, without the suffixes that CUDA's headers add.
std::string call_name(const protocol::ApiCall& command) {
  const auto* const end = std::find_if(command.name.begin(), command.name.end(),
                                       [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0; });
  return {command.name.begin(), end};
}

std::string short_text(protocol::Bytes bytes, std::size_t most) {
  return std::string(protocol::as_text(bytes).substr(0, most));
}

void count_times_from(Trace& trace, double begin_us) {
  for (Operation& operation : trace.operations) {
    for (double* time : {&operation.issued_us, &operation.start_us, &operation.end_us}) {
      *time = std::max(0.0, *time - begin_us);
    }
  }
}

}  // namespace

Emulator::Emulator(Configuration configuration)
    : lab_(configuration.setup.lab),
      drop_kernel_printf_(configuration.setup.drop_kernel_printf),
      largest_command_(kCommandOverhead + std::max(configuration.setup.limits.device_memory_bytes,
                                                   configuration.setup.limits.host_memory_bytes)),
      device_(std::move(configuration)) {}

template <class Action>
void Emulator::guarded(Action action) {
  try {
    action();
  } catch (const RunStopped&) {
    report_.stopped = true;
  } catch (const protocol::BadCommand& bad) {
    reject(bad.what());
  }
}

void Emulator::reject(std::string_view why) {
  device_.journal.report({.kind = FindingKind::host_crash,
                          .message = fmt::format("the program damaged its connection to the device: {}", why),
                          .help = "look for host code that writes outside its arrays, or to a file that is not open"});
  report_.stopped = true;
}

void Emulator::handle(const protocol::CommandHeader& header, protocol::Bytes body) {
  silence_ = {};
  guarded([&] {
    dispatch(header, protocol::Reader(body));
    if (!over()) advance();
  });
}

void Emulator::wake() {
  const std::chrono::milliseconds waited = patience().value_or(std::chrono::milliseconds());
  silence_ += waited;
  job_time_ += waited;
  guarded([&] {
    device_.scheduler.retry_parked(false);
    advance();
  });
}

Call& Emulator::open_call(HostThread& thread, const Origin& origin) {
  const auto [entry, is_new] = calls_.try_emplace(thread.id, device_, thread, origin);
  require(is_new, "a thread asked again before it had its answer");
  return entry->second;
}

void Emulator::dispatch(const protocol::CommandHeader& header, protocol::Reader body) {
  HostThread& thread = device_.hosts.at(header.thread);
  switch (header.code) {
    case Code::define_call_site:
      body.take<protocol::DefineCallSite>();
      return device_.sites.define(header.site, body.take_all<std::uint64_t>());
    case Code::api_call: {
      const auto command = body.take<protocol::ApiCall>();
      Origin origin = device_.sites.origin(header.site);
      origin.call = call_name(command);
      open_call(thread, origin).begin(command.request, body.rest());
      device_.scheduler.run();
      return device_.scheduler.retry_parked(false);
    }
    case Code::poll:
      open_call(thread, {});
      return device_.scheduler.retry_parked(false);
    case Code::job_done:
      body.take<protocol::JobDone>();
      device_.scheduler.finish_job(body.rest());
      return device_.scheduler.retry_parked(false);
    case Code::provide:
      return provide(open_call(thread, {}), body);
    case Code::begin_call:
      return begin_call(thread);
    case Code::end_call:
      return end_call(open_call(thread, {}));
    case Code::fetch:
      return fetch(open_call(thread, {}), body.take<protocol::Fetch>().address);
    case Code::stop:
      stop(device_.sites.origin(header.site).at, body);
    case Code::exit: {
      const auto command = body.take<protocol::Exit>();
      report_.exit_code = command.code;
      clean_exit_ = command.code == 0 || command.from_main != 0;
      return device_.scheduler.retry_parked(true);
    }
    default:
      return describe_host(header, thread, body);
  }
}

void Emulator::describe_host(const protocol::CommandHeader& header, HostThread& thread, protocol::Reader body) {
  // Between callbacks the runtime's thread stands on no track, and runs nothing of the program's.
  const bool on_a_track = !thread.runs_callbacks() || device_.scheduler.running_callback() != nullptr;
  const auto origin = [&] { return device_.sites.origin(header.site); };
  switch (header.code) {
    case Code::host_accesses:
      body.take<protocol::HostAccesses>();
      if (on_a_track) record_host_accesses(device_, thread, body.take_all<protocol::AccessRun>());
      return;
    case Code::elapse:
      thread.now_us += static_cast<double>(body.take<protocol::Elapse>().nanoseconds) / 1000;
      return;
    case Code::read_clock: {
      Call& call = open_call(thread, {});
      if (body.take<protocol::ReadClock>().recorded != 0) device_.hosts.read_clock(thread, origin());
      constexpr double kLatestNanoseconds = 1e18;
      call.value = static_cast<std::uint64_t>(std::min(thread.now_us * 1000, kLatestNanoseconds));
      return;
    }
    case Code::thread_sync: {
      const auto command = body.take<protocol::ThreadSync>();
      if (!on_a_track) return;
      if (command.side == protocol::ThreadSync::release) return device_.hosts.release(thread, command.object);
      const Reason reason =
          command.side == protocol::ThreadSync::acquire ? Reason::thread_sync : Reason::unrelated_lock;
      return device_.hosts.acquire(thread, command.object, reason, origin());
    }
    case Code::thread_state: {
      const auto command = body.take<protocol::ThreadState>();
      HostThread& subject = device_.hosts.at(command.thread);
      subject.state = command.state;
      subject.blocked_at = header.site;
      return;
    }
    case Code::marker: {
      body.take<protocol::Marker>();
      Origin marked = origin();
      marked.call = short_text(body.rest(), kLongestName);
      if (on_a_track) device_.hosts.mark(thread, marked);
      return;
    }
    default:
      throw protocol::BadCommand("a command has no meaning");
  }
}

void Emulator::provide(Call& call, protocol::Reader body) {
  const auto command = body.take<protocol::Provide>();
  require(lab_ && !call_begun_, "an argument is provided out of turn");
  require(command.kind <= static_cast<std::uint32_t>(MemoryKind::managed), "an argument is of no kind of memory");
  const auto kind = static_cast<MemoryKind>(command.kind);
  const std::string name = short_text(body.take_bytes(command.name_size), kLongestName);
  const protocol::Bytes contents = body.take_bytes(kind == MemoryKind::device ? command.size : 0);
  try {
    memory::Allocation& argument =
        device_.buffers.allocate({.kind = kind, .size = command.size, .name = name, .provided = true});
    std::copy(contents.begin(), contents.end(), argument.data);
    if (command.written != 0) argument.mark_written({0, command.size});
    call.value = argument.buffer.address;
  } catch (const CallFailure& failure) {
    device_.journal.stop({.kind = FindingKind::limit,
                          .message = fmt::format("`{}` cannot be allocated: {}", name, failure.finding.message)});
  }
}

void Emulator::begin_call(const HostThread& thread) {
  require(lab_ && !std::exchange(call_begun_, true), "the call begins out of turn");
  begin_us_ = thread.now_us;
  device_.transfers.keep_values(true);
}

void Emulator::end_call(Call& call) {
  std::optional<OpId>& returned = device_.journal.trace().returned;
  require(call_begun_ && !returned && call.thread.id == protocol::kMainThread, "the call ends out of turn");
  device_.hosts.mark(call.thread, {.call = "return"});
  returned = call.thread.last;
  call.drain([this](Call& drained) {
    device_.transfers.keep_values(false);
    end_us_ = std::max(drained.thread.now_us, device_.scheduler.latest_end_us());
    report_.returned = true;
  });
}

void Emulator::fetch(Call& call, std::uint64_t address) {
  require(report_.returned, "a result is fetched out of turn");
  const memory::Allocation* argument = device_.buffers.live(address);
  if (argument && argument->buffer.provided) call.answer_bytes({argument->data, argument->buffer.size});
}

void Emulator::stop(const SourceLine& at, protocol::Reader body) {
  const auto command = body.take<protocol::Stop>();
  const std::string text = short_text(body.rest(), kLongestMessage);
  const auto is = [&](FindingKind kind) { return command.kind == static_cast<std::uint64_t>(kind); };
  if (is(FindingKind::unsupported)) device_.journal.stop_unsupported(text, at);
  require(command.kind < static_cast<std::uint64_t>(FindingKind::leak), "the run stops for no reason");
  const std::size_t line_end = std::min(text.find('\n'), text.size());
  Finding finding{.kind = static_cast<FindingKind>(command.kind),
                  .message = text.substr(0, line_end),
                  .locations = located(at, "the program stopped here"),
                  .help = text.substr(std::min(line_end + 1, text.size()))};
  if (is(FindingKind::timeout)) device_.scheduler.abandon_parked(true);
  device_.journal.stop(explained_crash(device_.buffers, std::move(finding), command.address));
}

void Emulator::advance() {
  device_.scheduler.run();
  answer_calls();
  resolve_deadlock();
}

std::string Emulator::take_printed() {
  std::string printed = device_.scheduler.take_printed();
  return drop_kernel_printf_ ? "" : printed;
}

void Emulator::answer_calls() {
  if (auto job = device_.scheduler.take_job()) {
    job_time_ = {};
    answers_.push_back({{.thread = protocol::kCallbackThread, .is_job = 1}, take_printed(), *job});
  }
  for (auto entry = calls_.begin(); entry != calls_.end();) {
    Call& call = entry->second;
    if (!call.can_finish() || (!call.origin.call.empty() && !call.thread.runs_callbacks() && callback_holds_calls())) {
      ++entry;
      continue;
    }
    call.finish();
    const protocol::Reply reply{.thread = call.thread.id,
                                .status = call.status,
                                .parked = device_.scheduler.parked_kernels() > 0 ? 1U : 0U,
                                .value = call.value};
    answers_.push_back({reply, call.delivers_output ? take_printed() : "", std::move(call.answer)});
    entry = calls_.erase(entry);
  }
}

protocol::Report Emulator::finish() {
  guarded([&] { device_.scheduler.abandon_parked(!report_.stopped); });
  Trace& trace = device_.journal.trace();
  trace.buffers = device_.buffers.space().buffers();
  device_.graph_memory.finish(trace);
  trace.duration_us =
      end_us_.value_or(std::max(device_.hosts.latest_us(), device_.scheduler.latest_end_us())) - begin_us_;
  trace.complete =
      (lab_ ? report_.returned : clean_exit_) && !report_.stopped && device_.scheduler.fault() == cudaSuccess;
  count_times_from(trace, begin_us_);
  detectors::check_trace(trace);
  report_.trace = std::move(trace);
  return std::move(report_);
}

}  // namespace cudalab::emulator
