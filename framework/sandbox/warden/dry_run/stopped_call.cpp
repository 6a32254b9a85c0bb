#include "framework/sandbox/warden/dry_run/stopped_call.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "framework/support/error.hpp"

namespace cudalab::sandbox {
namespace {

using Register = unsigned long long user_regs_struct::*;

struct CallingConvention {
  Register number = nullptr, result = nullptr, stack_pointer = nullptr;
  std::array<Register, 6> arguments{};
};

#ifdef __x86_64__
constexpr CallingConvention kConvention{
    .number = &user_regs_struct::orig_rax,
    .result = &user_regs_struct::rax,
    .stack_pointer = &user_regs_struct::rsp,
    .arguments = {&user_regs_struct::rdi, &user_regs_struct::rsi, &user_regs_struct::rdx, &user_regs_struct::r10,
                  &user_regs_struct::r8, &user_regs_struct::r9}};
#else
const CallingConvention kConvention;
#endif

/// A function may keep data in this many bytes below the stack pointer.
constexpr std::size_t kRedZoneBytes = 128;

user_regs_struct registers_of(pid_t thread) {
  user_regs_struct registers{};
  iovec place{&registers, sizeof registers};
  ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &place);
  return registers;
}

void set_registers(pid_t thread, user_regs_struct registers) {
  iovec place{&registers, sizeof registers};
  if (ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &place) != 0 && errno != ESRCH) {
    checked(-1, "change a system call of the program");
  }
}

Descriptor memory_of(pid_t thread) {
  Descriptor memory(open(("/proc/" + std::to_string(thread) + "/mem").c_str(), O_RDONLY | O_CLOEXEC));
  if (!memory.is_open() && errno != ENOENT && errno != ESRCH) checked(-1, "read the program's memory");
  return memory;
}

}  // namespace

void StoppedCall::require_known_processor() {
#ifndef __x86_64__
  throw Error("this machine does not have an x86-64 processor");
#endif
}

StoppedCall::StoppedCall(pid_t thread) : thread_(thread), original_(registers_of(thread)), changed_(original_) {}

int StoppedCall::number() const { return static_cast<int>(original_.*kConvention.number); }

std::uint64_t StoppedCall::argument(int index) const { return original_.*kConvention.arguments.at(index); }

std::string StoppedCall::read_memory(std::uint64_t address, std::size_t bytes) const {
  std::string content(bytes, '\0');
  const ssize_t count = pread(memory_of(thread_).get(), content.data(), bytes, static_cast<off_t>(address));
  content.resize(std::max<ssize_t>(count, 0));
  return content;
}

/// A word at a time, because gVisor cannot write to /proc/PID/mem.
void StoppedCall::write_memory(std::uint64_t address, std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size(); done += sizeof(long)) {
    long word = ptrace(PTRACE_PEEKDATA, thread_, address + done, nullptr);
    bytes.copy(reinterpret_cast<char*>(&word), sizeof word, done);
    if (ptrace(PTRACE_POKEDATA, thread_, address + done, word) != 0 && errno != ESRCH) {
      checked(-1, "write to the program's memory");
    }
  }
}

std::optional<std::string> StoppedCall::text_argument(int index) const {
  const std::string bytes = read_memory(argument(index), PATH_MAX);
  const std::size_t end = bytes.find('\0');
  return end == std::string::npos ? std::nullopt : std::optional(bytes.substr(0, end));
}

std::filesystem::path StoppedCall::link_to(int descriptor) const {
  return "/proc/" + std::to_string(thread_) + (descriptor == AT_FDCWD ? "/cwd" : "/fd/" + std::to_string(descriptor));
}

void StoppedCall::replace_argument(int index, const std::string& text) {
  stack_used_ += text.size() + 1;
  const std::uint64_t address = original_.*kConvention.stack_pointer - kRedZoneBytes - stack_used_;
  write_memory(address, {text.c_str(), text.size() + 1});
  changed_.*kConvention.arguments.at(index) = address;
  set_registers(thread_, changed_);
}

void StoppedCall::skip(std::int64_t result) {
  changed_ = original_;
  changed_.*kConvention.number = -1ULL;
  changed_.*kConvention.result = result;
  stack_used_ = 0;
  set_registers(thread_, changed_);
}

std::optional<std::int64_t> StoppedCall::finish() const {
  user_regs_struct registers = registers_of(thread_);
  const auto result = static_cast<std::int64_t>(registers.*kConvention.result);
  if (result == -ENOSYS) return std::nullopt;  // The kernel puts this there before each call.
  if (has_replaced_arguments()) {
    for (const Register argument : kConvention.arguments) registers.*argument = original_.*argument;
    set_registers(thread_, registers);
  }
  return result;
}

}  // namespace cudalab::sandbox
