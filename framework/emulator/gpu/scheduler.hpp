#pragma once

#include <driver_types.h>

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "framework/detectors/kernel/checked_launch.hpp"
#include "framework/emulator/gpu/transfers.hpp"
#include "framework/emulator/gpu/work.hpp"
#include "framework/emulator/process/hosts.hpp"
#include "framework/timing/clock.hpp"

namespace cudalab::emulator {

/// Work that was issued, numbered in that order. It becomes an operation when it starts.
using TaskId = std::uint32_t;

struct Prerequisite {
  TaskId task = 0;
  Reason reason = Reason::stream_order;
};

/// Runs tasks in issue order. One that cannot finish yet is parked, and its successors wait with it.
class Scheduler {
 public:
  Scheduler(Journal& journal, Buffers& buffers, Transfers& transfers, Hosts& hosts, timing::Clock& clock,
            ptx::Machine machine);

  TaskId add(Operation operation, std::vector<Prerequisite> after, Work work);
  TaskId next_id() const { return static_cast<TaskId>(tasks_.size()); }

  /// Runs every task that is ready.
  void run();
  /// Lets the parked kernels go on. `alone` says that the host waits for them and will change nothing.
  void retry_parked(bool alone);
  /// Ends the kernels that are still parked, reporting where they spin only if that is why the run ends.
  void abandon_parked(bool at_fault);

  bool done(TaskId task) const { return tasks_[task].done; }
  /// Of a task that is done.
  OpId operation_of(TaskId task) const { return tasks_[task].operation; }
  bool idle() const { return unfinished_.empty(); }
  std::size_t parked_kernels() const { return parked_.size(); }
  double latest_end_us() const { return latest_end_us_; }

  /// The payload of a Job for the callback thread, once.
  std::optional<std::vector<std::byte>> take_job() { return std::exchange(unsent_job_, std::nullopt); }
  bool job_running() const { return job_.has_value(); }
  /// The callback that is running, if one is.
  const Operation* running_callback();
  void finish_job(protocol::Bytes result);

  /// The error of the kernel that stopped the device. Work that starts after it does nothing.
  cudaError_t fault() const { return fault_; }

  ptx::Machine& machine() { return machine_; }
  std::string take_printed() { return std::exchange(printed_, {}); }

 private:
  struct Task {
    OpId operation = 0;
    bool done = false;
  };

  struct Unfinished {
    Operation operation;
    std::vector<Prerequisite> after;
    Work work;
    std::size_t unmet = 0;
    std::vector<TaskId> successors;
  };

  struct RunningJob {
    TaskId task = 0;
    protocol::Job::Kind kind = protocol::Job::host_function;
  };

  void start(TaskId task);
  OpId enter(TaskId task);
  bool perform(TaskId task, Work& work);
  bool start_kernel(TaskId task, ptx::Launch launch);
  bool run_kernel(TaskId task, detectors::CheckedLaunch& launch);
  void record_kernel(TaskId task, detectors::LaunchReport report);
  bool start_callback(TaskId task, protocol::Job job);
  bool start_copy(TaskId task, CopyWork& copy);
  bool run_copy(TaskId task, CopyWork& copy, bool by_job);
  void post_job(TaskId task, const protocol::Job& job, protocol::Bytes data = {});
  void place_in_time(OpId id);
  void finish(TaskId task);

  Journal& journal_;
  Buffers& buffers_;
  Transfers& transfers_;
  Hosts& hosts_;
  timing::Clock& clock_;
  ptx::Machine machine_;
  detectors::ShadowPool shadows_;

  std::vector<Task> tasks_;
  std::map<TaskId, Unfinished> unfinished_;
  std::set<TaskId> ready_;
  std::map<TaskId, std::unique_ptr<detectors::CheckedLaunch>> parked_;
  std::optional<RunningJob> job_;
  std::optional<std::vector<std::byte>> unsent_job_;
  std::deque<TaskId> awaiting_callback_thread_;
  double latest_end_us_ = 0;
  cudaError_t fault_ = cudaSuccess;
  std::string printed_;
};

}  // namespace cudalab::emulator
