#include "framework/host/tracking/records/vector_clock.hpp"

#include <doctest/doctest.h>

namespace cudalab::host {
namespace {

using Numbers = std::vector<std::uint64_t>;
constexpr std::uint64_t kLock = 100, kOtherLock = 200;

TEST_CASE("epochs pass between threads through synchronization objects") {
  SyncObjects sync_objects;
  VectorClock first, second, third;
  first.advance(1);
  sync_objects.release(first, kLock);

  SUBCASE("an epoch is learned once, and only through its object") {
    CHECK(sync_objects.acquire(second, kOtherLock).empty());
    CHECK(sync_objects.acquire(second, kLock) == Numbers{1});
    CHECK(sync_objects.acquire(second, kLock).empty());
    CHECK(sync_objects.acquire(first, kLock).empty());
  }
  SUBCASE("what follows a release is not passed on") {
    first.advance(2);
    CHECK(sync_objects.acquire(second, kLock) == Numbers{1});
  }
  SUBCASE("order passes through a thread that did nothing itself") {
    sync_objects.acquire(second, kLock);
    sync_objects.release(second, kOtherLock);
    CHECK(sync_objects.acquire(third, kOtherLock) == Numbers{1});
  }
  SUBCASE("a later epoch stands for those that it follows") {
    sync_objects.acquire(second, kLock);
    second.advance(2);
    sync_objects.release(second, kLock);
    CHECK(sync_objects.acquire(third, kLock) == Numbers{2});
  }
  SUBCASE("unordered releases all count, as at a barrier") {
    second.advance(2);
    sync_objects.release(second, kLock);
    CHECK(sync_objects.acquire(third, kLock) == Numbers{1, 2});
  }
  SUBCASE("a forgotten object passes nothing") {
    sync_objects.forget(kLock);
    CHECK(sync_objects.acquire(second, kLock).empty());
  }
}

}  // namespace
}  // namespace cudalab::host
