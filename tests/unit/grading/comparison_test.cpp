#include "grader/grading/output/comparison.hpp"

#include <doctest/doctest.h>

#include "grader/grading/output/pattern.hpp"
#include "grader/grading/output/written_elements.hpp"
#include "tests/unit/lab/written_lab.hpp"

namespace cudalab::grading {
namespace {

lab::Bytes floats(const std::vector<float>& values) {
  const auto* first = reinterpret_cast<const std::byte*>(values.data());
  return {first, first + values.size() * sizeof(float)};
}

struct FloatOutput {
  lab::WrittenLab written{"signature: void solve(float* c, int n)\narrays: {c: n}\ncases: {a: {n: 5}}\n"};
  lab::ArrayData array = written.first_case().arrays.at(0);
};

TEST_CASE_FIXTURE(FloatOutput, "no tolerance lets NaN or infinity pass for a number") {
  const lab::Bytes wanted = floats({1, 1, 1, 100, NAN}), got = floats({NAN, INFINITY, 1.5, 100.5, NAN});
  CHECK(differing_elements(array, got, wanted, {.relative = 0.01}) == std::vector<std::size_t>{0, 1, 2});
  CHECK(differing_elements(array, got, wanted, {.absolute = 1e30}) == std::vector<std::size_t>{0, 1});
}

TEST_CASE_FIXTURE(FloatOutput, "a tolerance that zeros would pass is noticed") {
  array.expected = floats({0.1F, 0.2F, 0, 0, 0});
  array.margin = {.absolute = 0.5};
  CHECK(accepts_zeros(array));
  array.margin = {.absolute = 0.15};
  CHECK_FALSE(accepts_zeros(array));
}

TEST_CASE_FIXTURE(FloatOutput, "an unwritten tail is described as one") {
  array.expected = floats({1, 2, 3, 4, 5});
  lab::Bytes got = array.before;
  std::copy_n(array.expected.begin(), 3 * sizeof(float), got.begin());
  const auto pattern_for = [&](const Trace& trace) {
    return describe_pattern({array, got, {3, 4}, unwritten_elements(array, got, trace)});
  };
  Trace trace{.buffers = {{.name = "c", .provided = true}}};
  CHECK(pattern_for(trace) == "the last 2 elements of `c` were never written");
  trace.operations.push_back({.accesses = {{.mode = AccessMode::write, .bytes = ByteSet({0, 20})}}});
  CHECK(pattern_for(trace) == "the last 2 elements of `c` are the same as before the call");
}

TEST_CASE("a byte that equals the poison by chance is not called unwritten") {
  const lab::WrittenLab written("signature: void solve(uint8_t* c)\narrays: {c: 7}\ncases: {a: {}}\n");
  const lab::ArrayData array = written.first_case().arrays.at(0);
  lab::Bytes got = array.before;
  got[0] = got[2] = std::byte{1};
  CHECK(unwritten_elements(array, got, {}) == std::vector<bool>{false, false, false, true, true, true, true});
}

TEST_CASE("printed output is compared word by word, with numbers within the tolerance") {
  const lab::Margin margin{.relative = 1e-3};
  CHECK_FALSE(printed_difference("sum=1.5001,\r\n  ok", "sum=1.5, ok\n", margin));
  CHECK_FALSE(printed_difference("4.000000", "4", margin));
  CHECK(printed_difference("100001", "100000", margin));
  CHECK(printed_difference("nan", "1.5", margin));
  CHECK(printed_difference("1\n3", "1\n2", margin) == "line 2 of the output has `3` where `2` is expected");
  CHECK(printed_difference("1", "1 2", margin) == "the output ends too soon: `2` should come next, on line 1");
}

}  // namespace
}  // namespace cudalab::grading
