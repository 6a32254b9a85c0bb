#include <doctest/doctest.h>

#include "tests/unit/lab/written_lab.hpp"

#include <algorithm>

namespace cudalab::lab {
namespace {

TEST_CASE("a ratio needs two different cases that every student has, and nothing else in its check") {
  const auto fault_of = [](const std::string& cases, const std::string& more = "") {
    return WrittenLab(
               "signature: void solve(int* c, int n)\narrays: {c: n}\ncases: {a: {n: 1}, b: {n: 2}}\n"
               "hidden_cases: {secret: {n: 3}}\nchecks: {c: {title: t, ratio: {of: instructions, at_most: 2, " +
               cases + "}" + more + "}}\n")
        .lab.fault;
  };
  CHECK(fault_of("case: b, to_case: a") == "");
  CHECK(fault_of("case: b, to_case: b").find("two different cases") != std::string::npos);
  CHECK(fault_of("case: b, to_case: secret").find("secret") != std::string::npos);
  CHECK(fault_of("case: b, to_case: a", ", when: n > 1").find("cannot have `when`") != std::string::npos);
}

TEST_CASE("inside a part, a ratio names the part's own cases") {
  const WrittenLab written(
      "signature: void solve(int* c, int n)\narrays: {c: n}\ncases: {a: {n: 1}, b: {n: 2}}\n"
      "checks: {c: {title: t, ratio: {of: instructions, at_most: 2, case: b, to_case: a}}}\nparts: {one: {}, two: "
      "{}}\n");
  REQUIRE(written.lab.fault == "");
  const Lab& part = *written.lab.graded_parts().back();
  const auto check = std::ranges::find(part.checks, "c", &CheckSpec::id);
  REQUIRE(check != part.checks.end());
  CHECK(check->ratio.on_case == "two/b");
  CHECK(part.find_case(check->ratio.to_case) != nullptr);
}

}  // namespace
}  // namespace cudalab::lab
