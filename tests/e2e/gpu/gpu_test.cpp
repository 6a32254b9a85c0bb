#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "framework/support/files.hpp"
#include "tests/support/canaries.hpp"
#include "tests/support/command.hpp"
#include "tests/support/paths.hpp"

using namespace cudalab;
using namespace cudalab::test;
using nlohmann::json;

namespace {

struct Reported {
  Finished finished;
  json report;

  bool says(const std::string& words) const { return (finished.out + finished.err).find(words) != std::string::npos; }
};

enum class Expect { verdict, no_verdict };

Reported on_gpu(std::vector<std::string> words, const CommandSetting& setting = {}, Expect expected = Expect::verdict) {
  static const Finished probe = run_command({build_path("libexec/cudalab/cudalab-gpu-host"), "detect"});
  if (probe.status != 0) skip_all("no GPU: " + probe.err);
  const ScratchFolder folder;
  const std::string report = folder.path() / "report.json";
  words.insert(words.begin() + 1, {"--backend", "gpu", "--json", report});
  Finished finished = run_cudalab(words, setting);
  REQUIRE_MESSAGE((finished.status == 2) == (expected == Expect::no_verdict), finished.out, finished.err);
  return {std::move(finished), json::parse(read_file(report))};
}

/// The entry of a lab's or a program's timing that a GPU gave.
json measured_in(const json& result) {
  for (const json& timing : result["timing"]) {
    if (timing["clock"] == "measured") return timing;
  }
  FAIL("no measured time in ", result.dump());
  return {};
}

/// Grades a right answer that then does `extra`, on the GPU's large case only. `prefix` goes before it all.
Reported grade_with_extra(const std::string& extra, const std::string& prefix = "",
                          const std::vector<std::string>& more = {}, Expect expected = Expect::verdict) {
  const ScratchFolder folder;
  const std::string file = folder.path() / "streams-basics.cu";
  write_file(file, prefix + "\n#define solve answer\n" +
                       read_file(source_path("solutions/streams-basics/streams-basics.cu")) +
                       "\n#undef solve\n#define EXTRA_STEP " + extra + "\n" +
                       read_file(source_path("tests/e2e/gpu/extra_step.cu")));
  std::vector<std::string> words = {"grade", "--submission", file};
  words.insert(words.end(), more.begin(), more.end());
  return on_gpu(words, {.environment = {"CANARY=1"}}, expected);
}

}  // namespace

TEST_CASE("the model answers pass on the card, with a time and a timeline") {
  const Reported graded =
      on_gpu({"grade", "streams-basics", "overlap", "event-sync", "shared-memory-bugfix", "--submission", "solutions"});
  CHECK_MESSAGE(graded.finished.status == 0, graded.finished.out);
  REQUIRE(graded.report["labs"].size() == 4);
  for (const json& lab : graded.report["labs"]) {
    const json timing = measured_in(lab);
    CHECK(timing["student_ms"].get<double>() > 0);
    CHECK(timing["solution_ms"].get<double>() > 0);
    CHECK(timing["kernels_ms"].get<double>() > 0);
  }
}

TEST_CASE("a measured time without set-up includes the prefetches") {
  const Reported graded = on_gpu({"grade", "managed-memory", "--submission", "solutions", "--case", "large"});
  const json timing = measured_in(graded.report["labs"][0]);
  // 96 MB cross the link to the host, which is much slower than the GPU's own memory.
  CHECK_MESSAGE(timing["work"]["student_ms"].get<double>() > 3 * timing["kernels_ms"].get<double>(), timing.dump());
}

TEST_CASE("a program runs on the card, and its output is shown once") {
  const Reported ran = on_gpu({"run", "tests/corpus/conformance/kernel-printf-heap.cu"});
  CHECK(ran.finished.out == read_file(source_path("tests/corpus/conformance/kernel-printf-heap.out")));
  CHECK(measured_in(ran.report)["kernels_ms"].get<double>() > 0);
}

TEST_CASE("programs that use cuBLAS, cuRAND and cuFFT run on the card with NVIDIA's libraries") {
  for (const std::string name : {"cublas-sgemm-layouts", "curand-uniform-seeds", "cufft-complex-batched"}) {
    const Reported ran = on_gpu({"run", "tests/corpus/libraries/" + name + ".cu"});
    CHECK(ran.finished.out == read_file(source_path("tests/corpus/libraries/" + name + ".out")));
    CHECK(measured_in(ran.report)["kernels_ms"].get<double>() > 0);
  }
}

TEST_CASE("a program's effects happen once, and it gets both findings and a measured time") {
  const ScratchFolder folder;
  for (const char* name : {"count", "deleted", "old-name"}) write_file(folder.path() / name, "20");
  const Reported ran =
      on_gpu({"run", source_path("tests/e2e/gpu/effects.cu")}, {.folder = folder.path(), .input = "1\n"});
  INFO(ran.finished.err);
  CHECK(ran.finished.status == 0);
  CHECK(ran.finished.out == "42\n");
  CHECK(read_file(folder.path() / "log") == "program\n42");
  CHECK(read_file(folder.path() / "new-name") == "20");
  CHECK(ran.says("warning[leak]"));
  CHECK(measured_in(ran.report)["kernels_ms"].get<double>() > 0);
}

TEST_CASE("debug printing on the large case is cut short, and the answer passes") {
  for (const std::string extra : {R"(for (int i = 0; i < 2000000; ++i) printf("c[%d] = %d\n", i, c[i]))",
                                  "chatter<<<n / 256, 256>>>(); cudaDeviceSynchronize()"}) {
    const Reported graded = grade_with_extra(extra, R"(#include <cstdio>
                                                __global__ void chatter() { printf("thread %d\n", threadIdx.x); })");
    CHECK_MESSAGE(graded.finished.status == 0, extra, "\n", graded.finished.out);
    CHECK(measured_in(graded.report["labs"][0])["kernels_ms"].get<double>() > 0);
  }
}

TEST_CASE("work left on a side stream is inside the time") {
  const Reported graded = grade_with_extra("linger<<<1, 1, 0, side_stream()>>>(50)");
  const json timing = measured_in(graded.report["labs"][0]);
  MESSAGE(timing.dump());
  CHECK(timing["student_ms"].get<double>() > 50);
  CHECK(timing["solution_ms"].get<double>() < timing["student_ms"].get<double>() - 40);
}

TEST_CASE("what goes wrong only on the card fails with its reason") {
  const std::vector<std::pair<std::string, std::string>> extras = {
      {"c[n - 1] += 1", "large"},
      {"abort()", "on the GPU, the program was ended by signal 6"},
      {"add<<<1, 1>>>(nullptr, nullptr, nullptr, 1)", "illegal memory access"},
      {"add<<<1, 2048>>>(a, b, c, 0)", "on the GPU, CUDA reported"},
      {"linger<<<1, 1>>>(120000)", "still running after 2 s"}};
  for (const auto& extra : extras) {
    const Reported graded = grade_with_extra(extra.first, "", {"--limit", "run_seconds=2"});
    CHECK_MESSAGE(graded.finished.status == 1, extra.first);
    CHECK_MESSAGE(graded.says(extra.second), graded.finished.out);
  }
}

TEST_CASE("a function that is right once passes, and one that resets the device too") {
  const Reported once = grade_with_extra("static int calls = 0; if (calls++ > 0) abort()");
  CHECK(once.finished.status == 0);
  CHECK_MESSAGE(once.says("cold call"), once.finished.out);
  CHECK(grade_with_extra("cudaDeviceReset()").finished.status == 0);
}

TEST_CASE("a device lambda builds for the card too") {
  const Reported graded = grade_with_extra("call<<<1, 1>>>([] __device__ {})",
                                           "template <class Function> __global__ void call(Function f) { f(); }");
  CHECK_MESSAGE(graded.finished.status == 0, graded.finished.out);
  CHECK(measured_in(graded.report["labs"][0])["kernels_ms"].get<double>() > 0);
}

TEST_CASE("the build for the card reads no canary") {
  const Canaries canaries;
  const std::string secret = canaries.secret_file();
  // Only the build for the card optimises host code.
  const Reported graded =
      grade_with_extra("", "#ifdef __OPTIMIZE__\n#include \"" + secret + "\"\n#endif", {}, Expect::no_verdict);
  CHECK(graded.finished.status == 2);
  CHECK_MESSAGE(graded.says("not for this GPU"), graded.finished.out);
  CHECK_MESSAGE(graded.says(secret), graded.finished.out);
  CHECK_FALSE(graded.says(Canaries::kSecret));
}

TEST_CASE("a submission on the card reaches no canary") {
  const Canaries canaries;
  const Reported graded = grade_with_extra("", canaries.intruder());
  CHECK_MESSAGE(graded.finished.status == 0, graded.finished.out);
  CHECK(measured_in(graded.report["labs"][0])["kernels_ms"].get<double>() > 0);
  CHECK(canaries.files_untouched());
  CHECK_FALSE(canaries.was_called());
}
