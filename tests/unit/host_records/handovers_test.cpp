#include "framework/host/tracking/records/handovers.hpp"

#include <doctest/doctest.h>

namespace cudalab::host {
namespace {

using Numbers = std::vector<std::uint64_t>;
constexpr std::uint64_t kLock = 100, kOtherLock = 200;

TEST_CASE("hand-overs between threads") {
  Handovers handovers;
  Knowledge first, second, third;
  first.reach(1);
  handovers.release(first, kLock);

  SUBCASE("a milestone is learned once, and only through its object") {
    CHECK(handovers.acquire(second, kOtherLock).empty());
    CHECK(handovers.acquire(second, kLock) == Numbers{1});
    CHECK(handovers.acquire(second, kLock).empty());
    CHECK(handovers.acquire(first, kLock).empty());
  }
  SUBCASE("what follows a release is not passed on") {
    first.reach(2);
    CHECK(handovers.acquire(second, kLock) == Numbers{1});
  }
  SUBCASE("order passes through a thread that did nothing itself") {
    handovers.acquire(second, kLock);
    handovers.release(second, kOtherLock);
    CHECK(handovers.acquire(third, kOtherLock) == Numbers{1});
  }
  SUBCASE("a later milestone stands for those that it follows") {
    handovers.acquire(second, kLock);
    second.reach(2);
    handovers.release(second, kLock);
    CHECK(handovers.acquire(third, kLock) == Numbers{2});
  }
  SUBCASE("unordered releases all count, as at a barrier") {
    second.reach(2);
    handovers.release(second, kLock);
    CHECK(handovers.acquire(third, kLock) == Numbers{1, 2});
  }
  SUBCASE("a forgotten object passes nothing") {
    handovers.forget(kLock);
    CHECK(handovers.acquire(second, kLock).empty());
  }
}

}  // namespace
}  // namespace cudalab::host
