// What a run costs before any kernel: starting its processes, passing arrays, recording host accesses, and API calls.

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <span>
#include <stdexcept>

#include "framework/backends/emulated/run.hpp"

namespace {

using namespace cudalab;

enum Work { nothing, walk, stride, scatter, calls };

constexpr const char* kGlue = R"(
  void solve(int, int*, int);
  extern "C" void cudalab_call_v1(void* const* arguments, void*) {
    solve(*static_cast<int*>(arguments[0]), *static_cast<int**>(arguments[1]), *static_cast<int*>(arguments[2]));
  })";

protocol::Argument scalar(int value) {
  const auto bytes = std::as_bytes(std::span(&value, 1));
  return {.bytes = {bytes.begin(), bytes.end()}};
}

/// Of this process and all that it has waited for.
double processor_ms() {
  double total = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval time : {usage.ru_utime, usage.ru_stime}) total += time.tv_sec * 1e3 + time.tv_usec / 1e3;
  }
  return total;
}

void measure(const compile::Build& build, const char* name, Work work, MemoryKind memory, int count) {
  constexpr int kRuns = 30;
  const protocol::Argument values{"values", protocol::ArgumentKind::array, memory,
                                  std::vector<std::byte>(count * sizeof(int))};
  const backends::RunRequest request{.call = {{scalar(work), values, scalar(count)}}};
  std::chrono::duration<double, std::milli> quickest = std::chrono::hours(1);
  const double before = processor_ms();
  for (int i = 0; i < kRuns; ++i) {
    const auto start = std::chrono::steady_clock::now();
    if (backends::run_on_emulator(build, request).ending != backends::Ending::returned) throw std::runtime_error(name);
    quickest = std::min<decltype(quickest)>(quickest, std::chrono::steady_clock::now() - start);
  }
  fmt::print("{:<48}{:>10.1f}{:>14.1f}\n", name, quickest.count(), (processor_ms() - before) / kRuns);
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  constexpr int kMillion = 1 << 20;
  const compile::Build build = compile::build({.sources = {WORK_FILE}, .glue = kGlue});
  if (!build.succeeded) throw std::runtime_error(build.output);
  fmt::print("{:<48}{:>10}{:>14}\n", "one run", "best ms", "processor ms");
  measure(build, "nothing", nothing, MemoryKind::pinned, 1);
  measure(build, "1000 API calls", calls, MemoryKind::pinned, 1);
  measure(build, "a pageable array of 2^20 ints, untouched", nothing, MemoryKind::pageable, kMillion);
  measure(build, "  written in order", walk, MemoryKind::pageable, kMillion);
  measure(build, "a pinned array of 2^20 ints, untouched", nothing, MemoryKind::pinned, kMillion);
  measure(build, "  written in order", walk, MemoryKind::pinned, kMillion);
  measure(build, "  written by columns", stride, MemoryKind::pinned, kMillion);
  measure(build, "  written at scattered places", scatter, MemoryKind::pinned, kMillion);
}
