#include <doctest/doctest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <vector>

#include "framework/emulator/process/shared_file.hpp"
#include "framework/memory/address_space.hpp"

namespace cudalab::emulator {
namespace {

class Window {
 public:
  Window() { REQUIRE(ftruncate(file_, static_cast<off_t>(memory::kHostWindow.end)) == 0); }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() { close(file_); }

  /// 0 when it is full.
  std::uint64_t take(std::uint64_t size) { return window_.take(size).value_or(0); }
  HostWindow* operator->() { return &window_; }

 private:
  int file_ = memfd_create("window", 0);
  HostWindow window_{file_};
};

TEST_CASE("an overrun of a host buffer by its own length lands in no other") {
  Window window;
  std::uint64_t reach = memory::kHostWindow.begin;
  for (const std::uint64_t size : {1, 4096, 65536, 1000000, 1}) {
    const std::uint64_t address = window.take(size);
    CHECK(address >= reach);
    reach = address + 2 * size;
  }
}

TEST_CASE("a freed address is used again only when the window has run out") {
  Window window;
  const std::uint64_t large = memory::kHostWindow.size() / 4;
  const std::uint64_t first = window.take(large);
  window->give_back(first);
  CHECK(window.take(large) > first);
  CHECK(window.take(large) > first);
  CHECK(window.take(large) == first);
  CHECK(window.take(large) == 0);
  CHECK(window.take(~std::uint64_t{0}) == 0);
}

TEST_CASE("freeing a buffer that shares its page leaves its neighbours' bytes") {
  Window window;
  std::vector<std::uint64_t> addresses(5000);
  for (std::uint64_t& address : addresses) address = window.take(8);
  const std::uint64_t before = addresses[4997], freed = addresses[4998], after = addresses[4999];
  REQUIRE(after - before < 4096);
  *window->at(before) = *window->at(after) = std::byte{7};
  CHECK(window->give_back(freed).size() == 0);
  CHECK(*window->at(before) == std::byte{7});
  CHECK(*window->at(after) == std::byte{7});
}

}  // namespace
}  // namespace cudalab::emulator
