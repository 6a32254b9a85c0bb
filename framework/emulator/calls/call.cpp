#include "framework/emulator/calls/call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "framework/emulator/calls/perform.hpp"
#include "framework/protocol/error_names.hpp"

namespace cudalab::emulator {
namespace {

using Performer = void (*)(Call&);

template <std::size_t... Numbers>
constexpr std::array<Performer, sizeof...(Numbers)> make_performers(std::index_sequence<Numbers...> /*numbers*/) {
  return {[](Call& call) { perform(call, call.payload.take<std::tuple_element_t<Numbers, protocol::Requests>>()); }...};
}

constexpr auto kPerformers = make_performers(std::make_index_sequence<std::tuple_size_v<protocol::Requests>>());

template <class... Requests>
constexpr bool is_one_of(std::uint32_t request) {
  return ((request == protocol::number_of<Requests>()) || ...);
}

}  // namespace

Call::Call(Device& on, HostThread& by, Origin from)
    : device(on), thread(by), origin(std::move(from)), subject(origin.call == "launch" ? "the launch" : origin.call) {}

void Call::begin(std::uint32_t request, protocol::Bytes bytes) {
  using namespace protocol;
  require(request < kPerformers.size(), "a request has no meaning");
  if (device.sticky != cudaSuccess && !is_one_of<DescribeDevice, ResetDevice>(request)) {
    status = device.sticky;
    return;
  }
  request_bytes = bytes;
  payload = Reader(bytes);
  try {
    if (thread.runs_callbacks() && !is_one_of<DescribeDevice>(request)) {
      fail(cudaErrorNotPermitted, "a stream's callback may not call CUDA",
           "queue that work on the stream after the callback, or wake another thread to do it");
    }
    kPerformers.at(request)(*this);
  } catch (CallFailure& failure) {
    report(failure, is_one_of<Refuse, FindKernel, CountResidentBlocks, AllowDynamicShared>(request));
  }
}

void Call::report(CallFailure& failure, bool is_inquiry) {
  status = failure.status;
  const bool echo = status == cudaErrorStreamCaptureInvalidated || device.scheduler.fault() != cudaSuccess;
  const bool toolkit_copes = origin.in_toolkit && (is_inquiry || status == cudaErrorMemoryAllocation);
  if (echo || toolkit_copes) return;
  Finding& finding = failure.finding;
  finding.message = fmt::format("{} fails with {}: {}", subject, protocol::error_name(status), finding.message);
  if (origin.at.known()) finding.locations.insert(finding.locations.begin(), {origin.at, "fails here"});
  device.journal.report(std::move(finding));
}

Operation Call::operation() {
  if (!issued_) issued_ = device.journal.next_call();
  return device.hosts.issue(thread, origin, *issued_);
}

OpId Call::record(Operation operation) {
  thread.now_us += device.clock.issue_cost(operation);
  return device.hosts.record(thread, std::move(operation));
}

TaskId Call::issue(Operation operation, std::vector<Prerequisite> after, Work work) {
  describe_work(work, operation);
  operation.issued_us = thread.now_us += device.clock.issue_cost(operation);
  thread.polling.reset();
  thread.clock_reads = 0;
  if (const auto* wait = std::get_if<WaitWork>(&work)) {
    const Event* awaited = device.events.find(wait->event);
    if (awaited && awaited->record) after.push_back({*awaited->record, Reason::event});
  } else if (const auto* record = std::get_if<RecordWork>(&work)) {
    if (Event* recorded = device.events.find(record->event)) *recorded = {recorded->timed, device.scheduler.next_id()};
  }
  return device.scheduler.add(std::move(operation), std::move(after), std::move(work));
}

TaskId Call::enqueue(Stream& stream, Work work, bool asynchronous) {
  Operation issued = operation();
  issued.track = device.streams.track_of(stream);
  issued.asynchronous = asynchronous;
  const TaskId task = issue(std::move(issued), device.streams.prerequisites(stream), std::move(work));
  device.streams.append(stream, task);
  return task;
}

Stream& Call::stream(Handle handle) {
  Stream& found = device.streams.at(handle, thread.id);
  device.captures.forbid_implicit(found);
  return found;
}

void Call::wait(WaitKind kind, std::vector<TaskId> tasks, std::function<void(Call&)> then) {
  wait_ = kind;
  awaited_ = std::move(tasks);
  then_ = std::move(then);
}

void Call::wait_for_device(WaitKind kind, std::function<void(Call&)> then) {
  wait(kind, device.streams.tails(nullptr, thread.id), std::move(then));
  device.streams.note_wait(nullptr, thread.id, device.scheduler.next_id());
}

void Call::drain(std::function<void(Call&)> then) {
  draining_ = true;
  then_ = std::move(then);
}

bool Call::can_finish() {
  while (known_done_ < awaited_.size() && device.scheduler.done(awaited_[known_done_])) ++known_done_;
  return known_done_ == awaited_.size() && (!draining_ || device.scheduler.idle());
}

void Call::record_wait() {
  Operation waited = operation();
  waited.kind = OpKind::host_wait;
  waited.wait = *wait_;
  waited.event = event;
  thread.now_us += device.clock.issue_cost(waited);
  double end_us = 0;
  for (const TaskId task : awaited_) {
    waited.after.push_back({device.scheduler.operation_of(task), Reason::host_wait});
    end_us = std::max(end_us, device.journal.operation(waited.after.back().on).end_us);
  }
  if (end_us > thread.now_us) thread.now_us = end_us + device.clock.wake_cost();
  device.journal.mark_awaited(device.hosts.record(thread, std::move(waited)));
  thread.polling.reset();
  thread.clock_reads = 0;
}

void Call::finish() {
  delivers_output = wait_ || draining_;
  if (wait_) {
    record_wait();
    status = device.sticky = device.scheduler.fault();
  }
  try {
    if (then_ && (status == cudaSuccess || draining_)) then_(*this);
  } catch (CallFailure& failure) {
    report(failure, false);
  }
  thread.own_code_since_us = thread.now_us;
}

}  // namespace cudalab::emulator
