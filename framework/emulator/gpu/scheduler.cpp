#include "framework/emulator/gpu/scheduler.hpp"

#include <algorithm>

#include "framework/emulator/process/failure.hpp"
#include "framework/protocol/reader.hpp"
#include "framework/protocol/regions.hpp"

namespace cudalab::emulator {
namespace {

constexpr std::uint64_t kSmallShareOfBudget = 10;

bool is_timeout(const Finding& finding) { return finding.kind == FindingKind::timeout; }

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

TaskId Scheduler::add(Operation operation, std::vector<Prerequisite> after, Work work) {
  journal_.check_count(journal_.trace().operations.size() + unfinished_.size(), Counted::operations, operation.at);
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
  assign_times(id);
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
  loop_timer_.count_launch();
  auto checked = std::make_unique<detectors::CheckedLaunch>(
      std::move(launch), journal_.operation(operation_of(task)).at, machine_, shadows_);
  if (run_kernel(task, *checked)) return true;
  parked_.emplace(task, std::move(checked));
  buffers_.hold_storage();
  return false;
}

bool Scheduler::run_kernel(TaskId task, detectors::CheckedLaunch& launch) {
  const std::uint64_t instructions_before = machine_.instructions_left;
  const bool could_print = machine_.print_bytes_left > 0;
  transfers_.before_kernel();
  const ptx::Progress progress = loop_timer_.run_kernel([&] { return launch.run(); });
  printed_ += launch.take_printed();
  if (could_print && machine_.print_bytes_left == 0) {
    printed_ += detectors::printing_cut_note(kernel_print_bytes(journal_.limits()));
  }
  if (progress == ptx::Progress::blocked) return false;
  const auto leaving = parked_.extract(task);
  detectors::LaunchReport report = launch.finish();
  // A kernel that had only a small part of the budget left is not endless itself: the launches before it were too many.
  const bool too_many_launches = progress == ptx::Progress::abandoned && machine_.instructions_left == 0 &&
                                 instructions_before < journal_.limits().warp_instructions / kSmallShareOfBudget &&
                                 leaving.empty();
  if (too_many_launches) {
    std::erase_if(report.findings, is_timeout);
    report.findings.push_back(detectors::launches_out_of_instructions(
        loop_timer_.launches(), journal_.operation(operation_of(task)).at, journal_.limits()));
  }
  record_kernel(task, std::move(report));
  if (progress == ptx::Progress::abandoned) {
    assign_times(operation_of(task));
    throw RunStopped();
  }
  transfers_.after_kernel(journal_.operation(operation_of(task)));
  if (fault_ == cudaSuccess) fault_ = error_of(progress);
  return true;
}

void Scheduler::record_kernel(TaskId task, detectors::LaunchReport report) {
  Operation& operation = journal_.operation(operation_of(task));
  operation.kernel = std::move(report.kernel);
  operation.accesses = std::move(report.accesses);
  for (Finding& finding : report.findings) journal_.report(std::move(finding), operation_of(task));
}

void Scheduler::retry_parked(Others others) {
  if (fault_ != cudaSuccess) abandon_parked(Spinning::is_innocent);
  machine_.alone = others == Others::all_wait;
  for (auto next = parked_.begin(); next != parked_.end();) {
    const auto current = next++;
    const TaskId task = current->first;
    if (!run_kernel(task, *current->second)) continue;
    assign_times(operation_of(task));
    Operation& kernel = journal_.operation(operation_of(task));
    kernel.end_us = std::max({kernel.end_us, latest_end_us_, threads_.latest_us()});
    finish(task);
    machine_.alone = false;
  }
  machine_.alone = false;
  if (parked_.empty()) buffers_.drop_held_storage();
  run();
}

void Scheduler::abandon_parked(Spinning spinning) {
  for (const auto& [task, launch] : std::exchange(parked_, {})) {
    detectors::LaunchReport report = launch->finish();
    if (spinning == Spinning::is_innocent) std::erase_if(report.findings, is_timeout);
    record_kernel(task, std::move(report));
    assign_times(operation_of(task));
    finish(task);
  }
}

bool Scheduler::start_callback(TaskId task, protocol::Job job) {
  if (fault_ != cudaSuccess && job.kind == protocol::Job::host_function) return true;
  job.status = fault_;
  assign_times(operation_of(task));
  threads_.begin_callback(operation_of(task));
  post_job(task, job);
  return false;
}

bool Scheduler::start_copy(TaskId task, CopyWork& copy) {
  if (!needs_callback_thread(copy)) {
    transfers_.run(copy, operation_of(task));
    return true;
  }
  copy.staging = std::make_shared<std::vector<std::byte>>();
  if (copy.kinds.from != MemoryKind::pageable) return run_graph_copy(task, copy);
  post_job(task, memory_job(protocol::Job::read_memory, copy.request.from, copy.request.extent));
  return false;
}

bool Scheduler::run_graph_copy(TaskId task, CopyWork& copy) {
  transfers_.run(copy, operation_of(task));
  if (copy.kinds.to != MemoryKind::pageable || copy.staging->empty()) return true;
  post_job(task, memory_job(protocol::Job::write_memory, copy.request.to, copy.request.extent), *copy.staging);
  return false;
}

void Scheduler::post_job(TaskId task, const protocol::Job& job, protocol::Bytes data) {
  job_ = {task, job.kind};
  threads_.at(protocol::kCallbackThread).state = protocol::ThreadState::running;
  const protocol::Bytes head = protocol::bytes_of(job);
  unsent_job_.emplace(head.begin(), head.end());
  unsent_job_->insert(unsent_job_->end(), data.begin(), data.end());
}

const Operation* Scheduler::running_callback() { return job_ && is_callback(job_->kind) ? running_job() : nullptr; }

const Operation* Scheduler::running_job() { return job_ ? &journal_.operation(operation_of(job_->task)) : nullptr; }

void Scheduler::finish_job(protocol::Bytes result) {
  protocol::require(job_.has_value(), "a job that was never given is done");
  const bool was_callback = running_callback() != nullptr;
  const RunningJob job = *std::exchange(job_, std::nullopt);
  if (job.kind == protocol::Job::read_memory) {
    auto& copy = std::get<CopyWork>(unfinished_.at(job.task).work);
    protocol::require(result.size() == packed_size(copy.request.extent), "a copy has the wrong bytes");
    copy.staging->assign(result.begin(), result.end());
    if (!run_graph_copy(job.task, copy)) return;
  }
  if (was_callback) {
    tasks_[job.task].operation = threads_.end_callback();
  } else {
    assign_times(operation_of(job.task));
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

void Scheduler::assign_times(OpId id) {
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
