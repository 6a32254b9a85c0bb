#include <doctest/doctest.h>

#include <algorithm>

#include "tests/unit/rules/small_lab.hpp"

namespace cudalab::rules {
namespace {

TEST_CASE_FIXTURE(SmallLab, "a stream for each half satisfies the rules on streams") {
  process(kFirst, one, one, out);
  process(kSecond, two, two, out);
  kernel(kDefaultStream, {});  // A dummy costs nothing.
  CHECK(verdict("kernels-compute-output").empty());
  CHECK(verdict("no-default-stream").empty());
  CHECK(verdict("independent-streams").empty());
  CHECK(verdict("only-needed-order").empty());
  CHECK(verdict("unordered", {{"each", "kernels"}, {"with", "copies"}}).empty());
  CHECK(verdict("streams-used", {{"at_least", "3"}}) ==
        "your program creates 2 streams, and the kernels that make the output run on 2 of them; the lower limit is 3");
  CHECK(verdict("operation-count", {{"of", "kernels"}, {"at_most", "1"}}) ==
        "your program makes its output with 2 kernels; the limit is 1");
  CHECK(verdict("copy-size", {{"at_most", "128"}}).empty());
  CHECK(verdict("copy-size", {{"at_most", "124"}}) ==
        "the upload at line 10 moves 128 bytes; the limit for one copy of one array is 124 bytes");
  CHECK(verdict("copy-size", {{"at_most", "32"}, {"unit", "ints"}}).empty());
  CHECK(verdict("copy-size", {{"at_most", "chunk - 1"}, {"unit", "ints"}}) ==
        "the upload at line 10 moves 32 ints; the limit for one copy of one array is 31 ints (chunk - 1)");
  CHECK(verdict("waits-by-event") ==
        "the kernel `work` at line 11 is on the same stream as the upload at line 10, but they must be on different "
        "streams");
}

TEST_CASE_FIXTURE(SmallLab, "a launch with no stream is blamed for the order that it makes") {
  process(kFirst, one, kDefaultStream, out);
  process(kSecond, two, kDefaultStream, out);
  CHECK(
      verdict("no-default-stream") ==
      "all 2 kernels ran on the default stream, because the launch at line 11 is not given a stream that you created");
  CHECK(verdict("unordered", {{"each", "kernels"}, {"with", "copies"}}).find("line 11 is on the default stream") !=
        std::string::npos);
}

TEST_CASE_FIXTURE(SmallLab, "results that the host copies keep their kernels") {
  SUBCASE("when all differ") {}
  SUBCASE("when all are equal") { outputs.assign(64, 5); }
  process(kFirst, one, one, staging);
  process(kSecond, two, two, staging);
  synchronize_device();
  Access store = writing(out, kBoth);
  store.at = {"program.cu", 30};
  host_code({reading(staging, kBoth), store});
  CHECK(verdict("kernels-compute-output").empty());
  CHECK(verdict("streams-used", {{"at_least", "2"}}).empty());

  outputs[40] += 5000;
  CHECK(verdict("kernels-compute-output") ==
        "1 element of `out` did not come from a kernel. The first is out[40]: the host wrote it at line 30, and no "
        "kernel had computed that value");
}

TEST_CASE_FIXTURE(SmallLab, "a kernel that passes the host's answer along has not computed it") {
  host_code({reading(in, kBoth), writing(staging, kBoth)});
  at(20).copy(one, reading(staging, kBoth), with_outputs(writing(device, kBoth)));
  kernel(one, {reading(device, kBoth), writing(device, kBoth)});
  copy(one, with_outputs(reading(device, kBoth)), writing(out, kBoth));
  CHECK(verdict("kernels-compute-output") ==
        "the host computes `out`, and the kernels only pass it on: the upload at line 20 already holds the finished "
        "values");
}

TEST_CASE_FIXTURE(SmallLab, "results that go through pageable memory and back keep their kernel") {
  const Access results = with_outputs(reading(device, kBoth));
  kernel(one, {writing(device, kBoth)});
  add({.kind = OpKind::copy, .track = one, .accesses = {results}, .copy = {MemoryKind::device, MemoryKind::pageable}});
  const OpId upload = add({.kind = OpKind::copy, .track = one, .accesses = {with_outputs(writing(device, kBoth))}});
  kernel(one, {reading(device, kBoth), writing(device, kBoth)});
  copy(one, results, writing(out, kBoth));
  CHECK(verdict("operation-count", {{"of", "kernels"}, {"at_least", "2"}}).empty());
  trace.operations[upload].accesses[0].values[0] = std::byte{7};
  CHECK(verdict("operation-count", {{"of", "kernels"}, {"at_most", "1"}}).empty());
}

TEST_CASE_FIXTURE(SmallLab, "pool memory is reused only in stream order") {
  for (const TrackId track : {one, two, one, two, one}) {
    const BufferId scratch = buffer(100);
    trace.buffers[scratch].allocated_by = add({.kind = OpKind::allocate, .track = track, .buffer = scratch});
    add({.kind = OpKind::release, .track = track, .buffer = scratch});
  }
  CHECK(verdict("memory-held", {{"of", "device"}, {"at_most", "200"}}).empty());
  CHECK(verdict("memory-held", {{"of", "device"}, {"at_most", "199"}}) ==
        "your program holds 200 bytes of device memory at the same time; the limit is 199 bytes");
}

TEST_CASE_FIXTURE(SmallLab, "work must be waited for before the function returns") {
  process(kFirst, one, one, out);
  process(kSecond, two, two, out);
  synchronize(two);
  trace.returned = add({.kind = OpKind::marker});
  CHECK(verdict("work-finished") ==
        "your function returns while 3 operations may still be running, because the host has not waited. The last is "
        "the download at line 12 on stream 1");
  synchronize(one);
  trace.returned = add({.kind = OpKind::marker});
  CHECK(verdict("work-finished").empty());
}

TEST_CASE_FIXTURE(SmallLab, "a counter can keep to the buffers that an argument is copied to") {
  process(kBoth, one, one, out);
  Counters loads;
  loads[Counter::global_loads] = 64;
  trace.operations[1].kernel =
      KernelRecord{.lines = {{{"program.cu", 3}, device, loads}, {{"program.cu", 4}, staging, loads}}};
  CHECK(verdict("counter", {{"of", "global_loads"}, {"buffer", "in"}, {"at_most", "64"}}).empty());
  CHECK(verdict("counter", {{"of", "global_loads"}, {"at_most", "64"}}) ==
        "your kernels have 128 global loads; the limit is 64. Look first at line 3");
}

TEST_CASE_FIXTURE(SmallLab, "a counter's limit is given in the lab's unit") {
  process(kBoth, one, one, out);
  Counters counters;
  counters[Counter::global_load_bytes] = 1024;
  counters[Counter::global_store_sectors] = 64;
  counters[Counter::global_store_needed_sectors] = 8;
  trace.operations[1].kernel = KernelRecord{.lines = {{{"program.cu", 3}, device, counters}}};
  CHECK(verdict("counter", {{"of", "global_load_bytes"}, {"unit", "floats"}, {"at_most", "256"}}).empty());
  CHECK(verdict("counter", {{"of", "global_load_bytes"}, {"unit", "floats"}, {"at_most", "6 * chunk"}}) ==
        "your kernels load 256 floats from global memory; the limit is 192 floats (6 * chunk). Look first at line 3");
  CHECK(verdict("counter",
                {{"of", "global_store_sectors"}, {"per", "global_store_needed_sectors"}, {"at_most", "1.25"}}) ==
        "your stores move 8 times as much memory as they need; the limit is 1.25 times. Look first at line 3. Run "
        "`cudalab explain coalescing`");
  CHECK_THROWS_WITH(verdict("counter", {{"of", "shuffles"}, {"unit", "ints"}, {"at_most", "1"}}),
                    "`unit` works only with counters of bytes, and without `per`");
}

TEST_CASE_FIXTURE(SmallLab, "a counter's message says what a ratio of bytes means") {
  process(kBoth, one, one, out);
  Counters counters;
  counters[Counter::global_load_bytes] = 1024;
  counters[Counter::global_loads] = 256;
  trace.operations[1].kernel = KernelRecord{.lines = {{{"program.cu", 3}, device, counters}}};
  CHECK(verdict("counter", {{"of", "global_load_bytes"}, {"per", "global_loads"}, {"at_least", "12"}})
            .starts_with("on average, one load of a thread moves 4 bytes; the lower limit is 12 bytes"));
}

TEST_CASE_FIXTURE(SmallLab, "the line to blame is the one that pulls a ratio past its limit") {
  process(kBoth, one, one, out);
  Counters vectors, scalars;
  vectors[Counter::global_load_bytes] = 1600;
  scalars[Counter::global_load_bytes] = 400;
  vectors[Counter::global_loads] = scalars[Counter::global_loads] = 100;
  trace.operations[1].kernel =
      KernelRecord{.lines = {{{"program.cu", 3}, device, vectors}, {{"helper.cuh", 4}, device, scalars}}};
  CHECK(verdict("counter", {{"of", "global_load_bytes"}, {"per", "global_loads"}, {"at_least", "12"}})
            .find("Look first at line 4 of helper.cuh") != std::string::npos);
  CHECK(verdict("counter", {{"of", "global_load_bytes"}, {"minus", "global_loads"}, {"at_most", "1800"}}).empty());
  CHECK_FALSE(
      verdict("counter", {{"of", "global_load_bytes"}, {"minus", "global_loads"}, {"at_most", "1799"}}).empty());
  CHECK(verdict("counter", {{"of", "global_loads"}, {"at_least", "200.5"}}) ==
        "your kernels have 200 global loads; the lower limit is 201");
}

TEST_CASE_FIXTURE(SmallLab, "passes, and counters with `each_kernel`, are judged for each kernel alone") {
  at(10).copy(one, reading(in, kBoth), writing(device, kBoth));
  for (const auto& [name, bytes] : {std::pair{"move", 256}, {"move", 256}, {"move", 8}, {"count", 256}}) {
    KernelRecord record{.name = name};
    record.totals[Counter::global_store_bytes] = bytes;
    record.lines.push_back({.counters = record.totals});
    const OpId id = at(11).kernel(one, {reading(device, kBoth), writing(device, kBoth)});
    trace.operations[id].kernel = record;
  }
  at(13).copy(one, with_outputs(reading(device, kBoth)), writing(out, kBoth));
  CHECK(verdict("kernel-passes", {{"size", "64"}, {"unit", "ints"}, {"at_most", "2"}}).empty());
  CHECK(verdict("kernel-passes", {{"size", "64"}, {"unit", "ints"}, {"at_most", "1"}}) ==
        "`move` makes 2 passes; the limit is 1. A pass is a launch that stores at least 64 ints");
  CHECK(verdict("counter", {{"of", "global_store_bytes"}, {"each_kernel", "true"}, {"at_most", "520"}}).empty());
  CHECK(verdict("counter", {{"of", "global_store_bytes"}, {"each_kernel", "true"}, {"at_most", "519"}})
            .starts_with("in the launches of `move` alone, your kernels store 520 bytes"));
  CHECK(verdict("unordered", {{"each", "memsets"}, {"with", "kernels"}, {"if_any", "true"}}).empty());
  CHECK_FALSE(verdict("unordered", {{"each", "memsets"}, {"with", "kernels"}}).empty());
}

TEST_CASE_FIXTURE(SmallLab, "a warp's share of the work is in instructions") {
  process(kBoth, one, one, out);
  KernelRecord& kernel = trace.operations[1].kernel.emplace(KernelRecord{.name = "work", .longest_warp = 250});
  kernel.totals[Counter::instructions] = 1000;
  CHECK(verdict("work-share", {{"busiest", "warp"}, {"at_most", "0.25"}}).empty());
  CHECK(verdict("work-share", {{"busiest", "warp"}, {"at_most", "0.2"}})
            .starts_with("25% of the work (the instructions) is done by only one warp at a time; the limit is 20%"));
}

TEST_CASE_FIXTURE(SmallLab, "a limit on the lanes in use is given in lanes") {
  process(kBoth, one, one, out);
  Counters counters;
  counters[Counter::instructions] = 10;
  counters[Counter::thread_instructions] = 80;
  trace.operations[1].kernel = KernelRecord{.lines = {{{"program.cu", 3}, std::nullopt, counters}}};
  CHECK(verdict("counter", {{"of", "thread_instructions"}, {"per", "instructions"}, {"at_least", "8"}}).empty());
  CHECK(verdict("counter", {{"of", "thread_instructions"}, {"per", "instructions"}, {"at_least", "16"}})
            .starts_with("on average, 8 of the 32 lanes of a warp are in use; the lower limit is 16"));
}

TEST_CASE_FIXTURE(SmallLab, "a footprint counts each byte once in each launch, and once in each copy") {
  at(10).copy(one, reading(in, kBoth), writing(device, kBoth));
  for (int round = 0; round < 3; ++round) at(11).kernel(one, {reading(device, kFirst), writing(device, kFirst)});
  at(12).kernel(one, {reading(device, kBoth), writing(device, kBoth)});
  at(13).copy(one, with_outputs(reading(device, kBoth)), writing(out, kBoth));
  kernel(two, {writing(staging, kBoth)});  // Its result is not used.
  CHECK(verdict("footprint", {{"at_most", "640"}}).empty());
  CHECK(verdict("footprint", {{"unit", "ints"}, {"at_most", "4 * chunk"}}) ==
        "your 4 kernels together touch 160 ints of memory; the limit is 128 ints (4 * chunk). Look at the kernel "
        "`work` at line 11");
  CHECK(verdict("footprint", {{"for", "uploads"}, {"at_most", "256"}}).empty());
  CHECK(verdict("footprint", {{"for", "uploads"}, {"at_most", "255"}}) ==
        "your upload touches 256 bytes of memory; the limit is 255 bytes. Look at the upload at line 10");
  CHECK(verdict("footprint", {{"for", "library_calls"}, {"at_most", "0"}}).empty());
}

TEST_CASE_FIXTURE(SmallLab, "launches of one block share the work only if they can run at the same time") {
  bool at_the_same_time = false;
  SUBCASE("on two streams") { at_the_same_time = true; }
  SUBCASE("on one stream") {}
  process(kFirst, one, one, out);
  process(kSecond, at_the_same_time ? two : one, at_the_same_time ? two : one, out);
  const OpId dummy = kernel(stream(), {});
  for (const OpId id : {OpId{1}, OpId{4}, dummy}) {
    trace.operations[id].kernel =
        KernelRecord{.name = "work", .global_bytes = 256, .busiest_thread_bytes = 8, .busiest_block_bytes = 256};
  }
  CHECK(verdict("work-share", {{"busiest", "thread"}, {"at_most", "1 / 32"}}).empty());
  CHECK(verdict("work-share", {{"busiest", "thread"}, {"at_most", "1 / 64"}}).empty() == at_the_same_time);
  CHECK(verdict("work-share", {{"busiest", "stream"}, {"at_most", "0.5"}}).empty() == at_the_same_time);
  CHECK(verdict("work-share", {{"busiest", "block"}, {"at_most", "0.5"}}) ==
        (at_the_same_time ? ""
                          : "100% of the work (the loads and stores in global memory) is done by only one block at a "
                            "time; the limit is 50%. Look at the kernel `work` at line 11"));
}

TEST_CASE_FIXTURE(SmallLab, "repeated work counts only where it is most of the work") {
  process(kFirst, one, one, out);
  process(kSecond, two, two, out);
  const auto verdict_with = [&](std::uint64_t bytes, std::uint64_t repeated) {
    trace.operations[1].kernel = KernelRecord{.name = "work", .global_bytes = bytes, .repeated_store_bytes = repeated};
    trace.operations[4].kernel = KernelRecord{.global_bytes = 1000};
    return verdict("no-repeated-work");
  };
  CHECK(verdict_with(4000, 124).empty());
  CHECK(verdict_with(900, 384).empty());
  CHECK(verdict_with(4000, 384) ==
        "the blocks of the kernel `work` at line 11 repeat each other's work: on average, each result is stored 4 "
        "times, by different blocks");
}

TEST_CASE_FIXTURE(SmallLab, "the host may hand results back to the device, but not change them") {
  process(kBoth, one, one, staging);
  synchronize(one);
  host_code({reading(staging, kBoth), writing(staging, kBoth)});
  const OpId upload = at(20).copy(one, reading(staging, kBoth), with_outputs(writing(device, kBoth)));
  kernel(one, {reading(device, kBoth), writing(device, kBoth)});
  copy(one, with_outputs(reading(device, kBoth)), writing(out, kBoth));
  std::vector<std::byte>& uploaded = trace.operations[upload].accesses[1].values;
  std::rotate(uploaded.begin(), uploaded.begin() + 8, uploaded.end());
  std::fill_n(uploaded.begin(), 4, std::byte{0});
  CHECK(verdict("no-host-computation").empty());
  uploaded[6] = std::byte{1};
  CHECK(verdict("no-host-computation").ends_with("the upload at line 20 sends values that no kernel computed"));
}

TEST_CASE_FIXTURE(SmallLab, "between kernels, the host may reset a counter in managed memory, and no more") {
  std::uint64_t bytes = 0;
  SUBCASE("a counter") { bytes = 8; }
  SUBCASE("an array") { bytes = 12; }
  const BufferId managed = buffer(256, MemoryKind::managed);
  host_code({writing(managed, kBoth)});
  kernel(one, {reading(managed, kBoth), writing(managed, kBoth)});
  synchronize(one);
  host_code({reading(managed, kBoth), writing(managed, {0, bytes})});
  kernel(one, {reading(managed, kBoth), writing(device, kBoth)});
  copy(one, with_outputs(reading(device, kBoth)), writing(out, kBoth));
  CHECK(verdict("no-host-computation").empty() == (bytes == 8));
}

TEST_CASE_FIXTURE(SmallLab, "every graph that was built is counted, whether or not it was launched") {
  trace.resources.resize(trace.resources.size() + 3, {.kind = ResourceKind::graph});
  CHECK(verdict("operation-count", {{"of", "graphs_built"}, {"at_most", "3"}}).empty());
  CHECK(verdict("operation-count", {{"of", "graphs_built"}, {"at_most", "2"}}) ==
        "your program captures or creates 3 graphs; the limit is 2");
}

TEST_CASE_FIXTURE(SmallLab, "forbidden names match by their beginning") {
  CHECK(verdict("forbidden", {{"headers", "cub/"}, {"functions", "cufft"}}).empty());
  CHECK(verdict("forbidden", {{"headers", "thrust/"}}) ==
        "your code includes <thrust/sort.h>, which this lab does not allow");
  CHECK(verdict("forbidden", {{"headers", "cuda/"}}) == "your code includes <cuda/...>, which this lab does not allow");
  CHECK(verdict("forbidden", {{"functions", "cublas"}}) ==
        "your code uses cublasSgemm_v2, which this lab does not allow");
}

TEST_CASE_FIXTURE(SmallLab, "a rule that lacks a key says which") {
  CHECK_THROWS_WITH(verdict("streams-used"), "it needs `at_least` or `at_most`");
  CHECK_THROWS_WITH(
      verdict("unordered"),
      "`each` must be one of kernels, uploads, downloads, copies, peer_copies, device_copies, memsets, library_calls, "
      "cublas_calls, curand_calls or cufft_calls");
}

}  // namespace
}  // namespace cudalab::rules
