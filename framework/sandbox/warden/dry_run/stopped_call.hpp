#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "framework/sandbox/descriptor.hpp"

namespace cudalab::sandbox {

/// A system call of a traced thread, which ptrace has stopped just before the kernel carries it out. This is the only
/// part of a dry run that depends on the kind of processor. A thread may be killed at any time; it then reads as zeros.
class StoppedCall {
 public:
  /// Throws Error on a processor whose registers this class does not know.
  static void require_known_processor();

  explicit StoppedCall(pid_t thread);

  pid_t thread() const { return thread_; }
  int number() const;
  std::uint64_t argument(int index) const;
  int int_argument(int index) const { return static_cast<int>(argument(index)); }
  /// The text that an argument points to. Nothing when the pointer is bad.
  std::optional<std::string> text_argument(int index) const;
  std::string read_memory(std::uint64_t address, std::size_t bytes) const;
  void write_memory(std::uint64_t address, std::string_view bytes) const;
  /// The link in /proc for one of the thread's descriptors, or for its working folder with AT_FDCWD.
  std::filesystem::path link_to(int descriptor) const;

  /// Makes the argument point to `text`, which is put in the unused part of the thread's stack.
  void replace_argument(int index, const std::string& text);
  bool has_replaced_arguments() const { return stack_used_ > 0; }
  /// The kernel does not carry the call out, and the thread gets `result`: a value, or minus an errno.
  void skip(std::int64_t result);

  /// For when the thread has stopped again: gives the call's result, and puts the arguments back as they were. Gives
  /// nothing if the call has not run yet, as gVisor stops a thread once more before it.
  std::optional<std::int64_t> finish() const;

 private:
  pid_t thread_;
  user_regs_struct original_{}, changed_{};
  std::size_t stack_used_ = 0;
};

}  // namespace cudalab::sandbox
