#include "framework/detectors/runtime/stops.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/text.hpp"

namespace cudalab::detectors {
namespace {

constexpr const char* kLimitReached = "the limit was reached here";

std::string_view plural_of(Counted what) {
  switch (what) {
    case Counted::operations:
      break;
    case Counted::allocations:
      return "allocations";
    case Counted::handles:
      return "streams, events and graphs";
    case Counted::graph_nodes:
      return "graph nodes";
    case Counted::threads:
      return "host threads";
  }
  return "operations, such as copies, launches and waits";
}

}  // namespace

Finding too_many(Counted what, const Limits& limits, const SourceLine& at) {
  return {.kind = FindingKind::limit,
          .message = fmt::format("the program made more than {} {} (the limit `operations`)", limits.operations,
                                 plural_of(what)),
          .locations = located(at, kLimitReached),
          .help =
              "check that the loop around this call ends. If it does, the program may just be too slow: make fewer "
              "calls that each do more work"};
}

Finding too_much_memory(const Buffer& buffer, std::uint64_t in_use, const Limits& limits) {
  const bool host = seen_by_both(buffer.kind);
  const std::uint64_t most = host ? limits.host_memory_bytes : limits.device_memory_bytes;
  return {.kind = FindingKind::limit,
          .message = fmt::format("allocating {} more would use more than {} of {} memory (the limit `{}`)",
                                 counted(buffer.size, "byte"), amount_of(most), host ? "pinned and managed" : "device",
                                 host ? "host_memory_bytes" : "device_memory_bytes"),
          .locations = located(buffer.made_at, "allocated here"),
          .notes = {fmt::format("{} bytes are already in use", in_use)},
          .help = buffer.size > most ? "check the size, or use a smaller input"
                                     : "free or reuse the buffers that you no longer need, or use a smaller input"};
}

Finding too_much_traffic(std::uint64_t most_bytes, const SourceLine& at) {
  return {.kind = FindingKind::limit,
          .message = fmt::format("the program moved more than {} between the host and the device (half of the limit "
                                 "`host_memory_bytes`)",
                                 amount_of(most_bytes)),
          .locations = located(at, kLimitReached),
          .help = "look for a loop that never ends, or that copies the whole array in every iteration"};
}

Finding argument_too_large(std::string_view name, std::string_view reason) {
  return {.kind = FindingKind::limit, .message = fmt::format("`{}` cannot be allocated: {}", name, reason)};
}

Finding calls_out_of_time(const RepeatedCall& busiest, const Limits& limits) {
  return {
      .kind = FindingKind::timeout,
      .message = fmt::format("a loop of CUDA calls was still running after {} (the limit `run_seconds`)",
                             counted(limits.run_seconds, "second")),
      .locations = located(busiest.at, fmt::format("this {} took most of that time",
                                                   busiest.call == "launch" ? "launch" : "call of " + busiest.call)),
      .help =
          "check that the condition of the loop around this line can become false. If it can, the program may just be "
          "too slow for this limit"};
}

Finding launches_out_of_instructions(std::uint64_t launches, const SourceLine& at, const Limits& limits) {
  return {.kind = FindingKind::timeout,
          .message = fmt::format("the program launched {}, and together they ran more than {} warp instructions (the "
                                 "limit `warp_instructions`)",
                                 counted(launches, "kernel"), limits.warp_instructions),
          .locations = located(at, kLimitReached),
          .help =
              "check that the host loop around this launch ends. If it does, the program may just be too slow for this "
              "limit: use a smaller input or fewer iterations"};
}

Finding deadlock(const std::vector<StuckThread>& threads, const SourceLine& callback_queued_at) {
  Finding finding{.kind = FindingKind::timeout,
                  .message = "the program is deadlocked: each of its threads waits for another one",
                  .help =
                      "release a lock before you wait for something that needs it, and always take locks in the "
                      "same order"};
  for (const StuckThread& thread : threads) {
    switch (thread.state) {
      case StuckThread::State::in_cuda_call:
        add_location(finding, thread.at, fmt::format("{} waits for a callback", thread.call));
        break;
      case StuckThread::State::blocked:
        add_location(finding, thread.at, "a thread waits here");
        break;
      case StuckThread::State::blocked_callback:
        add_location(finding, thread.at, "the callback waits here");
        break;
    }
  }
  add_location(finding, callback_queued_at, "the callback was queued here");
  return finding;
}

Finding unsupported_feature(std::string_view feature, const SourceLine& at) {
  return {.kind = FindingKind::unsupported,
          .message = fmt::format("the emulator does not support {}", feature),
          .locations = located(at, "used here"),
          .help = "this is not a mistake in your program. docs/cuda-support.md lists what the emulator can run"};
}

Finding damaged_connection(std::string_view symptom) {
  return {.kind = FindingKind::host_crash,
          .message = fmt::format("the program damaged its connection to the device: {}", symptom),
          .help = "look for host code that writes outside an array, or that writes to a file that it did not open"};
}

Finding stopped_by_host(FindingKind kind, std::string_view text, const SourceLine& at) {
  const std::size_t line_end = std::min(text.find('\n'), text.size());
  return {.kind = kind,
          .message = std::string(text.substr(0, line_end)),
          .locations = located(at, "the program stopped here"),
          .help = std::string(text.substr(std::min(line_end + 1, text.size())))};
}

Finding found_by_host(FindingKind kind, std::string_view text, const SourceLine& at, const SourceLine& allocated_at,
                      const SourceLine& freed_at) {
  std::vector<std::string_view> parts = lines_of(text);
  parts.resize(3);
  Finding finding{.kind = kind,
                  .message = std::string(parts[0]),
                  .locations = located(at, std::string(parts[1])),
                  .help = std::string(parts[2])};
  add_location(finding, freed_at, "freed here");
  add_location(finding, allocated_at, "allocated here");
  return finding;
}

std::string printing_cut_note(std::uint64_t most_bytes) {
  return fmt::format(
      "\n[cudalab: kernels have printed {} (half of the limit `output_bytes`). The program goes on, but "
      "what kernels print from here on is not shown.]\n",
      amount_of(most_bytes));
}

}  // namespace cudalab::detectors
