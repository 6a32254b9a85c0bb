#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "framework/backends/run_watcher.hpp"
#include "framework/compile/build.hpp"
#include "framework/protocol/lineage.hpp"
#include "framework/protocol/plugin/argument.hpp"
#include "framework/protocol/spoiling.hpp"
#include "framework/support/thread_order.hpp"
#include "framework/trace/trace.hpp"

namespace cudalab::backends {

struct RunFile {
  std::filesystem::path source;
  std::filesystem::path name;  ///< Of its copy, in the program's working folder.
};

/// Our descriptors for a run that cudalab-debugger follows.
struct DebuggerLink {
  int launches = -1;  ///< The emulator's end of the socket to the debugger.
  int output = -1;    ///< Gets all that the program prints. Even an attached program then reads RunRequest::input.
};

struct RunRequest {
  std::optional<std::vector<protocol::Argument>> call;  ///< Nothing for a program with its own main.
  std::string program_name = "./a.out";                 ///< Its argv[0].
  std::vector<std::string> program_arguments;
  /// With `cudalab run` the program has our standard streams and folder. Otherwise it gets `input` and a scratch
  /// folder that holds copies of `files`, and its output is captured.
  bool attached = false;
  std::string input;
  /// Words to put before the program's own command, such as the launcher from sandbox::dry_run_then. Only the emulator
  /// uses them.
  std::vector<std::string> launcher;
  std::vector<RunFile> files;
  std::filesystem::path output_file;  ///< One that the program should write in its scratch folder; or empty.
  std::filesystem::path profile;      ///< The default one when empty.
  Limits limits;
  sandbox::Containment containment = sandbox::Containment::best_available;
  ThreadOrder thread_order = ThreadOrder::ascending;       ///< Only the emulator uses it.
  protocol::Spoiling spoiling = protocol::Spoiling::none;  ///< Only the emulator can spoil results.
  bool drop_kernel_printf = false;           ///< The emulator then throws away the text that kernels print.
  std::optional<DebuggerLink> debugger;      ///< Only the emulator uses it.
  GpuId gpus = 1;                            ///< How many the emulator presents.
  std::optional<protocol::Inquiry> inquiry;  ///< Only the emulator answers it.
  RunWatcher* watcher = nullptr;             ///< Only the emulator uses it.
};

enum class Ending : std::uint8_t {
  returned,  ///< The lab's function or main returned, or a program called exit.
  exited,    ///< The process ended by itself before the lab's function returned.
  stopped,   ///< A finding says why: a crash, a timeout, a limit, Ctrl-C, or something unsupported.
};

struct RunOutcome {
  Ending ending = Ending::stopped;
  int exit_code = 0;
  /// For each argument, an array's contents once the function has returned and the device is idle; else empty.
  std::vector<std::vector<std::byte>> arrays;
  std::vector<std::byte> returned;         ///< The 8 bytes in which the glue left the function's result.
  std::string out, err;                    ///< Printed by host and device code, unless attached.
  bool output_cut_short = false;           ///< It printed more than the limit `output_bytes`, and the rest was dropped.
  std::optional<std::string> output_file;  ///< The bytes of the request's, if the program wrote it.
  std::vector<std::size_t> marked_lines;   ///< The lines of `out`, from 1, that had the Build's `output_mark`.
  Trace trace;
  protocol::Explanation explanation;
  /// Of a GPU run: the timed calls, whose median is the trace's duration.
  std::vector<double> samples_us;
  std::vector<std::string> notes;  ///< Of a GPU run: why it has no timeline, or only a cold time.
};

}  // namespace cudalab::backends
