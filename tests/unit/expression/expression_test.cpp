#include "grader/expression/expression.hpp"

#include <doctest/doctest.h>

namespace cudalab::expression {
namespace {

double value_of(const std::string& text) {
  return Expression(text, {"n", "chunk"}, "lab.yaml:3").evaluate({{"n", 1000}, {"chunk", 64}});
}

TEST_CASE("operators bind as in C, and division does not truncate") {
  for (const auto& row : std::map<std::string, double>{{"1 + 2 * 3", 7},
                                                       {"(1 + 2) * 3", 9},
                                                       {"10 - 4 - 3", 3},
                                                       {"1 << 2 + 1", 8},
                                                       {"n / 16", 62.5},
                                                       {"n % chunk", 40},
                                                       {"-chunk", -64},
                                                       {"1e-3 * n", 1},
                                                       {"n > 5 && chunk < 5", 0},
                                                       {"n > 5 or chunk < 5", 1},
                                                       {"not true", 0},
                                                       {"n == 1 ? 2 : n == 1000 ? 3 : 4", 3},
                                                       {"ceil_div(n, chunk)", 16},
                                                       {"round_up(n, 512)", 1024},
                                                       {"max(min(n, 4), 2)", 4},
                                                       {"log2(chunk) + sqrt(chunk)", 14}}) {
    INFO(row.first);
    CHECK(value_of(row.first) == row.second);
  }
}

TEST_CASE("a branch that is not taken is not worked out") {
  CHECK(value_of("n > 0 ? 1 : 1 / 0") == 1);
  CHECK(value_of("n < 0 && 1 / 0") == 0);
}

TEST_CASE("a mistake gives its place and cause") {
  CHECK_THROWS_WITH(value_of("chunck * 2"), doctest::Contains("`chunk`"));
  CHECK_THROWS_WITH(value_of("n / (chunk - 64)"), doctest::Contains("zero"));
  for (const char* text : {"", "n +", "(n", "n n", "min(n)", "n $ 2", "sqrt(-1)"}) {
    INFO(text);
    CHECK_THROWS_WITH(value_of(text), doctest::Contains("lab.yaml:3: "));
  }
  CHECK_THROWS_WITH(value_of(std::string(100000, '(')), doctest::Contains("lab.yaml:3: "));
}

}  // namespace
}  // namespace cudalab::expression
