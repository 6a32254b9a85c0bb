#include <doctest/doctest.h>

#include "tests/e2e/host/program.hpp"

namespace cudalab::test {
namespace {

const Program& memory_program() {
  static const Program program("memory.cu");
  return program;
}

/// The scenario is clean, and gives this one finding when it makes its mistake.
backends::RunOutcome check_twins(const std::string& scenario, FindingKind kind, std::string_view words) {
  CAPTURE(scenario);
  check_clean(memory_program().run({scenario}));
  backends::RunOutcome wrong = memory_program().run({scenario, "wrong"});
  memory_program().check_finding(wrong, kind, scenario, words);
  return wrong;
}

TEST_CASE("a heap block has bounds") {
  constexpr FindingKind kKind = FindingKind::out_of_bounds;
  const auto write = check_twins("write_past_malloc", kKind, "writes bytes 64..67 of a host allocation of 64 bytes");
  CHECK(write.ending == backends::Ending::stopped);
  REQUIRE(write.trace.findings.size() == 1);
  CHECK(write.trace.findings[0].locations.back().at.line == memory_program().line_of("write_past_malloc") - 1);
  CHECK(check_twins("read_past_vector", kKind, "reads bytes 256..259").ending == backends::Ending::returned);
  check_twins("read_before_new", kKind, "reads bytes -4..-1");
  check_twins("memset_past_aligned", kKind, "writes bytes 0..512");
  check_twins("rows_past_block", kKind, "the copy reads");
}

TEST_CASE("a string function is stopped before it writes far past a block") {
  for (const char* scenario : {"strncpy_past_malloc", "strcat_past_malloc", "strncat_past_malloc"}) {
    check_twins(scenario, FindingKind::out_of_bounds, "writes bytes 0..");
  }
}

TEST_CASE("a copy is checked against the bounds of a variable") {
  check_twins("copy_past_global", FindingKind::out_of_bounds, "static host variable of 252 bytes");
  check_twins("copy_past_local", FindingKind::out_of_bounds, "writes past the end of a local variable");
}

TEST_CASE("host memory has a lifetime") {
  constexpr FindingKind kKind = FindingKind::use_after_free;
  check_twins("read_after_growth", kKind, "after it was freed");
  check_twins("read_after_realloc", kKind, "after it was freed");
  check_twins("upload_of_freed", kKind, "the copy reads");
  check_twins("graph_of_dead_vector", kKind, "host memory that has been freed");
  check_twins("graph_not_waited_for", kKind, "nothing has waited");
  check_twins("graph_of_dead_local", kKind, "a function that has returned");
}

TEST_CASE("host code cannot use a device variable") {
  check_twins("assigns_constant", FindingKind::invalid_pointer, "assigns to `taps`");
  check_twins("reads_device_variable", FindingKind::invalid_pointer, "reads `total`");
}

TEST_CASE("unwritten bytes may be downloaded and moved, but not read") {
  for (const char* scenario :
       {"reads_unwritten", "reads_unwritten_pinned", "reads_unwritten_copy", "reads_unwritten_round_trip"}) {
    check_twins(scenario, FindingKind::uninitialized_read, "");
  }
  check_clean(memory_program().run({"stack_is_used_again"}));
}

TEST_CASE("writes that are not instrumented make bytes written, whatever their value") {
  check_twins("unseen_zeros", FindingKind::uninitialized_read, "");
  check_clean(memory_program().run({"unseen_writes_to_pinned"}));
  memory_program().check_finding(memory_program().run({"unseen_writes_to_pinned", "wrong"}),
                                 FindingKind::uninitialized_read, "");
}

TEST_CASE("a struct may be copied unless all of it is unwritten") {
  check_twins("copies_struct", FindingKind::uninitialized_read, "");
}

TEST_CASE("a vector with unwritten elements may be copied, and may grow") {
  check_twins("copies_elements", FindingKind::uninitialized_read, "");
}

TEST_CASE("the guess for a compare-and-swap is no race, but another read of the same word is") {
  check_clean(memory_program().run({"compare_and_swap"}));
  memory_program().check_host_race(memory_program().run({"compare_and_swap", "wrong"}), "compare_and_swap");
}

}  // namespace
}  // namespace cudalab::test
