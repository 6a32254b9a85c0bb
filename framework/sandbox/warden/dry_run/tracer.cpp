// The method is that of tools such as proot. A seccomp filter lets through the system calls that touch only the process
// itself, and stops the thread at every other one. This process, the tracer, then decides with ptrace:
//
//   - a call on files is pointed at the FileLayer;
//   - a read from standard input goes ahead, and is recorded;
//   - a signal to one of the program's own processes goes ahead;
//   - anything else ends the dry run before the call is carried out.
//
// So a call that nobody thought of cannot have an effect. Child processes inherit the filter and are traced too. If the
// tracer dies, the kernel kills them. Where the kernel has Landlock, it also refuses every write outside the layer.
#include "framework/sandbox/warden/dry_run/tracer.hpp"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <map>
#include <set>

#include "framework/sandbox/dry_run_files.hpp"
#include "framework/sandbox/restrictions.hpp"
#include "framework/sandbox/warden/dry_run/file_calls.hpp"
#include "framework/sandbox/warden/dry_run/input_recorder.hpp"
#include "framework/sandbox/warden/start.hpp"
#include "framework/support/error.hpp"

namespace cudalab::sandbox {
namespace {

namespace fs = std::filesystem;

/// Programs that get ENOSYS from one of these use an older call, which we can follow.
bool has_older_alternative(std::string_view name) {
  static const std::set<std::string_view> kCalls{
      "clone3",     "openat2",    "fchmodat2",   "splice",    "tee",       "vmsplice",  "io_uring_setup",
      "pidfd_open", "getxattrat", "listxattrat", "statmount", "listmount", "cachestat", "map_shadow_stack"};
  return name.empty() || kCalls.contains(name);
}

bool sends_signal(std::string_view name) {
  return name == "kill" || name == "tkill" || name == "tgkill" || name == "rt_sigqueueinfo" ||
         name == "rt_tgsigqueueinfo";
}

/// The C library asks these services for the names of users, and reads /etc/passwd when they do not answer.
bool connects_to_name_service(const StoppedCall& call) {
  const std::string address = call.read_memory(call.argument(1), std::min(call.argument(2), sizeof(sockaddr_un)));
  return std::ranges::any_of(std::array{"/run/nscd/", "/run/systemd/userdb/", "/var/lib/sss/pipes/"},
                             [&](const char* folder) { return address.find(folder) != std::string::npos; });
}

class Tracer {
 public:
  Tracer(const fs::path& folder, bool output_shown, pid_t program)
      : layer_(folder / kLayerFolder), input_(folder, output_shown), program_(program), threads_{program} {}

  /// Returns the program's wait status.
  int follow_program() {
    int status = 0;
    checked(waitpid(program_, &status, 0), "wait for the program");
    if (!WIFSTOPPED(status)) return status;
    checked(ptrace(PTRACE_SETOPTIONS, program_, nullptr,
                   PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                       PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL),
            "watch the program with ptrace on this machine");
    resume(program_, 0);
    for (;;) {
      const auto thread = static_cast<pid_t>(checked(TEMP_FAILURE_RETRY(waitpid(-1, &status, __WALL)), "wait"));
      threads_.insert(thread);
      if (WIFSTOPPED(status)) {
        resume(thread, handle_stop(thread, status));
      } else if (thread == program_) {
        return status;
      } else {
        unfinished_.erase(thread);
      }
    }
  }

 private:
  struct UnfinishedCall {
    StoppedCall call;
    bool reads_input = false;
  };

  void resume(pid_t thread, long signal) const {
    ptrace(unfinished_.contains(thread) ? PTRACE_SYSCALL : PTRACE_CONT, thread, nullptr, signal);
  }

  /// Returns the signal to pass on to the thread, or 0.
  int handle_stop(pid_t thread, int status) {
    constexpr int kSystemCallStop = SIGTRAP | 0x80;
    const int event = status >> 16, signal = WSTOPSIG(status);
    if (event == PTRACE_EVENT_SECCOMP) {
      begin_call(StoppedCall(thread));
    } else if (event == PTRACE_EVENT_EXEC) {
      unfinished_.erase(thread);  // The new program must keep its own registers.
    } else if (event != 0) {
      unsigned long started = 0;
      if (ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &started) == 0) threads_.insert(static_cast<pid_t>(started));
    } else if (signal == kSystemCallStop) {
      finish_call(thread);
    } else if (signal != SIGSTOP) {  // Each new thread begins with one.
      return signal;
    }
    return 0;
  }

  void begin_call(StoppedCall call) {
    const std::string name = system_call_name(call.number());
    const bool reads_input = name == "read" && input_.is_on_input(call);
    if (reads_input) input_.before_use();
    if (name != "read" && !divert_file_call(name, call, layer_)) judge_other_call(name, call);
    if (reads_input || call.has_replaced_arguments()) {
      unfinished_.insert_or_assign(call.thread(), UnfinishedCall{call, reads_input});
    }
  }

  void finish_call(pid_t thread) {
    const auto unfinished = unfinished_.find(thread);
    if (unfinished == unfinished_.end()) return;
    const auto& [call, reads_input] = unfinished->second;
    const std::optional<std::int64_t> result = call.finish();
    if (!result) return;
    if (reads_input) input_.after_read(call, *result);
    unfinished_.erase(unfinished);
  }

  void judge_other_call(const std::string& name, StoppedCall& call) {
    if (name == "write" || name == "writev") {
      input_.note_output();
    } else if (name == "readv") {
      if (input_.is_on_input(call)) throw Error("the program reads its input with `readv`");
    } else if (name == "ioctl") {
      isatty(STDIN_FILENO) != 0 && input_.is_on_input(call) ? input_.before_use() : call.skip(-ENOTTY);
    } else if (sends_signal(name)) {
      const bool only_asks = name == "kill" && call.argument(1) == 0;
      if (!only_asks && !threads_.contains(std::abs(call.int_argument(0)))) {
        throw Error("the program sends a signal to another program");
      }
    } else if (name == "connect" && connects_to_name_service(call)) {
      call.skip(-ENOENT);
    } else if (name == "socket" || name == "connect" || name == "bind") {
      throw Error("the program uses the network, or talks to another program through a socket");
    } else if (has_older_alternative(name)) {
      call.skip(-ENOSYS);
    } else {
      throw Error("the program uses the system call `" + name + "`");
    }
  }

  FileLayer layer_;
  InputRecorder input_;
  pid_t program_;
  std::set<pid_t> threads_;                     ///< Of the program and of all that it started.
  std::map<pid_t, UnfinishedCall> unfinished_;  ///< The calls whose end we must see.
};

[[noreturn]] void become_traced_program(const fs::path& folder, bool output_shown, char** command) {
  const std::vector<int> inherited = inheritable_descriptors();
  const Descriptor nowhere(checked(open("/dev/null", O_WRONLY | O_CLOEXEC), "open /dev/null"));
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (!output_shown || isatty(stream) == 0) checked(dup2(nowhere.get(), stream), "hide the program's output");
  }
  if (landlock_allows_moving_files()) {
    restrict_files({"/"}, {folder / kLayerFolder, "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
                           "/proc/self/fd/1", "/proc/self/fd/2"});
  }
  checked(ptrace(PTRACE_TRACEME, 0, nullptr, nullptr), "watch the program with ptrace on this machine");
  raise(SIGSTOP);
  trace_system_calls({.streams = InputRecorder::is_needed(), .untraced_descriptors = inherited});
  checked(execv(command[0], command), std::string("start ") + command[0]);
  _exit(EXIT_FAILURE);
}

[[noreturn]] void end_as(int status) {
  if (WIFSIGNALED(status)) {
    std::signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
  }
  _exit(WEXITSTATUS(status));
}

}  // namespace

void trace_dry_run(const fs::path& folder, bool output_shown, char** command) {
  const Descriptor obstacle(checked(open((folder / kObstacleFile).c_str(), O_WRONLY | O_CLOEXEC), "start a dry run"));
  try {
    StoppedCall::require_known_processor();
    const auto program = static_cast<pid_t>(checked(fork(), "start a process"));
    if (program == 0) become_traced_program(folder, output_shown, command);
    close_all_but({obstacle.get()});
    std::signal(SIGXFSZ, SIG_IGN);  // A file that is too large to copy is then an error like any other.
    end_as(Tracer(folder, output_shown, program).follow_program());
  } catch (const fs::filesystem_error& error) {
    write_all(obstacle.get(),
              "cannot make a temporary copy of " + error.path1().string() + ": " + error.code().message());
  } catch (const std::exception& error) {
    write_all(obstacle.get(), error.what());
  }
  _exit(EXIT_FAILURE);
}

}  // namespace cudalab::sandbox
