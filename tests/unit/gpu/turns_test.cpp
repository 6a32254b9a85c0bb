#include "framework/backends/gpu/turns.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <future>

namespace cudalab::gpu {

TEST_CASE("a second job waits for its card, and for no other") {
  const std::string card = "test-" + std::to_string(getpid()), other = card + "-other";
  sandbox::Descriptor first = hold_card(card);
  auto second = std::async(std::launch::async, hold_card, card);
  CHECK(hold_card(other).is_open());
  CHECK(second.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout);
  first = {};
  CHECK(second.get().is_open());
  for (const std::string& name : {card, other}) CHECK(std::filesystem::remove("/tmp/cudalab-" + name + ".lock"));
}

}  // namespace cudalab::gpu
