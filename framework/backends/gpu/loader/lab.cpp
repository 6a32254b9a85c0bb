#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <vector>

#include "framework/backends/gpu/loader/recorder.hpp"
#include "framework/protocol/plugin/call.hpp"
#include "framework/protocol/plugin/loader.hpp"

namespace cudalab::gpu {
namespace {

using namespace std::chrono_literals;

constexpr int kWarmUps = 3;  ///< The first call is one of them.
/// No call starts that would take the repeats past this, so a slow function gets fewer.
constexpr Clock::duration kTimeForRepeats = 3s;
constexpr Clock::duration kLongestTracedCall = 2s;

class CardBackend : public protocol::Backend {
 public:
  explicit CardBackend(const Driver& driver) : driver_(driver) {}

  void* provide(const protocol::CallArgument& argument) override {
    void* address = argument.memory == MemoryKind::pageable
                        ? protocol::guarded_copy(argument.contents)
                        : driver_.allocate(argument.memory, argument.contents.size());
    arrays_.push_back({argument, address, {argument.contents.begin(), argument.contents.end()}});
    return address;
  }

  void fetch(const protocol::CallArgument& argument, const void* address) override {
    copy(argument, argument.contents.data(), address);
  }

  void on_supplied_call(std::string_view /*name*/) override {
    const Clock::time_point end = Clock::now() + std::chrono::microseconds(protocol::kSuppliedFunctionMicroseconds);
    while (Clock::now() < end) {
    }
  }

  /// Gives every array its first contents: the inputs, and poison in the outputs.
  void restore() const {
    for (const Array& array : arrays_) copy(array.argument, array.address, array.first.data());
    driver_.wait_until_idle();
  }

  bool has_managed_array() const {
    return std::ranges::any_of(arrays_,
                               [](const Array& array) { return array.argument.memory == MemoryKind::managed; });
  }

  /// Whether the latest call changed most of the bytes that the first one did. Sums made with atomics round
  /// differently each time, so the values themselves are not compared.
  bool repeated_the_work() const {
    std::size_t changed_at_first = 0, changed_again = 0;
    for (const Array& array : arrays_) {
      std::vector<std::byte> now(array.first.size());
      copy(array.argument, now.data(), array.address);
      if (now.empty() || std::memcmp(now.data(), array.argument.contents.data(), now.size()) == 0) continue;
      for (std::size_t i = 0; i < now.size(); ++i) {
        if (array.argument.contents[i] == array.first[i]) continue;
        ++changed_at_first;
        changed_again += now[i] != array.first[i] ? 1 : 0;
      }
    }
    return 2 * changed_again >= changed_at_first;
  }

 private:
  struct Array {
    protocol::CallArgument argument;  ///< Its contents become the first call's result.
    void* address;
    std::vector<std::byte> first;
  };

  /// The host copies managed memory itself, so that each call finds it on the host.
  void copy(const protocol::CallArgument& argument, void* to, const void* from) const {
    if (argument.contents.empty()) return;
    if (argument.memory == MemoryKind::device) return driver_.copy(to, from, argument.contents.size());
    std::memcpy(to, from, argument.contents.size());
  }

  const Driver& driver_;
  std::vector<Array> arrays_;
};

/// What the function prints is shown once.
void silence_output() {
  std::cout.flush();
  std::fflush(nullptr);
  const sandbox::Descriptor null(open("/dev/null", O_WRONLY));
  dup2(null.get(), STDOUT_FILENO);
  dup2(null.get(), STDERR_FILENO);
}

protocol::Entry lab_entry = nullptr;

/// Leaves the first call's result where it is.
void call_without_result(void* const* arguments, void* /*result*/) {
  alignas(std::max_align_t) std::array<std::byte, protocol::kResultBytes> unused{};
  lab_entry(arguments, unused.data());
}

class LabRun {
 public:
  explicit LabRun(const LoaderState& loader) : loader_(loader) {
    lab_entry = plugin_.find<protocol::Entry>(std::string(protocol::kEntryName).c_str());
  }

  void call_for_results() {
    latest_ = timed_call();
    call_.hand_back();
    summary_.samples_ns[0] = std::chrono::nanoseconds(latest_).count();
    summary_.sample_count = 1;
    silence_output();
    summary_.stage = Stage::repeating;
  }

  void call_for_time() {
    std::vector<std::int64_t> samples;
    const Clock::time_point deadline = Clock::now() + kTimeForRepeats;
    while (samples.size() < kWarmUps - 1 + kMostSamples && Clock::now() + latest_ < deadline) {
      latest_ = timed_call();
      samples.push_back(std::chrono::nanoseconds(latest_).count());
    }
    if (samples.empty())
      return summary_.time_note.set("the function is too slow to repeat, so the time is that of one cold call");
    if (!backend_.repeated_the_work()) {
      return summary_.time_note.set(
          "later calls left the output unwritten, so the time is that of the first, cold call");
    }
    if (samples.size() >= kWarmUps) samples.erase(samples.begin(), samples.begin() + (kWarmUps - 1));
    std::copy(samples.begin(), samples.end(), summary_.samples_ns.begin());
    summary_.sample_count = samples.size();
  }

  /// Tracing slows every launch, so it starts only now, and with a call that takes the cost of setting it up.
  void call_for_timeline() {
    if (latest_ > kLongestTracedCall)
      return summary_.timeline_note.set("no timeline: the function is too slow to repeat");
    if (!start_recording(loader_, backend_.has_managed_array() ? Prefetches::required : Prefetches::if_possible))
      return;
    timed_call();
    backend_.restore();
    restart_recording();
    invoke();
    finish_recording();
  }

 private:
  void invoke() {
    call_.invoke(summary_.stage == Stage::in_first_call ? lab_entry : call_without_result);
    loader_.driver.wait_until_idle();
  }

  Clock::duration timed_call() {
    backend_.restore();
    const Clock::time_point start = Clock::now();
    invoke();
    const Clock::duration taken = Clock::now() - start;
    LoaderState::check_last_error(plugin_);
    return taken;
  }

  const LoaderState& loader_;
  Summary& summary_ = loader_.report.summary;
  const protocol::MappedCallFile file_{sandbox::Descriptor(protocol::kLoaderCallFile).get()};
  CardBackend backend_{loader_.driver};
  const protocol::Call call_{file_, backend_};
  const Library plugin_ = loader_.load_plugin();
  Clock::duration latest_{};
};

}  // namespace

void run_lab(const LoaderState& loader) {
  LabRun run(loader);
  run.call_for_results();
  run.call_for_time();
  run.call_for_timeline();
  loader.report.summary.stage = Stage::finished;
  _exit(EXIT_SUCCESS);  // Not exit(): the student's threads and destructors must not run any more.
}

}  // namespace cudalab::gpu
