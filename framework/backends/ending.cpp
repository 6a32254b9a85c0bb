#include "framework/backends/ending.hpp"

#include <fmt/format.h>

#include <csignal>
#include <string>
#include <string_view>

#include "framework/support/error.hpp"
#include "framework/support/text.hpp"

namespace cudalab::backends {
namespace {

Finding past_limit(const std::string& what_it_did, std::string_view limit, std::string help) {
  return {.kind = FindingKind::limit,
          .message = fmt::format("the program {} (the limit `{}`)", what_it_did, limit),
          .help = std::move(help)};
}

Finding signalled(const sandbox::ChildResult& process) {
  return {.kind = FindingKind::host_crash,
          .message = process.code == SIGPIPE
                         ? "the program closed its connection to the device, or wrote to a pipe that nothing reads"
                         : "the program " + sandbox::describe(process, {})};
}

}  // namespace

std::optional<Finding> finding_for(const sandbox::ChildResult& process, const Limits& limits) {
  using sandbox::ChildEnding;
  switch (process.ending) {
    case ChildEnding::exited:
    case ChildEnding::killed:
    case ChildEnding::output_limit:  // It never happens, because the backends discard excess output.
      break;
    case ChildEnding::signalled:
      return signalled(process);
    case ChildEnding::processor_limit:
      return Finding{.kind = FindingKind::timeout,
                     .message = fmt::format("host code was still running after {} (the limit `run_seconds`)",
                                            counted(limits.run_seconds, "second")),
                     .help =
                         "look for a loop whose condition never becomes false. If there is none, the program may just "
                         "be too slow"};
    case ChildEnding::asleep_limit:
      // Only a real clock can measure a wait, so it says nothing certain about the program.
      throw Error(fmt::format(
          "the program did nothing but wait for {} of real time (the limit `run_seconds`), so it has no verdict. Look "
          "for a wait that nothing will ever end, such as reading input that does not come",
          counted(limits.run_seconds, "second")));
    case ChildEnding::memory_limit:
      return past_limit(fmt::format("used more than {} of host memory", amount_of(limits.host_memory_bytes)),
                        "host_memory_bytes",
                        "check the sizes that you allocate, and free the memory that a loop allocates");
    case ChildEnding::thread_limit:
      return past_limit(fmt::format("ran more than {} at once", counted(limits.threads, "host thread")), "threads",
                        "join some threads before you start more");
    case ChildEnding::file_limit:
      return past_limit(fmt::format("wrote more than {} to files", amount_of(limits.file_bytes)), "file_bytes",
                        "look for a loop that writes to a file and never ends");
  }
  return std::nullopt;
}

}  // namespace cudalab::backends
