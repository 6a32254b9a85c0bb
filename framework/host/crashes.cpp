#include "framework/host/crashes.hpp"

#include <cxxabi.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>
#include <typeinfo>
#include <vector>

#include "framework/host/connection/client.hpp"
#include "framework/host/connection/connection.hpp"
#include "framework/host/libc/interposing.hpp"
#include "framework/host/memory/checks.hpp"
#include "framework/host/never_destroyed.hpp"
#include "framework/host/process.hpp"

extern "C" [[noreturn]] void __assert_fail(const char*, const char*, unsigned, const char*) noexcept;

namespace cudalab::host {
namespace {

/// The text of the Stop that this thread is about to send. It is kept off the heap, which may be damaged.
constinit thread_local std::array<char, 768> crash_message{};
constinit thread_local sigjmp_buf* unwinding = nullptr;
constinit thread_local bool stopping = false;

struct GuardedArray {
  std::string name;
  ByteRange addresses;
  std::size_t guard_bytes = 0;
};

std::vector<GuardedArray>& guarded_arrays() { return never_destroyed<std::vector<GuardedArray>>(); }

/// Only the first message is kept. An uncaught exception leads to abort and then to a signal, and those say less.
[[gnu::format(printf, 1, 2)]] void set_crash_message(const char* format, ...) {
  if (crash_message[0] != '\0') return;
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(crash_message.data(), crash_message.size(), format, arguments);
  va_end(arguments);
}

bool overflowed_stack(std::uint64_t address, const ucontext_t& context) {
  constexpr std::uint64_t kBelowStackPointer = 1 << 16;
#if defined(__aarch64__)
  const std::uint64_t stack_pointer = context.uc_mcontext.sp;
#else
  const auto stack_pointer = static_cast<std::uint64_t>(context.uc_mcontext.gregs[REG_RSP]);
#endif
  const HostThread* thread = thread_local_state.thread;
  return thread != nullptr && address < thread->stack_top && address + kBelowStackPointer >= stack_pointer;
}

void explain_fault(const siginfo_t& fault, const ucontext_t& context) {
  constexpr std::uint64_t kNullPage = 1 << 20;
  const auto address = reinterpret_cast<std::uintptr_t>(fault.si_addr);
  for (const GuardedArray& array : guarded_arrays()) {
    if (address + array.guard_bytes < array.addresses.begin || address >= array.addresses.end + array.guard_bytes)
      continue;
    set_crash_message(
        "host code went %s of `%s`, which has %zu bytes\ncheck the bounds of the loop. If the work is split into "
        "chunks, the last chunk may be shorter",
        address < array.addresses.begin ? "before the start" : "past the end", array.name.c_str(),
        static_cast<std::size_t>(array.addresses.size()));
  }
  if (fault.si_code > 0 && fault.si_code != SI_KERNEL && address < kNullPage) {
    set_crash_message(
        "host code used a null pointer (a segmentation fault at address %#zx)\n"
        "allocate memory for the pointer before this line, and check that the allocation succeeded",
        static_cast<std::size_t>(address));
  } else if (overflowed_stack(address, context)) {
    set_crash_message(
        "the host's stack overflowed\nallocate large arrays with malloc or std::vector, and check that any recursion "
        "ends");
  } else {
    set_crash_message(
        "host code used an invalid address (a segmentation fault)\n"
        "check that the index is smaller than the array's size, and that the memory is allocated and not yet freed");
  }
}

void explain(int signal, const siginfo_t& fault, const ucontext_t& context) {
  switch (signal) {
    case SIGSEGV:
    case SIGBUS:
      return explain_fault(fault, context);
    case SIGFPE:
      return set_crash_message("host code divided an integer by zero\ncheck the divisor");
    case SIGABRT:
      return set_crash_message(
          "the C library stopped the program, probably because the heap or the stack is damaged\n"
          "look for a write past the end of a host array, or for `free` on a pointer that did not come from malloc");
    default:
      return set_crash_message(
          "host code ran an illegal instruction\n"
          "look for a function that ends without returning its value");
  }
}

/// On a damaged stack the unwinder itself can fault. The signal handler then jumps back here.
CallStack stack_of_crash() {
  sigjmp_buf escape;
  if (sigsetjmp(escape, 0) != 0) return shadow_stack();
  unwinding = &escape;
  const CallStack stack = unwound_stack();
  return stack.size > 0 ? stack : shadow_stack();
}

void on_fatal_signal(int signal, siginfo_t* fault, void* context) {
  const auto address = reinterpret_cast<std::uintptr_t>(fault->si_addr);
  if (signal == SIGSEGV && fault->si_code == SEGV_ACCERR && shadow.flags().open_after_fault(address)) return;
  if (sigjmp_buf* escape = std::exchange(unwinding, nullptr)) siglongjmp(*escape, 1);
  if (stopping || !connection().is_open()) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  thread_local_state.in_runtime = true;
  explain(signal, *fault, *static_cast<ucontext_t*>(context));
  const CallStack stack = stack_of_crash();
  unwinding = nullptr;
  const bool has_address = (signal == SIGSEGV || signal == SIGBUS) && fault->si_code > 0;
  stop_at(stack, FindingKind::host_crash, crash_message.data(), has_address ? address : 0);
}

void explain_exception(const std::type_info& type) {
  constexpr const char* kHelp = "fix the problem that the exception reports, or catch the exception";
  const char* demangled = abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr);
  const char* name = demangled != nullptr ? demangled : type.name();
  try {
    throw;
  } catch (const std::exception& error) {
    const std::string_view what = error.what();
    const auto first_line = static_cast<int>(std::min({what.find('\n'), what.size(), std::size_t{400}}));
    set_crash_message("nothing caught the exception `%.200s`: %.*s\n%s", name, first_line, error.what(), kHelp);
  } catch (...) {
    set_crash_message("nothing caught an exception of type `%.200s`\n%s", name, kHelp);
  }
}

/// A race in the program's last accesses may be why it stops. Sending them needs the heap, so this is not for a crash.
void report_last_accesses() {
  if (thread_local_state.in_runtime) return;
  const RuntimeScope scope;
  report_progress(this_thread());
}

[[noreturn]] void on_terminate() {
  if (const std::type_info* type = abi::__cxa_current_exception_type()) explain_exception(*type);
  set_crash_message("the program called std::terminate\njoin or detach each std::thread before it is destroyed");
  std::abort();
}

}  // namespace

void catch_crashes() {
  guarded_arrays();
  struct sigaction action {};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaddset(&action.sa_mask, SIGPROF);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGILL, SIGTRAP}) sigaction(signal, &action, nullptr);
  std::set_terminate(on_terminate);
}

void name_guarded_array(std::string_view name, std::span<const std::byte> array, std::size_t guard_bytes) {
  const auto begin = reinterpret_cast<std::uintptr_t>(array.data());
  guarded_arrays().push_back({std::string(name), {begin, begin + array.size()}, guard_bytes});
}

void stop_at(const CallStack& stack, FindingKind kind, std::string_view text, std::uint64_t fault_address) {
  static std::atomic<bool> taken = false;
  stopping = thread_local_state.in_runtime = true;
  while (taken.exchange(true)) pause();
  const HostThread* thread = thread_local_state.thread;
  const protocol::ThreadId id = thread != nullptr ? thread->id : protocol::kMainThread;
  const protocol::Stop command{static_cast<std::uint64_t>(kind), fault_address};
  connection().send({protocol::Stop::kCode, id, connection().define_call_site(id, stack.span())},
                    {protocol::bytes_of(command), std::as_bytes(std::span(text))});
  connection().flush();
  flush_and_exit();
}

void stop(FindingKind kind, std::string_view text) {
  report_last_accesses();
  stop_at(unwound_stack(), kind, text);
}

void unsupported(std::string_view name) { stop(FindingKind::unsupported, name); }

extern "C" {

[[noreturn]] void cudalab_unsupported(const char* name) { unsupported(name); }

void abort() noexcept {
  set_crash_message("the program called abort");
  report_last_accesses();
  CUDALAB_ORIGINAL(abort)();
  __builtin_unreachable();
}

void __assert_fail(const char* condition, const char* file, unsigned line, const char* function) noexcept {
  set_crash_message("the assertion `%.400s` failed in host code", condition);
  report_last_accesses();
  CUDALAB_ORIGINAL(__assert_fail)(condition, file, line, function);
  __builtin_unreachable();
}

}  // extern "C"

}  // namespace cudalab::host
