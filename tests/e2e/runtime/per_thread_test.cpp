// nvcc's `--default-stream per-thread`, with which CUDA's headers call most functions by other names.
#include <doctest/doctest.h>

#include "tests/support/paths.hpp"
#include "tests/support/reported.hpp"

namespace cudalab::test {
namespace {

TEST_CASE("a per-thread default stream does not wait for other streams, and the legacy one does") {
  const std::string program = "tests/e2e/runtime/per_thread.cu";
  const Reported legacy = run_reported({"run", program, "--default-stream", "legacy"});
  CHECK(legacy.out == "3\n");
  CHECK_MESSAGE(legacy.report.at("findings").empty(), legacy.err);

  const Reported per_thread = run_reported({"run", program, "--default-stream", "per-thread"});
  INFO(per_thread.err);
  CHECK(per_thread.out == "3\n");
  const nlohmann::json& findings = per_thread.report.at("findings");
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].at("kind") == "stream-race");
  CHECK(lines_of(findings[0]).contains(11));
  CHECK(lines_of(findings[0]).contains(12));
}

TEST_CASE("with a per-thread default stream, copies and graphs give what they give on a GPU") {
  for (const std::string name : {"runtime-graph-inspection", "runtime-pools-and-async-copies"}) {
    const std::filesystem::path stem = source_path("tests/corpus/conformance") / name;
    const Reported run = run_reported({"run", stem.string() + ".cu", "--default-stream", "per-thread"});
    CHECK_MESSAGE(run.out == read_file(stem.string() + ".out"), run.err);
  }
}

}  // namespace
}  // namespace cudalab::test
