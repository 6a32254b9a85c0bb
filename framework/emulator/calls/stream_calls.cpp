#include <fmt/format.h>

#include <algorithm>

#include "framework/emulator/calls/perform.hpp"

namespace cudalab::emulator {
namespace {

/// A polling loop sees the work finish in about this many turns, however long it takes.
constexpr double kPollingTurns = 64;

double end_of(Call& call, TaskId task) {
  return call.device.journal.operation(call.device.scheduler.operation_of(task)).end_us;
}

bool is_awaited(Call& call, TaskId task) {
  return call.device.scheduler.done(task) && call.device.journal.awaited(call.device.scheduler.operation_of(task));
}

void answer_not_ready(Call& call, double skipped_us) {
  call.status = cudaErrorNotReady;
  HostThread& thread = call.thread;
  Operation query = call.operation();
  query.kind = OpKind::not_ready;
  query.event = call.event;
  thread.now_us += skipped_us;
  if (thread.polling && call.device.journal.operation(*thread.polling).call == query.call) {
    thread.now_us += call.device.clock.issue_cost(query);
    call.device.journal.operation(*thread.polling).end_us = thread.now_us;
  } else {
    thread.polling = call.record(std::move(query));
  }
}

/// Whether a query finds the tasks finished; if not, it has answered. The first query of a task that nothing has
/// waited for says no whatever the clock says, so that the order of a run never hangs on the model.
bool query(Call& call, const std::vector<TaskId>& tasks) {
  const double now = call.thread.now_us;
  bool ready = true;
  double skipped_us = 0;
  for (const TaskId task : tasks) {
    if (is_awaited(call, task)) continue;
    const auto [first, is_first] = call.device.first_queried_us.try_emplace(task, now);
    const bool done = call.device.scheduler.done(task);
    ready = ready && !is_first && done && end_of(call, task) <= now;
    if (done && !is_first) {
      const double end = end_of(call, task);
      skipped_us = std::max(skipped_us, std::min(end - now, (end - first->second) / kPollingTurns));
    }
  }
  if (!ready) answer_not_ready(call, skipped_us);
  return ready;
}

TaskId timed_record(Call& call, Handle handle, std::string_view role) {
  const Event& event = call.device.events.at(handle);
  call.device.captures.forbid_wait(event);
  if (!event.timed) {
    fail(cudaErrorInvalidResourceHandle, fmt::format("the {} event was created with cudaEventDisableTiming", role),
         "create events that you time without that flag");
  }
  if (!event.record) {
    fail(cudaErrorInvalidResourceHandle, fmt::format("the {} event was never recorded", role),
         "call cudaEventRecord on both events, and wait for the second");
  }
  return *event.record;
}

}  // namespace

void perform(Call& call, const protocol::CreateStream& request) {
  if (request.flags > cudaStreamNonBlocking) {
    fail(cudaErrorInvalidValue, fmt::format("{:#x} is no flag of a stream", request.flags));
  }
  call.value = call.device.streams.create(call.origin, request.flags != cudaStreamNonBlocking,
                                          std::clamp(request.priority, protocol::kGreatestPriority, 0));
}

void perform(Call& call, const protocol::DescribeStream& request) {
  Stream& stream = call.device.streams.at(request.stream, call.thread.id);
  call.answer_with(
      protocol::StreamDescription{call.device.streams.track_of(stream), !stream.blocking, stream.priority});
}

void perform(Call& call, const protocol::CreateEvent& request) {
  const bool timed = (request.flags & cudaEventDisableTiming) == 0;
  constexpr std::uint32_t kAllFlags = cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
  if (request.flags > kAllFlags || (timed && (request.flags & cudaEventInterprocess) != 0)) {
    fail(cudaErrorInvalidValue, fmt::format("{:#x} is no set of flags for an event", request.flags));
  }
  call.value = call.device.events.create(call.origin, {.timed = timed});
}

void perform(Call& call, const protocol::WaitForDevice& /*request*/) {
  call.device.captures.forbid_device_wait();
  call.wait_for_device(WaitKind::device);
}

void perform(Call& call, const protocol::WaitForStream& request) {
  Streams& streams = call.device.streams;
  const Stream& stream = streams.at(request.stream, call.thread.id);
  call.device.captures.forbid_wait(stream);
  call.device.captures.forbid_unsafe(call.thread);
  std::vector<TaskId> tasks = streams.tails(&stream, call.thread.id);
  if (request.query != 0 && !query(call, tasks)) return;
  streams.note_wait(&stream, call.thread.id, call.device.scheduler.next_id());
  call.wait(request.query != 0 ? WaitKind::query : WaitKind::stream, std::move(tasks));
}

void perform(Call& call, const protocol::WaitForEvent& request) {
  const Event& event = call.device.events.at(request.event);
  call.device.captures.forbid_wait(event);
  call.device.captures.forbid_unsafe(call.thread);
  call.event = resource_of(request.event);
  std::vector<TaskId> tasks;
  if (event.record) tasks.push_back(*event.record);
  if (request.query != 0 && !query(call, tasks)) return;
  call.wait(request.query != 0 ? WaitKind::query : WaitKind::event, std::move(tasks));
}

void perform(Call& call, const protocol::MeasureTime& request) {
  const TaskId start = timed_record(call, request.start, "start");
  const TaskId stop = timed_record(call, request.stop, "stop");
  call.event = resource_of(request.stop);
  // Programs commonly wait for the stop alone, even with the start on another stream.
  const bool start_passed = call.device.scheduler.done(start) && end_of(call, start) <= call.thread.now_us;
  const std::vector<TaskId> needed = start_passed ? std::vector{stop} : std::vector{start, stop};
  if (!query(call, needed)) return;
  const auto measure = [start, stop](Call& ready) {
    const Scheduler& scheduler = ready.device.scheduler;
    Operation reading = ready.operation();
    reading.kind = OpKind::elapsed_time;
    reading.timer = {scheduler.operation_of(start), scheduler.operation_of(stop),
                     static_cast<float>((end_of(ready, stop) - end_of(ready, start)) / 1000)};
    ready.answer_with(reading.timer.milliseconds);
    ready.record(std::move(reading));
  };
  if (std::all_of(needed.begin(), needed.end(), [&](TaskId task) { return is_awaited(call, task); })) {
    measure(call);
  } else {
    call.wait(WaitKind::query, needed, measure);
  }
}

}  // namespace cudalab::emulator
