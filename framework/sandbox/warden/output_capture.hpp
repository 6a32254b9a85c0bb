#pragma once

#include <poll.h>

#include <cstdint>
#include <vector>

#include "framework/sandbox/child_spec.hpp"

namespace cudalab::sandbox {

/// Passes what the program prints on to the warden's own standard output and error, up to the limit, and drops the
/// rest. The program writes to pipes, so its output takes no memory beyond the limit and does not count as a file. A
/// program with no limit on its output, or with attached streams, writes straight to the warden's streams.
class OutputCapture {
 public:
  explicit OutputCapture(const ChildSpec& spec);

  /// The descriptors to put in place of the program's standard output and error.
  std::vector<PassedDescriptor> program_ends() const;
  /// The descriptors that the warden must keep open.
  std::vector<int> descriptors() const;
  /// Adds the events after which collect() has work to do.
  void add_events(std::vector<pollfd>& events) const;

  /// Takes all that is in the pipes now. It never waits.
  void collect();
  bool cut_short() const;

 private:
  struct Pipe {
    int stream = 0;
    Descriptor reading_end, writing_end;  ///< The warden holds both, so a pipe never reports that it has ended.
    std::uint64_t printed = 0;
  };

  std::uint64_t limit_ = 0;
  std::vector<Pipe> pipes_;  ///< Standard output, then standard error unless the two are merged.
};

}  // namespace cudalab::sandbox
