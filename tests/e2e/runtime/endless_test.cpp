#include <doctest/doctest.h>

#include "tests/support/reported.hpp"

namespace cudalab::test {
namespace {

Reported run_with_limit(const std::string& limit, const std::string& scenario) {
  return run_reported({"run", "tests/e2e/runtime/endless.cu", "--limit", limit, "--", scenario});
}

TEST_CASE("every endless loop of calls ends with one finding at a line of the program") {
  for (const char* scenario : {"memsets", "copies", "graphs", "launches", "allocations", "columns"}) {
    const Reported run = run_with_limit("run_seconds=1", scenario);
    INFO(run.err);
    REQUIRE(run.report.at("findings").size() == 1);
    const nlohmann::json& finding = run.report.at("findings").at(0);
    CHECK(finding.at("kind") == "timeout");
    CHECK(finding.at("message").get<std::string>().find("`run_seconds`") != std::string::npos);
    CHECK(lines_of(finding).size() == 1);
  }
}

TEST_CASE("a kernel that prints too much is cut short, and the program still gives its result") {
  const Reported run = run_with_limit("output_bytes=4000", "printing");
  INFO(run.err);
  CHECK(run.status == 0);
  CHECK(run.out.size() < 4000);
  CHECK(run.out.find("`output_bytes`") != std::string::npos);
  CHECK(run.out.ends_with("result 42\n"));
}

}  // namespace
}  // namespace cudalab::test
