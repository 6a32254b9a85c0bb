#include "framework/emulator/process/shared_file.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "framework/memory/address_space.hpp"
#include "framework/support/rounding.hpp"

namespace cudalab::emulator {
namespace {

/// The largest page that any machine of ours has.
constexpr std::uint64_t kGranule = 64 << 10;

/// Each buffer with pages of its own costs the student's process two mappings, of which Linux allows about 65,000.
/// Past this many, small buffers share their pages.
constexpr std::size_t kMostRoomyBuffers = 4096;
constexpr std::uint64_t kTightAlignment = 512;

}  // namespace

SharedPages::SharedPages(int descriptor, ByteRange addresses)
    : pages_{addresses.begin & -kGranule, rounded_up(addresses.end, kGranule)},
      data_(static_cast<std::byte*>(mmap(nullptr, pages_.size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                                         descriptor, static_cast<off_t>(pages_.begin)))) {
  if (data_ == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map shared memory");
}

SharedPages::~SharedPages() { munmap(data_, pages_.size()); }

HostWindow::HostWindow(int descriptor)
    : pages_(descriptor, memory::kHostWindow), cursor_(memory::kHostWindow.begin + kGranule) {}

std::optional<std::uint64_t> HostWindow::first_fit(std::uint64_t from, std::uint64_t size,
                                                   std::uint64_t alignment) const {
  std::uint64_t address = rounded_up(from, alignment);
  auto next = ends_.lower_bound(from);
  if (next != ends_.begin()) --next;
  for (; next != ends_.end() && next->first < address + size; ++next) {
    address = std::max(address, rounded_up(next->second, alignment));
  }
  if (address + size > memory::kHostWindow.end) return std::nullopt;
  return address;
}

std::optional<std::uint64_t> HostWindow::take(std::uint64_t size) {
  if (size > memory::kHostWindow.size()) return std::nullopt;
  const std::uint64_t alignment = ends_.size() < kMostRoomyBuffers ? kGranule : kTightAlignment;
  const std::uint64_t gap = std::clamp<std::uint64_t>(2 * size, alignment / 2, 256 << 20);
  const std::uint64_t room = rounded_up(size + gap, alignment);
  auto address = first_fit(cursor_, room, alignment);
  if (!address) address = first_fit(memory::kHostWindow.begin + kGranule, room, alignment);
  if (address) cursor_ = ends_[*address] = *address + room;
  return address;
}

ByteRange HostWindow::give_back(std::uint64_t address) {
  const std::uint64_t begin = rounded_up(address, kGranule);
  const ByteRange own{begin, std::max(begin, ends_.at(address) & -kGranule)};
  ends_.erase(address);
  // This only returns the memory to the system, so its failing harms nothing.
  madvise(at(own.begin), own.size(), MADV_REMOVE);
  return own;
}

}  // namespace cudalab::emulator
