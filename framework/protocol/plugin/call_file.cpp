#include "framework/protocol/plugin/call_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdint>

#include "framework/protocol/plugin/entry.hpp"
#include "framework/support/rounding.hpp"

namespace cudalab::protocol {
namespace {

/// The file is a Preface, a Slot for each argument, and then each one's contents and name.
struct Preface {
  std::array<std::byte, kResultBytes> result{};
  std::uint64_t count = 0;
};

struct Slot {
  std::uint64_t offset = 0, size = 0, name_size = 0;
  ArgumentKind kind = ArgumentKind::scalar;
  MemoryKind memory = MemoryKind::pinned;
  bool written = true;
};

std::vector<Slot> lay_out(const std::vector<Argument>& arguments) {
  constexpr std::uint64_t kAlignment = 64;
  std::vector<Slot> slots;
  std::uint64_t end = sizeof(Preface) + arguments.size() * sizeof(Slot);
  for (const Argument& argument : arguments) {
    const std::uint64_t offset = rounded_up(end, kAlignment);
    slots.push_back(
        {offset, argument.bytes.size(), argument.name.size(), argument.kind, argument.memory, argument.written});
    end = offset + argument.bytes.size() + argument.name.size();
  }
  return slots;
}

/// Bytes that the file lacks are zero.
std::vector<std::byte> bytes_at(int descriptor, std::uint64_t offset, std::size_t size) {
  std::vector<std::byte> bytes(size);
  sandbox::read_at(descriptor, offset, bytes);
  return bytes;
}

}  // namespace

sandbox::Descriptor write_call_file(const std::vector<Argument>& arguments) {
  sandbox::Descriptor file = sandbox::memory_file();
  const std::vector<Slot> slots = lay_out(arguments);
  const Preface preface{.count = slots.size()};
  sandbox::write_at(file.get(), 0, std::as_bytes(std::span(&preface, 1)));
  sandbox::write_at(file.get(), sizeof preface, std::as_bytes(std::span(slots)));
  for (std::size_t i = 0; i < slots.size(); ++i) {
    sandbox::write_at(file.get(), slots[i].offset, arguments[i].bytes);
    sandbox::write_at(file.get(), slots[i].offset + slots[i].size, std::as_bytes(std::span(arguments[i].name)));
  }
  return file;
}

std::vector<std::byte> read_result(int descriptor) { return bytes_at(descriptor, 0, kResultBytes); }

std::vector<std::vector<std::byte>> read_arrays(int descriptor, const std::vector<Argument>& arguments) {
  std::vector<std::vector<std::byte>> arrays;
  for (const Slot& slot : lay_out(arguments)) {
    arrays.push_back(bytes_at(descriptor, slot.offset, slot.kind == ArgumentKind::array ? slot.size : 0));
  }
  return arrays;
}

MappedCallFile::MappedCallFile(int descriptor) {
  const std::size_t size = sandbox::checked(lseek(descriptor, 0, SEEK_END), "measure the lab's arguments");
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, descriptor, 0);
  sandbox::checked(start == MAP_FAILED ? -1 : 0, "map the lab's arguments");
  bytes_ = {static_cast<std::byte*>(start), size};
  const auto* preface = static_cast<const Preface*>(start);
  for (const Slot& slot : std::span(reinterpret_cast<const Slot*>(preface + 1), preface->count)) {
    std::byte* contents = bytes_.data() + slot.offset;
    const std::string_view name(reinterpret_cast<const char*>(contents + slot.size), slot.name_size);
    arguments_.push_back({name, slot.kind, slot.memory, slot.written, {contents, slot.size}});
  }
}

MappedCallFile::~MappedCallFile() { munmap(bytes_.data(), bytes_.size()); }

}  // namespace cudalab::protocol
