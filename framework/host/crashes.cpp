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
#include "framework/host/process.hpp"

extern "C" [[noreturn]] void __assert_fail(const char*, const char*, unsigned, const char*) noexcept;

namespace cudalab::host {
namespace {

/// Why this thread is about to die, as the text of a Stop. It is kept off the heap, which may be damaged.
constinit thread_local std::array<char, 768> last_words{};
constinit thread_local sigjmp_buf* unwinding = nullptr;
constinit thread_local bool stopping = false;

struct GuardedArray {
  std::string name;
  ByteRange addresses;
  std::size_t guard_bytes = 0;
};

std::vector<GuardedArray>& guarded_arrays() {
  static auto* const instance = new std::vector<GuardedArray>;
  return *instance;
}

/// The first reason stands: an uncaught exception goes on to abort, and that to a signal.
[[gnu::format(printf, 1, 2)]] void give_reason(const char* format, ...) {
  if (last_words[0] != '\0') return;
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(last_words.data(), last_words.size(), format, arguments);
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
    give_reason(
        "host code ran %s of `%s`, which has %zu bytes\ncheck the loop's bounds, and the size of the last piece",
        address < array.addresses.begin ? "off the start" : "past the end", array.name.c_str(),
        static_cast<std::size_t>(array.addresses.size()));
  }
  if (fault.si_code > 0 && fault.si_code != SI_KERNEL && address < kNullPage) {
    give_reason(
        "host code used a null pointer (a segmentation fault at address %#zx)\n"
        "make the pointer point at memory before this line, and check that its allocation succeeded",
        static_cast<std::size_t>(address));
  } else if (overflowed_stack(address, context)) {
    give_reason("the host's stack overflowed\nput large arrays on the heap, and check that recursion ends");
  } else {
    give_reason(
        "host code touched memory that it may not (a segmentation fault)\n"
        "check the index against the array's size, and that the pointer was set and not yet freed");
  }
}

void explain(int signal, const siginfo_t& fault, const ucontext_t& context) {
  switch (signal) {
    case SIGSEGV:
    case SIGBUS:
      return explain_fault(fault, context);
    case SIGFPE:
      return give_reason("host code divided an integer by zero\ncheck the divisor");
    case SIGABRT:
      return give_reason(
          "the C library aborted the program, most likely on finding its heap or stack damaged\n"
          "look for a write past the end of a host array, a second free, or a free of memory that "
          "malloc did not give");
    default:
      return give_reason(
          "host code ran an illegal instruction\n"
          "look for a function that ends without returning its value");
  }
}

/// The unwinder follows a smashed stack into a second fault, which lands back here.
Stack stack_of_crash() {
  sigjmp_buf escape;
  if (sigsetjmp(escape, 0) != 0) return shadow_stack();
  unwinding = &escape;
  const Stack stack = unwound_stack();
  return stack.size > 0 ? stack : shadow_stack();
}

void on_fatal_signal(int signal, siginfo_t* fault, void* context) {
  if (sigjmp_buf* escape = std::exchange(unwinding, nullptr)) siglongjmp(*escape, 1);
  if (stopping || !connection().is_open()) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  thread_local_state.in_runtime = true;
  explain(signal, *fault, *static_cast<ucontext_t*>(context));
  const Stack stack = stack_of_crash();
  unwinding = nullptr;
  const bool has_address = (signal == SIGSEGV || signal == SIGBUS) && fault->si_code > 0;
  stop_at(stack, FindingKind::host_crash, last_words.data(),
          has_address ? reinterpret_cast<std::uintptr_t>(fault->si_addr) : 0);
}

void explain_exception(const std::type_info& type) {
  constexpr const char* kHelp = "catch it, or mend what makes it be thrown";
  const char* demangled = abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr);
  const char* name = demangled != nullptr ? demangled : type.name();
  try {
    throw;
  } catch (const std::exception& error) {
    const std::string_view what = error.what();
    const auto first_line = static_cast<int>(std::min({what.find('\n'), what.size(), std::size_t{400}}));
    give_reason("nothing caught the exception `%.200s`: %.*s\n%s", name, first_line, what.data(), kHelp);
  } catch (...) {
    give_reason("nothing caught an exception of type `%.200s`\n%s", name, kHelp);
  }
}

/// For a program that stops itself, and so has a sound heap: a race in its last accesses may be the cause.
void report_last_accesses() {
  if (thread_local_state.in_runtime) return;
  const RuntimeScope scope;
  report_progress(this_thread());
}

[[noreturn]] void on_terminate() {
  if (const std::type_info* type = abi::__cxa_current_exception_type()) explain_exception(*type);
  give_reason("the program called std::terminate\njoin or detach each std::thread before it is destroyed");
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

void stop_at(const Stack& stack, FindingKind kind, std::string_view text, std::uint64_t fault_address) {
  static std::atomic<bool> taken = false;
  stopping = thread_local_state.in_runtime = true;
  while (taken.exchange(true)) pause();
  const HostThread* thread = thread_local_state.thread;
  const protocol::ThreadId id = thread != nullptr ? thread->id : protocol::kMainThread;
  const protocol::Stop command{static_cast<std::uint64_t>(kind), fault_address};
  connection().send({protocol::Stop::kCode, id, connection().define_site(id, stack.span())},
                    {protocol::bytes_of(command), std::as_bytes(std::span(text))});
  connection().flush();
  flush_output();
  _exit(1);
}

void stop(FindingKind kind, std::string_view text) {
  report_last_accesses();
  stop_at(unwound_stack(), kind, text);
}

void unsupported(std::string_view name) { stop(FindingKind::unsupported, name); }

extern "C" {

[[noreturn]] void cudalab_unsupported(const char* name) { unsupported(name); }

void abort() noexcept {
  give_reason("the program called abort");
  report_last_accesses();
  CUDALAB_ORIGINAL(abort)();
  __builtin_unreachable();
}

void __assert_fail(const char* condition, const char* file, unsigned line, const char* function) noexcept {
  give_reason("the assertion `%.400s` failed in host code", condition);
  report_last_accesses();
  CUDALAB_ORIGINAL(__assert_fail)(condition, file, line, function);
  __builtin_unreachable();
}

}  // extern "C"

}  // namespace cudalab::host
