#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

#include "framework/trace/byte_set.hpp"

namespace cudalab::emulator {

/// Some pages of the memory file that the student's process also maps.
class SharedPages {
 public:
  /// Maps the pages that hold `addresses`. Throws std::system_error.
  SharedPages(int descriptor, ByteRange addresses);
  SharedPages(const SharedPages&) = delete;
  SharedPages& operator=(const SharedPages&) = delete;
  ~SharedPages();

  std::byte* at(std::uint64_t address) const { return data_ + (address - pages_.begin); }

 private:
  ByteRange pages_;
  std::byte* data_;
};

/// Hands out the addresses of pinned and managed memory.
class HostWindow {
 public:
  explicit HostWindow(int descriptor);

  /// Addresses are reused only once the window has run out. Nothing when it is full.
  std::optional<std::uint64_t> take(std::uint64_t size);
  /// Returns the pages that no other buffer shares, which the student's process can unmap.
  ByteRange give_back(std::uint64_t address);
  std::byte* at(std::uint64_t address) const { return pages_.at(address); }

 private:
  std::optional<std::uint64_t> first_fit(std::uint64_t from, std::uint64_t size, std::uint64_t alignment) const;

  SharedPages pages_;
  std::uint64_t cursor_;
  std::map<std::uint64_t, std::uint64_t> ends_;  ///< Of each live buffer's room, by its address.
};

}  // namespace cudalab::emulator
