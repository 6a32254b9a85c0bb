#include <doctest/doctest.h>

#include "tests/unit/debugger/fake_thread.hpp"

namespace cudalab::test {
namespace {

std::string shown(std::string_view expression, const std::string& source = {}) {
  try {
    return FakeThread().shown(expression, source);
  } catch (const Error& error) {
    return std::string("error: ") + error.what();
  }
}

// The C++ compiler is the reference.
#define CHECK_AS_IN_C(expression) CHECK(shown(#expression) == std::to_string(expression))

TEST_CASE("integer expressions have the values that C gives them") {
  const int i = 3;
  const unsigned u = 1;
  const float x = 1.5;
  CHECK_AS_IN_C(1 + 2 * i - 8 / i % 2);
  CHECK_AS_IN_C(-7 / 2 * 10 + -7 % 2);
  CHECK_AS_IN_C(u - 2);
  CHECK_AS_IN_C((u - i) / 2);
  CHECK_AS_IN_C((long)u - i);
  CHECK_AS_IN_C(-16 >> 2);
  CHECK_AS_IN_C(1ULL << 40 | 0x10 | (010 ^ 0b11));
  CHECK_AS_IN_C(~i & 0xffU);
  CHECK_AS_IN_C((unsigned char)300 + (signed char)200);
  CHECK_AS_IN_C(int(x * i) + 'a');
  CHECK_AS_IN_C(i > 5 ? 1 : i > 2 ? 2 : 3);
  CHECK_AS_IN_C(sizeof(double) + sizeof x);
}

TEST_CASE("a name that ends in _t is a type only if it is a standard one") {
  CHECK(shown("(delta_t) - 1") == "error: there is no variable `delta_t`");
  CHECK(shown("(uint8_t)-1 + 0") == "255");
  CHECK(shown("std::size_t(i)") == "3");
}

TEST_CASE("values are shown by their type") {
  CHECK(shown("x / 2") == "0.75");
  CHECK(shown("0.1f + 0.2f") == "0.3");
  CHECK(shown("0.1 + 0.2") == "0.30000000000000004");
  CHECK(shown("i < 4 && !(x > 2)") == "true");
  CHECK(shown("-1 < u") == "false");
  CHECK(shown("min(i, 2) + sqrtf(4)") == "4");
  CHECK(shown("size") == "{x = 0, y = 10, z = 20}");
  CHECK(shown("(&size)->z") == "20");
  CHECK(shown("p + i") == "0x10000c <data + 3>");
  CHECK(shown("&p[5] - p") == "5");
  CHECK(shown("p[5]@4") == "{50, 60, <unwritten>, <out of bounds>}");
}

TEST_CASE("a value that is not known stays so, unless it is not needed") {
  CHECK(shown("later + 1") == "<not assigned yet>");
  CHECK(shown("p[later]") == "<not assigned yet>");
  CHECK(shown("10 / p[7]") == "<unwritten>");
  CHECK(shown("i > 5 && p[100]") == "false");
}

TEST_CASE("macros of the source are expanded") {
  const std::string source = "#define N 4 // four\r\n#define AT(r, c) \\\r\n ((r) * N + (c))\r\n#define SELF SELF\r\n";
  CHECK(shown("p[AT(1, N - 2)]", source) == "60");
  CHECK(shown("SELF", source) == "error: there is no variable `SELF`");
  CHECK(shown("AT(1)", source) == "error: the macro `AT` needs 2 arguments");
  CHECK(shown("N", "#define N 1\n#define N 2\n").starts_with("error: the macro `N` has several definitions"));
}

TEST_CASE("a bad expression gets a message that names its mistake") {
  CHECK(shown("i +") == "error: a value is missing after `+`");
  CHECK(shown("p[i") == "error: `]` is missing after `i`");
  CHECK(shown("i i") == "error: expected an operator, but found `i`");
  CHECK(shown("i = 4") == "error: the debugger cannot change a value; to compare two values, write `==`");
  CHECK(shown("p[8]") == "error: index 8 is outside `data`, which has 8 elements");
  CHECK(shown("p[-1]") == "error: index -1 is outside `data`, which has 8 elements");
  CHECK(shown("p[x]") == "error: an index must be a whole number, but this one is a `float`");
  CHECK(shown("i[0]") == "error: a value of type `int` is not a pointer or an array");
  CHECK(shown("size.w") == "error: the type `dim3` has no member `w`; it has x, y and z");
  CHECK(shown("*(int*)0") == "error: the pointer is null");
  CHECK(shown("i / 0") == "error: the expression divides by zero");
  CHECK(shown("12ab") == "error: `12ab` is not a valid number");
  CHECK(shown(std::string(5000, '(')) == "error: the expression is too long");
}

}  // namespace
}  // namespace cudalab::test
