#include <doctest/doctest.h>

#include "framework/support/text.hpp"
#include "tests/support/paths.hpp"
#include "tests/unit/lab/written_lab.hpp"

namespace cudalab::lab {
namespace {

TEST_CASE("every rule has an example in docs/rules.md that loads, and is in the schema") {
  const std::string manual = read_file(test::source_path("docs/rules.md"));
  const std::string schema = read_file(test::source_path("docs/lab.schema.json"));
  for (const std::string& name : rules::rule_names()) {
    INFO(name);
    CHECK(schema.find('"' + name + "\": {") != std::string::npos);
    const std::size_t section = manual.find("\n### " + name + "\n");
    REQUIRE(section != std::string::npos);
    const std::size_t fence = manual.find("```yaml\n- " + name, section);
    REQUIRE(fence < manual.find("\n#", section + 1));
    const std::size_t begin = manual.find('\n', fence);
    const std::string example = manual.substr(begin, manual.find("\n```", begin) - begin);
    const WrittenLab written(
        "signature: void solve(const float* in, float* out, int n, void (*host_work)())\n"
        "arrays: {in: n, out: n}\n"
        "variables: {chunk: 1, num_streams: 1, steps: 1}\n"
        "cases: {one: {n: 1}}\n"
        "checks:\n  example:\n    title: x\n    rules:" +
        replaced(example, "\n", "\n      ") + "\n");
    CHECK(written.lab.fault == "");
    CHECK(!written.lab.checks.back().rules.empty());
  }
}

}  // namespace
}  // namespace cudalab::lab
