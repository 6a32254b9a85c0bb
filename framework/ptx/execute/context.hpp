#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "framework/ptx/execute/warp.hpp"
#include "framework/ptx/launch.hpp"

namespace cudalab::ptx {

/// Thrown to end a launch, once its fault has been announced.
struct Halt {
  Progress progress;
};

/// Counts that only grow, from which the scheduler tells work from waiting.
struct Activity {
  std::uint64_t instructions = 0;
  std::uint64_t progress_events = 0;  ///< Threads that exited, and polls that read something new.
  std::uint64_t writes = 0;           ///< To global memory.
  std::uint64_t stalls = 0;
  std::uint64_t spins = 0;       ///< The stalls that nothing but another thread can end.
  std::uint64_t full_turns = 0;  ///< Turns that ended only because they had run for long.
};

struct InstructionState {
  /// A difference array: how many more ran this instruction than the one before. A straight run of instructions is
  /// then counted by changing only its two ends.
  std::uint64_t warps = 0, threads = 0;
  std::uint64_t divergences = 0, local_requests = 0;
  memory::Allocation* last_allocation = nullptr;
};

/// Where a tainted value came from.
struct TaintSource {
  Fault fault;               ///< To announce if the value is used.
  bool is_register = false;  ///< A variable that was never assigned, rather than memory.
  bool silent = false;       ///< The fault was announced already, or must never be.
  /// What bytes of global memory point to, once the value is stored there.
  std::shared_ptr<memory::UnwrittenRead> record;
};

/// What all threads of one launch share.
class Context {
 public:
  Context(const Launch& of, Machine& on, Observer& observed_by);

  static Fault fault(FaultKind kind, const Warp& warp, Site site, unsigned lane, std::string detail = {});
  /// Once for each kind, site and allocation.
  void announce(const Fault& fault);
  [[noreturn]] void halt(const Fault& fault, Progress progress);
  /// Accounts for memory that holds the state of threads, and halts past a limit.
  void reserve(std::uint64_t bytes, Site site);
  void give_back(std::uint64_t bytes) { reserved_ -= bytes; }

  const Launch& launch;
  const Program& program;
  Machine& machine;
  Observer& observer;

  std::vector<std::byte> parameters;
  std::vector<Object> shared_objects;
  std::vector<InstructionState> sites;
  std::vector<TaintSource> taint_sources;
  std::map<std::pair<Site, FaultKind>, TaintTag> source_tags;
  std::map<const memory::UnwrittenRead*, TaintTag> record_tags;
  Activity activity;
  Site last_stall = 0;
  std::string printed;

 private:
  std::set<std::tuple<FaultKind, Site, const memory::Allocation*, TileProblem>> announced_;
  std::uint64_t reserved_ = 0;
};

}  // namespace cudalab::ptx
