#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace cudalab::sandbox {

/// Owns a file descriptor. Those made here are closed on exec, so a child gets only the ones passed to it.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  bool is_open() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// Two ends of a local stream socket.
std::pair<Descriptor, Descriptor> socket_pair();

/// The reading end and the writing end of a new pipe.
std::pair<Descriptor, Descriptor> make_pipe();

/// Writes all the bytes at the descriptor's position. Returns false, with errno set, if that fails.
bool write_all(int descriptor, std::string_view bytes);

/// A file with no name that holds `bytes`, positioned at its start.
Descriptor memory_file(std::string_view bytes = {});

std::uint64_t size_of(int descriptor);

/// Neither moves the descriptor's position. A read gives the number of bytes that the file had.
void write_at(int descriptor, std::uint64_t offset, std::span<const std::byte> bytes);
std::size_t read_at(int descriptor, std::uint64_t offset, std::span<std::byte> bytes);

/// A file's first `most` bytes, wherever the descriptor is positioned.
std::string read_from_start(int descriptor, std::size_t most = std::string::npos);

/// Throws Error with errno's cause, as "cannot ACTION: CAUSE", when a system call's result is negative.
long checked(long result, std::string_view action);

}  // namespace cudalab::sandbox
