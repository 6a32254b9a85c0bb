#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>
#include <sstream>

#include "framework/support/files.hpp"
#include "tests/support/command.hpp"
#include "tests/support/paths.hpp"

namespace cudalab::test {
namespace {

using Times = std::map<std::string, double>;

Times times_in(const std::string& table) {
  Times times;
  std::istringstream rows(table);
  for (std::string name; rows >> name;) rows >> times[name];
  return times;
}

Times modelled(const std::string& program, const std::vector<std::string>& more = {}) {
  std::vector<std::string> words{"run", program + ".cu", "--backend", "emulator"};
  words.insert(words.end(), more.begin(), more.end());
  const Finished run = run_cudalab(words);
  Times times = times_in(run.out);
  REQUIRE_MESSAGE(!times.empty(), run.err);
  return times;
}

Times measured(const std::string& program) { return times_in(read_file(source_path(program + ".h100.tsv"))); }

void check_errors(const std::vector<std::string>& programs) {
  std::vector<double> errors;
  for (const std::string& program : programs) {
    const Times model = modelled(program);
    for (const auto& [name, time] : measured(program)) errors.push_back(std::fabs(model.at(name) - time) / time);
  }
  std::sort(errors.begin(), errors.end());
  CHECK(errors.at(errors.size() / 2) <= 0.15);
  CHECK(errors.at((errors.size() * 9 + 9) / 10 - 1) <= 0.35);
}

}  // namespace

TEST_CASE("modelled copies, launches and pipelines are close to the H100's") {
  check_errors({"tests/corpus/timing/copies", "tests/corpus/timing/launches", "tests/corpus/timing/pipelines"});
}

TEST_CASE("so are other stream patterns") { check_errors({"tests/e2e/timing/streams"}); }

TEST_CASE("so are calls of cuBLAS, cuRAND and cuFFT") { check_errors({"tests/e2e/timing/libraries"}); }

TEST_CASE("the model ranks rival kernels as the H100 does") {
  const std::string program = "tests/e2e/timing/kernels";
  const Times model = modelled(program, {"--", "small"}), hardware = measured(program);
  for (const auto& [slower, faster] : {std::pair{"matmul-by-columns-small-256", "matmul-naive-small-256"},
                                       {"matmul-naive-small-256", "matmul-tiled-small-256"},
                                       {"transpose-naive-small-1024", "transpose-tiled-small-1024"},
                                       {"transpose-tiled-small-1024", "transpose-padded-small-1024"},
                                       {"histogram-global-small-uniform", "histogram-private-small-uniform"},
                                       {"histogram-global-small-skewed", "histogram-private-small-skewed"}}) {
    const std::string name = slower;
    CAPTURE(name);
    const bool in_hardware = hardware.at(slower) > hardware.at(faster), in_model = model.at(slower) > model.at(faster);
    CHECK(in_hardware);
    CHECK(in_model);
  }
}

TEST_CASE("tensor cores, atomics on one address, few blocks and page faults are close to the H100's") {
  for (const auto& [program, part] : {std::pair{"arithmetic", "tensor-padded-256"},
                                      {"memory", "atomic-float-bins-1"},
                                      {"memory", "add-blocks-8"},
                                      {"memory", "managed-faults-1024K"}}) {
    const std::string path = std::string("bench/timing/fitted-") + program;
    for (const auto& [name, time] : modelled(path, {"--", part})) {
      const std::string scenario = name;
      CAPTURE(scenario);
      CHECK(std::fabs(time / measured(path).at(name) - 1) <= 0.35);
    }
  }
}

TEST_CASE("the advice on speed names what really limits a kernel") {
  const auto report_on = [](const std::string& body, const std::string& shape) {
    const ScratchFolder scratch;
    write_file(scratch.path() / "a.cu",
               "#include <cuda_fp16.h>\n__constant__ float table[64];\n__device__ float out[65536];\n"
               "__global__ void k(int n) {\n  const int i = blockIdx.x * blockDim.x + threadIdx.x;\n" +
                   body + "\n}\nint main() { k<<<" + shape + ">>>(64); return cudaDeviceSynchronize(); }\n");
    const Finished run = run_cudalab({"run", scratch.path() / "a.cu", "--backend", "emulator"});
    REQUIRE_MESSAGE(run.status == 0, run.err);
    return std::regex_replace(run.err, std::regex("\\s+"), " ");
  };
  const auto check_says = [](const std::string& report, const char* words) {
    CHECK_MESSAGE(report.find(words) != std::string::npos, report);
  };
  check_says(
      report_on("float sum = 0; for (int j = 0; j < n; ++j) sum += table[(i + j) % 64];\nout[i] = sum;", "256, 256"),
      "limited by constant memory");
  check_says(report_on("out[i] = 1;", "65536, 1"), "because it has so many blocks");
  check_says(
      report_on("half x = i % 2; for (int j = 0; j < 16 * n; ++j) x = __hfma(x, x, x);\nout[i] = x;", "256, 256"),
      "FLOPs per byte");
}

TEST_CASE("--device takes its costs from the profile") {
  const ScratchFolder scratch;
  std::string profile = read_file(source_path("share/profiles/h100.yaml"));
  const std::size_t launch = profile.find("  launch:");
  write_file(scratch.path() / "slow.yaml",
             profile.replace(launch, profile.find('\n', launch) - launch, "  launch: 50"));
  const Times times = modelled("tests/corpus/timing/launches", {"--device", scratch.path() / "slow.yaml"});
  CHECK(times.at("200-tiny-launches") == doctest::Approx(200 * 50).epsilon(0.02));
}

TEST_CASE("calibrate writes a profile, or says that it found no GPU") {
  const ScratchFolder scratch;
  const Finished run = run_cudalab({"calibrate", "--out", scratch.path() / "card.yaml"});
  if (run.status == 0) {
    CHECK(modelled("tests/corpus/timing/launches", {"--device", scratch.path() / "card.yaml"}).size() == 5);
  } else {
    CHECK(run.status == 2);
    CHECK(run.err.find("calibrate measures a GPU, but ") != std::string::npos);
    CHECK_FALSE(std::filesystem::exists(scratch.path() / "card.yaml"));
  }
}

}  // namespace cudalab::test
