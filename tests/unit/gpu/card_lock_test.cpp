#include "framework/backends/gpu/card_lock.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <future>

namespace cudalab::gpu {

TEST_CASE("a second job waits for its card, and for no other") {
  const std::string card = "test-" + std::to_string(getpid()), other = card + "-other";
  sandbox::Descriptor first = lock_card(card);
  auto second = std::async(std::launch::async, lock_card, card);
  CHECK(lock_card(other).is_open());
  CHECK(second.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout);
  first = {};
  CHECK(second.get().is_open());
  for (const std::string& name : {card, other}) CHECK(std::filesystem::remove("/tmp/cudalab-" + name + ".lock"));
}

}  // namespace cudalab::gpu
