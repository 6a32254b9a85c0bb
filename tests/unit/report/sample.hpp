#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <string>

#include "framework/support/files.hpp"
#include "grader/result/result.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/text.hpp"

/// Results made by hand, for every format's tests.
namespace cudalab::test {

/// Holds text against its file in golden/. With CUDALAB_UPDATE_GOLDEN set, the file is rewritten first.
inline void check_golden(const std::string& name, const std::string& text) {
  const std::filesystem::path file = source_path("tests/unit/report/golden") / name;
  if (std::getenv("CUDALAB_UPDATE_GOLDEN") != nullptr) write_file(file, text);
  CHECK(text == read_file(file));
}

inline SourceLine sample_line(int line) { return {"labs/pipe/pipe.cu", line}; }

inline Trace trace_with_streams(std::uint32_t streams) {
  Trace trace{.device = "Test GPU", .tracks = {Track{}}};
  for (std::uint32_t number = 1; number <= streams; ++number)
    trace.tracks.push_back({TrackKind::created_stream, number});
  return trace;
}

inline Operation& add_operation(Trace& trace, OpKind kind, TrackId track, double start_us, double end_us) {
  trace.duration_us = std::max(trace.duration_us, end_us);
  Operation& operation =
      trace.operations.emplace_back(Operation{.kind = kind, .track = track, .start_us = start_us, .end_us = end_us});
  if (kind == OpKind::kernel) operation.kernel = KernelRecord{.name = "add", .grid = {64}, .block = {256}};
  return operation;
}

inline Finding sample_race() {
  return {
      .kind = FindingKind::stream_race,
      .message = "the upload of chunk 2 can overwrite `d_in` while the kernel for chunk 0 still reads it",
      .locations = {{sample_line(5), "reads bytes 0..65535 on stream 2"}, {sample_line(4), "writes them on stream 1"}},
      .notes = {"nothing orders the two"},
      .help = "record an event after the kernel, and make stream 1 wait for it before the buffer is reused",
      .operations = {3, 5}};
}

/// Two chunks, each uploaded on stream 1, then computed and downloaded on stream 2.
inline std::shared_ptr<const Trace> sample_trace(double scale, bool racy) {
  Trace trace = trace_with_streams(2);
  trace.buffers.push_back({.size = 65536, .name = "d_in"});
  for (OpId chunk = 0; chunk < 2; ++chunk) {
    const auto add = [&](OpKind kind, TrackId track, double start, double end, int line) -> Operation& {
      Operation& operation =
          add_operation(trace, kind, track, (400 * chunk + start) * scale, (400 * chunk + end) * scale);
      operation.at = sample_line(line);
      return operation;
    };
    add(OpKind::copy, 1, 0, 400, 4).bytes = 65536;
    add(OpKind::event_record, 1, 400, 400, 4).call = "cudaEventRecord";
    add(OpKind::event_wait, 2, 400, 400, 4).after = {{5 * chunk + 1, Reason::event}};
    Operation& kernel = add(OpKind::kernel, 2, 400, 500, 5);
    kernel.accesses.push_back({.bytes = ByteSet({0, 65536})});
    Counters& counters = kernel.kernel->totals;
    counters[Counter::instructions] = 5120;
    counters[Counter::global_load_bytes] = 65536;
    counters[Counter::global_load_requests] = 512;
    counters[Counter::global_load_sectors] = 4096;
    counters[Counter::global_load_needed_sectors] = 2048;
    kernel.kernel->lines.push_back({.at = sample_line(1), .counters = counters});
    Operation& download = add(OpKind::copy, 2, 500, 700, 6);
    download.copy = {MemoryKind::device, MemoryKind::pinned};
    download.bytes = 65536;
  }
  if (racy) trace.findings.push_back(sample_race());
  return std::make_shared<const Trace>(std::move(trace));
}

inline Sources sample_sources() {
  return {{"labs/pipe/pipe.cu",
           "__global__ void add(int* a) { a[0] += a[2 * threadIdx.x]; }\n\nvoid solve(int* a, int n) {\n"
           "  cudaMemcpyAsync(d_in, a, bytes, cudaMemcpyHostToDevice, copy);\n"
           "  add<<<blocks, 256, 0, compute>>>(d_in);\n"
           "  cudaMemcpyAsync(a, d_in, bytes, cudaMemcpyDeviceToHost, compute);\n}\n"}};
}

inline LabResult failing_lab() {
  return {.id = "pipe",
          .title = "A pipeline",
          .status = LabStatus::fail,
          .score = 6,
          .max_score = 10,
          .checks = {{.id = "output", .title = "output is right", .passed = true, .score = 6, .max_score = 6},
                     {.id = "races",
                      .title = "no races",
                      .max_score = 3,
                      .message = "case two has a race",
                      .help = "wait for an event",
                      .lines = {sample_line(4)}},
                     {.id = "overlap", .title = "copies overlap", .skipped = true, .max_score = 1}},
          .cases = {{.name = "one", .passed = true, .printed = "n = 1\n"}, {.name = "two", .printed = "n = 2\n"}},
          .findings = {sample_race()},
          .timing = {{.case_name = "two",
                      .device = "Test GPU",
                      .student_ms = 1.1,
                      .solution_ms = 0.88,
                      .copies_ms = 1,
                      .kernels_ms = 0.2,
                      .cpu_reference_ms = 0.0421,
                      .student_trace = sample_trace(1, true),
                      .solution_trace = sample_trace(0.8, false)}},
          .sources = sample_sources()};
}

inline Compilation failed_compilation() {
  return {.succeeded = false,
          .output = "old.cu(3): error: identifier \"cudaThreadSynchronize\" is undefined\n",
          .diagnostics = {{{"old.cu", 3}, true, "identifier \"cudaThreadSynchronize\" is undefined"}},
          .notes = {"CUDA 13 removed it; call cudaDeviceSynchronize"}};
}

/// A lab that passes, one that fails, one that does not compile and one that is missing.
inline Result graded_result() {
  const Check right = failing_lab().checks.front();
  const Check unjudged{.id = "output", .title = "output is right", .max_score = 4, .message = "it does not compile"};
  return {.seed = 7,
          .labs = {{.id = "first", .status = LabStatus::pass, .score = 6, .max_score = 6, .checks = {right}},
                   failing_lab(),
                   {.id = "old",
                    .status = LabStatus::fail,
                    .max_score = 4,
                    .compilation = failed_compilation(),
                    .checks = {unjudged}},
                   {.id = "absent", .max_score = 5, .problem = "absent.cu was not handed in"}}};
}

/// With a lab of every status.
inline Result sample_result() {
  Result result = graded_result();
  result.labs.push_back(
      {.id = "texture", .status = LabStatus::unsupported, .max_score = 10, .problem = "textures are not supported"});
  result.labs.push_back(
      {.id = "faulty", .status = LabStatus::error, .max_score = 10, .problem = "lab.yaml:3: unknown key `titel`"});
  return result;
}

inline ProgramResult sample_program() {
  return {.exit_code = 3, .findings = {sample_race()}, .traces = {sample_trace(1, true)}, .sources = sample_sources()};
}

}  // namespace cudalab::test
