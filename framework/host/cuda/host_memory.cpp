#include "framework/host/cuda/host_memory.hpp"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <map>
#include <mutex>

#include "framework/host/cuda/call.hpp"
#include "framework/host/memory/checks.hpp"
#include "framework/host/never_destroyed.hpp"
#include "framework/host/process.hpp"
#include "framework/host/tracking/accesses.hpp"
#include "framework/memory/address_space.hpp"
#include "framework/protocol/host_commands.hpp"
#include "framework/trace/finding.hpp"

namespace cudalab::host {
namespace {

std::uint64_t system_page() { return static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)); }

ByteRange pages_around(std::uint64_t address, std::uint64_t size) {
  return {address & -system_page(), (address + size + system_page() - 1) & -system_page()};
}

void* checked_mapping(void* mapping) {
  if (mapping == MAP_FAILED) {
    stop(FindingKind::limit,
         "the program has too many pinned, managed or registered buffers. This is a limit of the operating system\n"
         "use a few large buffers instead of many small ones");
  }
  return mapping;
}

void* map_shared(void* where, ByteRange pages, int flags) {
  return checked_mapping(mmap(where, pages.size(), PROT_READ | PROT_WRITE, MAP_SHARED | flags,
                              shared_memory_descriptor(), static_cast<off_t>(pages.begin)));
}

/// The emulator can reach registered memory only through the shared file. So its pages are copied there, and the file
/// is mapped in their place. That runs on a stack of our own, because the caller's stack may be among the pages.
struct PageSwap {
  ucontext_t caller{}, own{};
  ByteRange pages;
  void* replacement = nullptr;
  void* result = nullptr;
  std::array<std::byte, 256 << 10> stack;
};

enum class Backing : std::uint8_t { shared_file, private_memory };

struct Registrations {
  std::mutex mutex;
  std::map<std::uint64_t, std::uint64_t> ends;  ///< By address.
  std::map<std::uint64_t, GpuId> devices;
};

PageSwap page_swap;  // Under the lock of the Registrations.

void copy_and_replace() {
  const std::size_t size = page_swap.pages.size();
  std::memcpy(page_swap.replacement, pointer(page_swap.pages.begin), size);
  page_swap.result =
      mremap(page_swap.replacement, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, pointer(page_swap.pages.begin));
}

void replace_pages(ByteRange pages, Backing backing) {
  if (pages.begin >= pages.end || !is_mapped(pages.begin, pages.size())) return;
  page_swap.pages = pages;
  page_swap.replacement =
      backing == Backing::shared_file
          ? map_shared(nullptr, pages, 0)
          : checked_mapping(mmap(nullptr, pages.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  getcontext(&page_swap.own);
  page_swap.own.uc_stack = {page_swap.stack.data(), 0, page_swap.stack.size()};
  page_swap.own.uc_link = &page_swap.caller;
  makecontext(&page_swap.own, copy_and_replace, 0);
  swapcontext(&page_swap.caller, &page_swap.own);
  checked_mapping(page_swap.result);
}

/// Replaces the range's pages, except those that another registration also needs. The first and the last page hold
/// other data too, which another thread may write while they are copied. So each is replaced alone, to keep that time
/// short.
void replace_own_pages(const Registrations& others, ByteRange range, Backing backing) {
  ByteRange pages = pages_around(range.begin, range.size());
  const auto next = others.ends.lower_bound(range.begin);
  if (next != others.ends.begin() && std::prev(next)->second > pages.begin) pages.begin += system_page();
  if (next != others.ends.end() && next->first < pages.end) pages.end -= system_page();
  if (pages.begin >= pages.end) return;
  const std::uint64_t second = pages.begin + system_page(), last = std::max(second, pages.end - system_page());
  for (const ByteRange part : {ByteRange{pages.begin, second}, {second, last}, {last, pages.end}}) {
    replace_pages(part, backing);
  }
}

void unshare_entry(Registrations& registrations, std::uint64_t address) {
  const auto entry = registrations.ends.extract(address);
  if (!entry) return;
  registrations.devices.erase(address);
  unwatch(address);
  replace_own_pages(registrations, {address, entry.mapped()}, Backing::private_memory);
}

}  // namespace

void map_host_memory(std::uint64_t address, std::uint64_t size) {
  const ByteRange pages = pages_around(address, size);
  if (size == 0) return;
  map_shared(pointer(pages.begin), pages, MAP_FIXED);
  flag_as_watched(pages);
}

void unmap_host_memory(protocol::Bytes ranges) {
  for (const ByteRange pages : protocol::Reader(ranges).take_all<ByteRange>()) {
    if (pages.size() == 0) continue;
    shadow.set(pages, ByteState::plain);
    shadow.flags().close(pages);
    checked_mapping(mmap(pointer(pages.begin), pages.size(), PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0));
  }
}

void share_registered(std::uint64_t address, std::uint64_t size) {
  auto& registrations = never_destroyed<Registrations>();
  const std::lock_guard held(registrations.mutex);
  replace_own_pages(registrations, {address, address + size}, Backing::shared_file);
  registrations.ends[address] = address + size;
  registrations.devices[address] = Api::current_device();
  watch(address, size);
}

void unshare_registered(std::uint64_t address) {
  auto& registrations = never_destroyed<Registrations>();
  const std::lock_guard held(registrations.mutex);
  unshare_entry(registrations, address);
}

void unshare_registered_on(GpuId device) {
  auto& registrations = never_destroyed<Registrations>();
  const std::lock_guard held(registrations.mutex);
  for (const auto& [address, owner] : std::map(registrations.devices)) {
    if (owner == device) unshare_entry(registrations, address);
  }
}

bool is_pageable(std::uint64_t address) {
  if (address >= memory::kDeviceWindow.begin && address < memory::kHostWindow.end) return false;
  auto& registrations = never_destroyed<Registrations>();
  const std::lock_guard held(registrations.mutex);
  const auto next = registrations.ends.upper_bound(address);
  return next == registrations.ends.begin() || std::prev(next)->second <= address;
}

// With MS_ASYNC, Linux does nothing but check the range.
bool is_mapped(std::uint64_t address, std::uint64_t size) {
  if (address > protocol::kSharedFileBytes || size > protocol::kSharedFileBytes) return false;
  const ByteRange pages = pages_around(address, size);
  return msync(pointer(pages.begin), pages.size(), MS_ASYNC) == 0;
}

}  // namespace cudalab::host
