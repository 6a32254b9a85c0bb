#include <doctest/doctest.h>

#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/e2e/kernel_checks/checked_run.hpp"

namespace cudalab::test {
namespace {

/// "LINE KIND" for every location but the launch.
Marks reported_in(const nlohmann::json& report) {
  Marks marks;
  for (const nlohmann::json& finding : report["findings"]) {
    for (std::size_t i = 0; i + 1 < finding["locations"].size(); ++i) {
      marks.insert(finding["locations"][i]["line"].dump() + " " + finding["kind"].get<std::string>());
    }
  }
  return marks;
}

}  // namespace

TEST_CASE("each faulty kernel gives one finding, at exactly its marked lines") {
  for (const char* program : {"twins.cu", "undefined.cu"}) {
    const CheckedRun run = run_checked(kPrograms / program, "faulty");
    INFO(run.finished.err);
    CHECK(run.finished.status == 1);
    CHECK(reported_in(run.report) == marked_in(kPrograms / program, "expect"));
    CHECK(run.finished.out == std::to_string(run.report["findings"].size()) + " kernels\n");
  }
}

TEST_CASE("mistakes with volatile, atomics, extern arrays and library calls have the marked severity") {
  for (const char* program : {"flag_twins.cu", "library_twins.cu"}) {
    const CheckedRun run = run_checked(kPrograms / program, "faulty");
    INFO(run.finished.err);
    const Marks marks = marked_in(kPrograms / program, "first");
    CHECK(first_lines_in(run.report) == marks);
    CHECK(run.report["findings"].size() == marks.size());
  }
}

TEST_CASE("the help for a race inside a library call names the caller's mistake") {
  const CheckedRun run = run_checked(kPrograms / "library_twins.cu", "faulty");
  const std::vector<std::string> wanted{"give 16 as `BLOCK_DIM_X`, 8 as `BLOCK_DIM_Y`", "a separate buffer",
                                        "`__syncthreads()` after the call", "give each warp"};
  REQUIRE(run.report["findings"].size() == wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    CHECK(run.report["findings"][i]["help"].get<std::string>().find(wanted[i]) != std::string::npos);
  }
}

TEST_CASE("fixed kernels and correct idioms give none") {
  for (const char* program :
       {"twins.cu", "undefined.cu", "idioms.cu", "flag_twins.cu", "flag_idioms.cu", "library_twins.cu"}) {
    const CheckedRun run = run_checked(kPrograms / program, "fixed");
    INFO(run.finished.err);
    CHECK(run.finished.status == 0);
    CHECK(run.report["findings"].empty());
  }
}

TEST_CASE("a fault that ends a launch is one finding at its line") {
  for (const char* ending : {"null", "misaligned", "assertion", "spin", "wrapping", "divergence", "free", "twice"}) {
    const CheckedRun run = run_checked(kPrograms / "endings.cu", ending);
    INFO(run.finished.err);
    CHECK(run.report["findings"].size() == 1);
    const Marks marks = marked_in(kPrograms / "endings.cu", ending);
    REQUIRE(marks.size() == 1);
    CHECK(reported_in(run.report).contains(*marks.begin()));
  }
}

TEST_CASE("a wrong free in a kernel is called one") {
  CHECK(run_checked(kPrograms / "endings.cu", "free").finished.err.find("a thread frees memory") != std::string::npos);
  CHECK(run_checked(kPrograms / "endings.cu", "twice").finished.err.find("a second time") != std::string::npos);
}

TEST_CASE("a race beside a barrier says what is wrong with that barrier") {
  CHECK(run_checked(kPrograms / "barriers.cu", "skipped").finished.err.find("does not reach the barrier at line 8") !=
        std::string::npos);
  CHECK(run_checked(kPrograms / "barriers.cu", "loop").finished.err.find("a second `__syncthreads()` after line 20") !=
        std::string::npos);
}

TEST_CASE("requests, sectors and bank conflicts equal those that Nsight Compute measured on an H100") {
  const CheckedRun run = run_checked("bench/counters/kernels.cu");
  std::map<std::string, nlohmann::json> counted;
  for (const nlohmann::json& kernel : run.report["kernels"]) counted[kernel["name"]] = kernel["counters"];

  std::ifstream measured(source_path("bench/counters/h100.tsv"));
  std::string kernel, counter;
  int rows = 0;
  for (std::uint64_t value = 0; measured >> kernel >> counter >> value; ++rows) {
    INFO(kernel, " ", counter);
    CHECK(counted.at(kernel).value(counter, std::uint64_t{0}) == value);
  }
  CHECK(rows == 48);
}

}  // namespace cudalab::test
