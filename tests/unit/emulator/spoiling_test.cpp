#include "tests/unit/emulator/scripted_process.hpp"

namespace cudalab::emulator {
namespace {

TEST_CASE_FIXTURE(ScriptedProcess, "spoiling changes what a kernel wrote, by every way to the host, and nothing else") {
  SUBCASE("scrambled") { setup.spoiling = protocol::Spoiling::scramble; }
  SUBCASE("zeros swapped") { setup.spoiling = protocol::Spoiling::swap_zeros; }
  const std::uint64_t device = allocate(12), other = allocate(12);
  const std::uint64_t pinned = allocate(12, MemoryKind::pinned), managed = allocate(8, MemoryKind::managed);
  fill(device, 12, 1);
  launch("store", device, 42);
  launch("store", device + 8, 0);
  CHECK(download<std::uint32_t>(device) != 42);
  CHECK(download<std::uint32_t>(device + 4) == 0x0101'0101);
  CHECK(download<std::uint32_t>(device + 8) != 0);

  copy(other, device, 12);
  copy(pinned, other, 12);
  CHECK(peek(pinned) != 42);
  CHECK(peek(pinned + 4) == 0x0101'0101);

  poke(managed + 4, 5);
  launch("store", managed, 42);
  synchronize();
  CHECK(peek(managed) != 42);
  CHECK(peek(managed + 4) == 5);

  const std::uint32_t from_host = 9;
  copy(device, kPageable, 4, protocol::bytes_of(from_host));
  CHECK(download<std::uint32_t>(device) == 9);
}

TEST_CASE_FIXTURE(ScriptedProcess, "results are not spoiled unless the run asks for it") {
  const std::uint64_t device = allocate(4);
  launch("store", device, 42);
  CHECK(download<std::uint32_t>(device) == 42);
}

}  // namespace
}  // namespace cudalab::emulator
