#include "framework/emulator/gpu/scheduler.hpp"

#include <algorithm>

#include "framework/emulator/calls/failure.hpp"
#include "framework/protocol/reader.hpp"
#include "framework/protocol/regions.hpp"

namespace cudalab::emulator {
namespace {

cudaError_t error_of(ptx::Progress progress) {
  switch (progress) {
    case ptx::Progress::illegal_address:
      return cudaErrorIllegalAddress;
    case ptx::Progress::misaligned_address:
      return cudaErrorMisalignedAddress;
    case ptx::Progress::assertion_failed:
      return cudaErrorAssert;
    case ptx::Progress::trapped:
      return cudaErrorLaunchFailure;
    default:
      return cudaSuccess;
  }
}

protocol::Job memory_job(protocol::Job::Kind kind, const protocol::Region& region, const protocol::Extent& extent) {
  return {.kind = kind,
          .argument = region.address,
          .width = extent.width,
          .height = extent.height,
          .depth = extent.depth,
          .pitch = region.pitch,
          .slice_pitch = region.slice_pitch};
}

/// Whether the work is done, wholly or in part, by the callback thread.
bool needs_callback_thread(const Work& work) {
  const auto* copy = std::get_if<CopyWork>(&work);
  if (!copy) return std::holds_alternative<protocol::Job>(work);
  const bool pageable = copy->kinds.from == MemoryKind::pageable || copy->kinds.to == MemoryKind::pageable;
  return pageable && !copy->staging && !is_empty(copy->request.extent);
}

}  // namespace

Scheduler::Scheduler(Journal& journal, Buffers& buffers, Transfers& transfers, Hosts& hosts, timing::Clock& clock,
                     ptx::Machine machine)
    : journal_(journal), buffers_(buffers), transfers_(transfers), hosts_(hosts), clock_(clock), machine_(machine) {}

TaskId Scheduler::add(Operation operation, std::vector<Prerequisite> after, Work work) {
  journal_.check_count(journal_.trace().operations.size() + unfinished_.size(), "operations", operation.at);
  const TaskId task = next_id();
  tasks_.emplace_back();
  std::size_t unmet = 0;
  for (const Prerequisite& prerequisite : after) {
    if (done(prerequisite.task)) continue;
    unfinished_.at(prerequisite.task).successors.push_back(task);
    ++unmet;
  }
  unfinished_.emplace(task, Unfinished{std::move(operation), std::move(after), std::move(work), unmet});
  if (unmet == 0) ready_.insert(task);
  return task;
}

void Scheduler::run() {
  while (!ready_.empty()) start(ready_.extract(ready_.begin()).value());
}

void Scheduler::start(TaskId task) {
  Work& work = unfinished_.at(task).work;
  if (job_ && needs_callback_thread(work)) {
    awaiting_callback_thread_.push_back(task);
    return;
  }
  const OpId id = enter(task);
  if (!perform(task, work)) return;
  place_in_time(id);
  finish(task);
}

OpId Scheduler::enter(TaskId task) {
  Unfinished& entry = unfinished_.at(task);
  for (const Prerequisite& prerequisite : entry.after) {
    entry.operation.after.push_back({operation_of(prerequisite.task), prerequisite.reason});
  }
  return tasks_[task].operation = journal_.add(std::move(entry.operation));
}

/// Returns whether the work has finished.
bool Scheduler::perform(TaskId task, Work& work) {
  const OpId id = operation_of(task);
  if (const auto* job = std::get_if<protocol::Job>(&work)) return start_callback(task, *job);
  if (const auto* allocation = std::get_if<AllocateWork>(&work)) {
    buffers_.space().at(allocation->buffer).buffer.allocated_by = id;
  } else if (const auto* release = std::get_if<ReleaseWork>(&work)) {
    memory::Allocation& freed = buffers_.space().at(release->buffer);
    if (!freed.buffer.released) buffers_.release(freed, journal_.operation(id).at);
  }
  if (fault_ != cudaSuccess) return true;
  if (auto* launch = std::get_if<ptx::Launch>(&work)) return start_kernel(task, std::move(*launch));
  if (auto* copy = std::get_if<CopyWork>(&work)) return start_copy(task, *copy);
  if (const auto* fill = std::get_if<protocol::Fill>(&work)) transfers_.run(*fill, id);
  return true;
}

bool Scheduler::start_kernel(TaskId task, ptx::Launch launch) {
  auto checked = std::make_unique<detectors::CheckedLaunch>(
      std::move(launch), journal_.operation(operation_of(task)).at, machine_, shadows_);
  if (run_kernel(task, *checked)) return true;
  parked_.emplace(task, std::move(checked));
  buffers_.keep_storage(true);
  return false;
}

bool Scheduler::run_kernel(TaskId task, detectors::CheckedLaunch& launch) {
  const ptx::Progress progress = launch.run();
  printed_ += launch.take_printed();
  if (progress == ptx::Progress::blocked) return false;
  const auto leaving = parked_.extract(task);
  record_kernel(task, launch.finish());
  if (progress == ptx::Progress::abandoned) {
    place_in_time(operation_of(task));
    throw RunStopped();
  }
  transfers_.keep_kernel_values(journal_.operation(operation_of(task)));
  if (fault_ == cudaSuccess) fault_ = error_of(progress);
  return true;
}

void Scheduler::record_kernel(TaskId task, detectors::LaunchReport report) {
  Operation& operation = journal_.operation(operation_of(task));
  operation.kernel = std::move(report.kernel);
  operation.accesses = std::move(report.accesses);
  for (Finding& finding : report.findings) {
    finding.operations = {operation_of(task)};
    journal_.report(std::move(finding));
  }
}

void Scheduler::retry_parked(bool alone) {
  if (fault_ != cudaSuccess) abandon_parked(false);
  machine_.alone = alone;
  for (auto next = parked_.begin(); next != parked_.end();) {
    const auto current = next++;
    const TaskId task = current->first;
    if (!run_kernel(task, *current->second)) continue;
    place_in_time(operation_of(task));
    Operation& kernel = journal_.operation(operation_of(task));
    kernel.end_us = std::max({kernel.end_us, latest_end_us_, hosts_.latest_us()});
    finish(task);
    machine_.alone = false;
  }
  machine_.alone = false;
  if (parked_.empty()) buffers_.keep_storage(false);
  run();
}

void Scheduler::abandon_parked(bool at_fault) {
  for (const auto& [task, launch] : std::exchange(parked_, {})) {
    detectors::LaunchReport report = launch->finish();
    if (!at_fault) std::erase_if(report.findings, [](const Finding& f) { return f.kind == FindingKind::timeout; });
    record_kernel(task, std::move(report));
    place_in_time(operation_of(task));
    finish(task);
  }
}

bool Scheduler::start_callback(TaskId task, protocol::Job job) {
  if (fault_ != cudaSuccess && job.kind == protocol::Job::host_function) return true;
  job.status = fault_;
  place_in_time(operation_of(task));
  hosts_.begin_callback(operation_of(task));
  post_job(task, job);
  return false;
}

bool Scheduler::start_copy(TaskId task, CopyWork& copy) {
  if (!needs_callback_thread(copy)) return run_copy(task, copy, false);
  copy.staging = std::make_shared<std::vector<std::byte>>();
  if (copy.kinds.from != MemoryKind::pageable) return run_copy(task, copy, true);
  post_job(task, memory_job(protocol::Job::read_memory, copy.request.from, copy.request.extent));
  return false;
}

bool Scheduler::run_copy(TaskId task, CopyWork& copy, bool by_job) {
  transfers_.run(copy, operation_of(task));
  if (!by_job || copy.kinds.to != MemoryKind::pageable || copy.staging->empty()) return true;
  post_job(task, memory_job(protocol::Job::write_memory, copy.request.to, copy.request.extent), *copy.staging);
  return false;
}

void Scheduler::post_job(TaskId task, const protocol::Job& job, protocol::Bytes data) {
  job_ = {task, job.kind};
  hosts_.at(protocol::kCallbackThread).state = protocol::ThreadState::running;
  const protocol::Bytes head = protocol::bytes_of(job);
  unsent_job_.emplace(head.begin(), head.end());
  unsent_job_->insert(unsent_job_->end(), data.begin(), data.end());
}

const Operation* Scheduler::running_callback() {
  const bool running = job_ && job_->kind <= protocol::Job::stream_callback;
  return running ? &journal_.operation(operation_of(job_->task)) : nullptr;
}

void Scheduler::finish_job(protocol::Bytes result) {
  protocol::require(job_.has_value(), "a job that was never given is done");
  const bool was_callback = running_callback() != nullptr;
  const RunningJob job = *std::exchange(job_, std::nullopt);
  if (job.kind == protocol::Job::read_memory) {
    auto& copy = std::get<CopyWork>(unfinished_.at(job.task).work);
    protocol::require(result.size() == packed_size(copy.request.extent), "a copy has the wrong bytes");
    copy.staging->assign(result.begin(), result.end());
    if (!run_copy(job.task, copy, true)) return;
  }
  if (was_callback) {
    tasks_[job.task].operation = hosts_.end_callback();
  } else {
    place_in_time(operation_of(job.task));
  }
  finish(job.task);
  // One at a time, since all but the first would only be queued again.
  while (!job_ && !awaiting_callback_thread_.empty()) {
    const TaskId next = awaiting_callback_thread_.front();
    awaiting_callback_thread_.pop_front();
    ready_.insert(next);
    run();
  }
}

void Scheduler::place_in_time(OpId id) {
  Operation& operation = journal_.operation(id);
  const Operation* previous = nullptr;
  for (const Dependency& dependency : operation.after) {
    const Operation& earlier = journal_.operation(dependency.on);
    if (!previous || earlier.end_us >= previous->end_us) previous = &earlier;
  }
  clock_.schedule(operation, std::max(operation.issued_us, previous ? previous->end_us : 0), previous);
}

void Scheduler::finish(TaskId task) {
  tasks_[task].done = true;
  latest_end_us_ = std::max(latest_end_us_, journal_.operation(operation_of(task)).end_us);
  const auto finished = unfinished_.extract(task);
  for (const TaskId successor : finished.mapped().successors) {
    if (--unfinished_.at(successor).unmet == 0) ready_.insert(successor);
  }
}

}  // namespace cudalab::emulator
