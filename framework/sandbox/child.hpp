#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "framework/sandbox/containment.hpp"
#include "framework/sandbox/descriptor.hpp"

namespace cudalab::sandbox {

class Child;

/// What happens to a child that prints more than ChildLimits::output_bytes.
enum class ExcessOutput : std::uint8_t {
  ends_child,  ///< With ChildEnding::output_limit.
  discarded,   ///< The child goes on, and ChildResult::output_cut_short is set.
};

/// For the child and all that it starts, together. Zero means no limit.
struct ChildLimits {
  double processor_seconds = 0;
  /// Time in which none of its threads runs or wants to, which a busy machine does not add to. It ends deadlocks.
  double asleep_seconds = 0;
  std::uint64_t memory_bytes = 0;  ///< Resident: reserved address space is free.
  std::uint64_t threads = 0;
  std::uint64_t output_bytes = 0;  ///< Captured, for each of standard output and standard error.
  ExcessOutput excess_output = ExcessOutput::ends_child;
  /// The size that it may give one file, a memory file too; when contained, also of its writable folders together.
  std::uint64_t file_bytes = 0;
};

/// One of our descriptors, which the child finds under the number `as`. The caller still closes its own copy.
struct PassedDescriptor {
  int ours = -1;
  int as = -1;
};

enum class Streams : std::uint8_t {
  captured,  ///< It reads `input`; what it prints is in the ChildResult.
  merged,    ///< The same, with standard error in `out` too.
  attached,  ///< It shares our standard input, output and error.
};

struct ChildSetting {
  std::vector<std::string> command;  ///< The program's path, then its arguments. No shell sees them.
  /// NAME=value, on top of only PATH and LD_LIBRARY_PATH, and HOME and TMPDIR in `folder`; or on top of ours, where
  /// that is inherited.
  std::vector<std::string> environment;
  std::filesystem::path folder;  ///< Ours when empty, or the root for a contained child. This grants no access.
  Streams streams = Streams::captured;
  std::string input;
  std::vector<PassedDescriptor> descriptors;  ///< For 0, 1 or 2, one replaces that stream.
  ChildLimits limits;
  /// A child that this one waits for: while that one is busy, this one does not count as asleep.
  const Child* waits_for = nullptr;

  Containment containment = Containment::best_available;
  /// What a contained child may use, besides its program and the system's programs and libraries: files, or folders
  /// with all below them. Missing ones are skipped.
  std::vector<std::filesystem::path> readable, writable;
  bool starts_programs = false;  ///< A contained child may otherwise start only threads.
  /// A contained child can never change a file's mode or times. With this, those calls do nothing but report success,
  /// because CMake, cp and touch stop when they fail.
  bool ignores_file_modes = false;
  /// It may use NVIDIA's devices, and the local sockets that their driver opens as it starts. It must call
  /// filter_own_system_calls() before it runs a student's code.
  bool uses_gpu = false;
  bool inherits_environment = true;  ///< With Containment::none. A contained child never does.
};

enum class ChildEnding : std::uint8_t {
  exited,
  signalled,
  killed,  ///< By Child::kill.
  // It passed one of its ChildLimits.
  processor_limit,
  asleep_limit,
  memory_limit,
  thread_limit,
  output_limit,
  file_limit,
};

struct ChildResult {
  ChildEnding ending = ChildEnding::exited;
  int code = 0;          ///< The exit status, or the signal.
  std::string out, err;  ///< Cut to the limit.
  double processor_seconds = 0;
  bool output_cut_short = false;  ///< It printed more than `out` or `err` holds.

  bool succeeded() const { return ending == ChildEnding::exited && code == 0; }
};

/// A running program. Nothing that it started outlives it, and it outlives neither this object nor our process, however
/// that ends. Its output never blocks it, so nothing needs draining. Children may be started from several threads.
class Child {
 public:
  /// Throws Error when containment is required and this machine has none.
  explicit Child(const ChildSetting& setting);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Whether it has ended, after at most `timeout`.
  bool ends_within(std::chrono::milliseconds timeout) const;
  /// Ends it and all that it started, unless it has ended. Safe to call while another thread waits.
  void kill();
  /// Sends it SIGINT, as Ctrl-C does.
  void interrupt();
  /// Whether one of its threads was running, or wanted to, a moment ago.
  bool is_busy() const;
  /// Call once. Throws Error when the program could not be started.
  ChildResult wait();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Starts a child and waits for it.
ChildResult run(const ChildSetting& setting);

/// "exited with status 3", "was ended by signal 9 (Killed)", "used more than 20 s of processor time".
std::string describe(const ChildResult& result, const ChildLimits& limits);

/// The parent for every ScratchFolder: this process's own, removed when it ends, even by Ctrl-C or SIGKILL.
const std::filesystem::path& scratch_root();

}  // namespace cudalab::sandbox
