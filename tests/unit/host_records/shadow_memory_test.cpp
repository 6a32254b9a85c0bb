#include "framework/host/tracking/records/shadow_memory.hpp"

#include <doctest/doctest.h>

namespace cudalab::host {
namespace {

ShadowMemory shadow_under_test;

ShadowMemory::Run run_in(ByteRange range) { return shadow_under_test.first_run(range).value_or(ShadowMemory::Run{}); }

TEST_CASE("a state covers exactly its bytes, across pages and chunks") {
  constexpr std::uint64_t kBegin = 0x50'0000'0000 - 5000, kEnd = kBegin + 20'000;
  shadow_under_test.set({kBegin, kEnd}, ByteState::freed);
  CHECK_FALSE(shadow_under_test.may_be_special(kBegin - 4, 4));
  CHECK(shadow_under_test.may_be_special(kBegin - 3, 4));
  CHECK_FALSE(shadow_under_test.may_be_special(kEnd, 16));
  CHECK(run_in({kBegin - (1ULL << 32), kEnd + 9}).range == ByteRange{kBegin, kEnd});
  CHECK(shadow_under_test.find_backwards(kEnd + (1ULL << 30), ByteState::freed) == kEnd - 1);

  shadow_under_test.mark_written({kBegin, kEnd});
  CHECK(shadow_under_test.at(kBegin) == ByteState::freed);
  shadow_under_test.set({kBegin + 1, kEnd}, ByteState::plain);
  CHECK(run_in({kBegin, kEnd}).range.size() == 1);
}

TEST_CASE("an unwritten word counts as written once its value has changed") {
  alignas(8) std::array<std::uint64_t, 3> words{1, 2, 3};
  const auto begin = reinterpret_cast<std::uintptr_t>(words.data());
  const ByteRange range{begin, begin + sizeof words};
  shadow_under_test.set(range, ByteState::first_unwritten);
  words[0] = 9;
  shadow_under_test.drop_overwritten(range);
  CHECK(run_in(range).range == ByteRange{begin + 8, range.end});
  shadow_under_test.mark_written(range);
  CHECK_FALSE(shadow_under_test.first_run(range));
}

}  // namespace
}  // namespace cudalab::host
