// Times the checks between operations on a pipeline in which every stream hands its results to the next.
// usage: bench_order OPERATIONS STREAMS
#include <fmt/format.h>
#include <sys/resource.h>

#include <chrono>
#include <string>

#include "framework/detectors/operations/trace_checks.hpp"
#include "tests/support/trace_builder.hpp"

namespace {

using cudalab::test::reading;
using cudalab::test::writing;

cudalab::Trace pipeline(std::size_t operations, std::size_t stream_count) {
  constexpr std::uint64_t kChunk = 4096;
  cudalab::test::TraceBuilder program;
  const auto host = program.buffer(kChunk * operations, cudalab::MemoryKind::pinned);
  const auto slots = program.buffer(kChunk * stream_count), results = program.buffer(kChunk * operations);
  const auto table = program.buffer(kChunk);
  const auto baton = program.event();
  std::vector<cudalab::TrackId> streams(stream_count);
  for (cudalab::TrackId& stream : streams) stream = program.stream();
  const auto chunk = [](std::uint64_t index) { return cudalab::ByteRange{index * kChunk, (index + 1) * kChunk}; };

  for (std::uint64_t turn = 1; program.trace.operations.size() < operations; ++turn) {
    const std::size_t slot = turn % stream_count;
    program.at(1).copy(streams[slot], reading(host, chunk(turn)), writing(slots, chunk(slot)));
    if (turn > 1) program.at(2).wait(streams[slot], baton);
    program.at(3).kernel(streams[slot], {reading(slots, chunk(slot)), reading(table, chunk(0)),
                                         reading(results, chunk(turn - 1)), writing(results, chunk(turn))});
    program.at(4).record(baton, streams[slot]);
    program.at(5).copy(streams[slot], reading(results, chunk(turn)), writing(host, chunk(turn)));
    if (turn % 1000 == 0) program.at(6).synchronize(streams[slot]);
  }
  // Races at the very end show that the whole trace was checked.
  program.at(7).host_code({writing(host, {0, kChunk * operations})});
  program.at(8).kernel(streams[0], {writing(table, chunk(0))});
  return std::move(program.trace);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: bench_order OPERATIONS STREAMS");
  cudalab::Trace trace = pipeline(std::stoul(argv[1]), std::stoul(argv[2]));
  const auto began = std::chrono::steady_clock::now();
  cudalab::detectors::check_trace(trace);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{} operations on {} streams: {:.3f} s, {} MB at the peak, {} findings\n", trace.operations.size(),
             argv[2], took.count(), usage.ru_maxrss / 1024, trace.findings.size());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
