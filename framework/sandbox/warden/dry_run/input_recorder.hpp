#pragma once

#include <sys/stat.h>

#include <filesystem>

#include "framework/sandbox/warden/dry_run/stopped_call.hpp"

namespace cudalab::sandbox {

/// What is read from a pipe or a terminal is gone, so this keeps a copy of what the program reads from standard input.
/// Its functions throw Error where the dry run cannot go on.
class InputRecorder {
 public:
  InputRecorder(std::filesystem::path folder, bool output_shown);

  /// False when standard input is a file, which can simply be read again.
  static bool is_needed();
  /// Whether the call's first argument is a descriptor for our standard input.
  bool is_on_input(const StoppedCall& call) const;

  void note_output() { has_printed_ = true; }
  /// Call it before the program reads its input, or changes the settings of its terminal.
  void before_use() const;
  void after_read(const StoppedCall& call, std::int64_t result) const;

 private:
  void leave_file(std::string_view name) const;

  std::filesystem::path folder_;
  bool output_shown_;
  bool has_printed_ = false;
  struct stat input_ {};
  Descriptor record_;
};

}  // namespace cudalab::sandbox
