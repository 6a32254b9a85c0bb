#include "framework/sandbox/descriptor.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "framework/support/error.hpp"

namespace cudalab::sandbox {

Descriptor::~Descriptor() {
  if (is_open()) close(number_);
}

long checked(long result, std::string_view action) {
  if (result >= 0) return result;
  const char* cause = std::strerror(errno);
  throw Error("cannot " + std::string(action) + ": " + cause);
}

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "make a pair of sockets");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::pair<Descriptor, Descriptor> make_pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

Descriptor memory_file(std::string_view bytes) {
  Descriptor file(checked(memfd_create("cudalab", MFD_CLOEXEC), "make a file in memory"));
  write_at(file.get(), 0, std::as_bytes(std::span(bytes)));
  return file;
}

std::uint64_t size_of(int descriptor) {
  struct stat status {};
  checked(fstat(descriptor, &status), "find a file's size");
  return status.st_size;
}

void write_at(int descriptor, std::uint64_t offset, std::span<const std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    done += checked(pwrite(descriptor, bytes.data() + done, bytes.size() - done, offset + done), "write a file");
  }
}

std::size_t read_at(int descriptor, std::uint64_t offset, std::span<std::byte> bytes) {
  std::size_t done = 0;
  while (const long count =
             checked(pread(descriptor, bytes.data() + done, bytes.size() - done, offset + done), "read a file")) {
    done += count;
  }
  return done;
}

std::string read_from_start(int descriptor, std::size_t most) {
  std::string bytes(std::min<std::uint64_t>(size_of(descriptor), most), '\0');
  bytes.resize(read_at(descriptor, 0, std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

}  // namespace cudalab::sandbox
