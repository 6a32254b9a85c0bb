#include <doctest/doctest.h>

#include <array>

#include "tests/unit/rules/small_lab.hpp"

namespace cudalab::rules {
namespace {

/// Each of two GPUs has two streams and a buffer, and makes one half of the output.
struct TwoGpuLab : SmallLab {
  std::array<TrackId, 2> first{one, two}, second{stream(), stream()};
  std::array<BufferId, 2> data{device, buffer(256)};
  std::array<ByteRange, 2> halves{kFirst, kSecond};

  TwoGpuLab() {
    for (const GpuId gpu : {0U, 1U}) {
      trace.tracks[first[gpu]].gpu = trace.tracks[second[gpu]].gpu = trace.buffers[data[gpu]].gpu = gpu;
    }
  }

  /// The kernel reads the whole buffer, so everything that was written there before reaches the output.
  void compute(TrackId on, BufferId memory, ByteRange written, std::uint64_t work) {
    const OpId id = at(11).kernel(on, {reading(memory, kBoth), writing(memory, written)});
    trace.operations[id].kernel = KernelRecord{.name = "work", .global_bytes = work};
  }

  ByteRange edge_of(GpuId gpu) const { return gpu == 0 ? ByteRange{124, 128} : ByteRange{128, 132}; }
  ByteRange interior_of(GpuId gpu) const { return gpu == 0 ? ByteRange{0, 124} : ByteRange{132, 256}; }

  void send(GpuId gpu, TrackId on, ByteRange bytes) {
    CopyRecord& record =
        trace.operations[at(12).copy(on, reading(data[gpu], bytes), writing(data[1 - gpu], bytes))].copy;
    record.from_gpu = gpu;
    record.to_gpu = 1 - gpu;
  }

  void download() {
    for (const GpuId gpu : {0U, 1U}) {
      copy(first[gpu], with_outputs(reading(data[gpu], halves[gpu])), writing(out, halves[gpu]));
    }
  }

  void last_step() {
    synchronize_device();
    for (const GpuId gpu : {0U, 1U}) compute(first[gpu], data[gpu], halves[gpu], 128);
    download();
  }
};

TEST_CASE_FIXTURE(TwoGpuLab, "work is added up for each GPU, whatever its streams") {
  compute(first[0], data[0], kFirst, 100);
  compute(second[0], data[0], kFirst, 200);
  compute(first[1], data[1], kSecond, 100);
  download();
  CHECK(verdict("work-share", {{"busiest", "gpu"}, {"at_most", "0.75"}}).empty());
  CHECK(verdict("work-share", {{"busiest", "gpu"}, {"at_most", "0.6"}}) ==
        "75% of the work (the loads and stores in global memory) is done by only one GPU; the limit is 60%. Look at "
        "the kernel `work` at line 11");
}

TEST_CASE_FIXTURE(TwoGpuLab, "GPUs that take turns do not overlap, although the streams of each do") {
  bool take_turns = false;
  SUBCASE("with a wait between them") { take_turns = true; }
  SUBCASE("with none") {}
  for (const GpuId gpu : {0U, 1U}) {
    compute(first[gpu], data[gpu], edge_of(gpu), 4);
    compute(second[gpu], data[gpu], interior_of(gpu), 124);
    if (take_turns) synchronize_device();
  }
  download();
  CHECK(verdict("unordered", {{"each", "kernels"}, {"with", "kernels"}}).empty());
  const std::string message = verdict("unordered", {{"each", "kernels"}, {"with", "kernels"}, {"other_gpu", "true"}});
  CHECK(message.empty() == !take_turns);
  CHECK(message.starts_with("none of the 4 kernels can run at the same time as any kernel of another GPU") ==
        take_turns);
}

TEST_CASE_FIXTURE(TwoGpuLab, "tiny kernels that overlap are a large share of the kernels, but not of the work") {
  for (const GpuId gpu : {0U, 1U}) compute(first[gpu], data[gpu], edge_of(gpu), 4);
  for (const GpuId gpu : {0U, 1U}) {
    synchronize_device();
    compute(first[gpu], data[gpu], interior_of(gpu), 124);
  }
  download();
  CHECK(verdict("unordered", {{"each", "kernels"}, {"with", "kernels"}, {"share", "0.5"}}).empty());
  CHECK(verdict("unordered", {{"each", "kernels"}, {"with", "kernels"}, {"share", "0.5"}, {"of", "work"}})
            .starts_with(
                "3% of the work of your kernels can run at the same time as another kernel; the lower limit is 50%"));
}

TEST_CASE_FIXTURE(TwoGpuLab, "a kernel can be kept to the memory of its own GPU") {
  compute(first[0], data[0], kFirst, 128);
  compute(first[1], data[1], kSecond, 128);
  download();
  const Keys keys{{"only", "device"}, {"own_gpu", "true"}};
  CHECK(verdict("kernel-memory", keys).empty());
  trace.operations[1].accesses.push_back(reading(data[0], edge_of(0)));
  CHECK(verdict("kernel-memory", {{"only", "device"}}).empty());
  CHECK(verdict("kernel-memory", keys).starts_with("the kernel `work` at line 11 runs on GPU 1, but reads "));
}

TEST_CASE_FIXTURE(TwoGpuLab, "the bytes of the copies that reach the output are added up") {
  send(0, first[0], kFirst);
  send(1, first[1], edge_of(1));
  last_step();
  send(0, first[0], kFirst);  // Nothing reads this.
  CHECK(verdict("bytes-copied", {{"by", "peer_copies"}, {"unit", "ints"}, {"at_most", "33"}}).empty());
  CHECK(verdict("bytes-copied", {{"by", "peer_copies"}, {"unit", "ints"}, {"at_most", "chunk"}}) ==
        "your peer copies move 33 ints in all; the limit is 32 ints (chunk). The largest is the peer copy at line 12, "
        "with 32 ints");
  CHECK(verdict("bytes-copied", {{"at_least", "256"}, {"at_most", "256"}}).empty());
  CHECK(verdict("bytes-copied", {{"by", "uploads"}, {"at_least", "1"}}) ==
        "your program has no upload whose result is used in the output");
}

constexpr const char* kNoneHidden =
    "0% of the bytes of your peer copies can move while both GPUs run a large kernel; the lower limit is 100%";

TEST_CASE_FIXTURE(TwoGpuLab, "halos overlap the interiors, and not the kernels of the edges") {
  bool beside_interiors = false;
  SUBCASE("with the interiors on the other stream") { beside_interiors = true; }
  SUBCASE("with only the edges on the other stream") {}
  for (const GpuId gpu : {0U, 1U}) {
    compute(beside_interiors ? second[gpu] : first[gpu], data[gpu], interior_of(gpu), 124);
    compute(beside_interiors ? first[gpu] : second[gpu], data[gpu], edge_of(gpu), 4);
    send(gpu, first[gpu], edge_of(gpu));
  }
  last_step();
  CHECK(verdict("peer-copies-overlap") == (beside_interiors ? "" : kNoneHidden));
}

TEST_CASE_FIXTURE(TwoGpuLab, "handing a half over at the start counts only as one halo") {
  send(0, first[0], kSecond);
  synchronize_device();
  for (const GpuId gpu : {0U, 1U}) {
    compute(second[gpu], data[gpu], interior_of(gpu), 124);
    compute(first[gpu], data[gpu], edge_of(gpu), 4);
    send(gpu, first[gpu], edge_of(gpu));
  }
  last_step();
  CHECK(verdict("peer-copies-overlap", {{"share", "0.6"}, {"halo", "1"}, {"unit", "ints"}}).empty());
  CHECK(verdict("peer-copies-overlap", {{"share", "0.6"}}).starts_with("5% of the bytes"));
}

TEST_CASE_FIXTURE(TwoGpuLab, "a halo that leaves after a whole step, and that the next step needs, overlaps nothing") {
  const std::array computed{event(), event()}, sent{event(), event()};
  for (const GpuId gpu : {0U, 1U}) {
    compute(first[gpu], data[gpu], halves[gpu], 128);
    record(computed[gpu], first[gpu]);
    wait(second[gpu], computed[gpu]);
    send(gpu, second[gpu], edge_of(gpu));
    record(sent[gpu], second[gpu]);
  }
  for (const GpuId gpu : {0U, 1U}) {
    wait(first[gpu], sent[1 - gpu]);
    compute(first[gpu], data[gpu], halves[gpu], 128);
  }
  download();
  CHECK(verdict("unordered", {{"each", "peer_copies"}, {"with", "kernels"}}).empty());
  CHECK(verdict("peer-copies-overlap") == kNoneHidden);
  CHECK(verdict("peer-copies-overlap", {{"share", "0"}}).empty());
}

}  // namespace
}  // namespace cudalab::rules
