// The C library's functions that touch memory where the instrumentation does not see it. Each records its access after
// the real call, so that an absurd size crashes there and is never recorded.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "framework/host/libc/interposing.hpp"
#include "framework/host/memory/unwritten.hpp"
#include "framework/host/tracking/accesses.hpp"

namespace {

void note_read(const void* address, std::size_t size, const void* caller) {
  cudalab::host::on_bulk_access(address, size, cudalab::AccessMode::read, caller);
}

void note_write(const void* address, std::size_t size, const void* caller) {
  cudalab::host::on_bulk_access(address, size, cudalab::AccessMode::write, caller);
}

/// An overrun must be found before it damages the heap, which reporting it needs.
void check_before_write(const void* address, std::size_t size, const void* caller) {
  using namespace cudalab::host;
  if (called_by_program(caller)) check_bounds(range_of(address, size), cudalab::AccessMode::write, caller);
}

/// So that the function finds zeros in unwritten padding, as host code's own loads do.
void prepare_read(const void* address, std::size_t size, const void* caller) {
  using namespace cudalab::host;
  if (called_by_program(caller)) shadow.remove_markers(range_of(address, size));
}

/// With the terminator, if that lies within `most`.
std::size_t string_bytes(const char* text, std::size_t most = ~std::size_t{0} / 2) {
  return std::min(strnlen(text, most) + 1, most);
}

void note_compared(const char* left, const char* right, std::size_t most, const void* caller) {
  std::size_t same = 0;
  while (same < most && left[same] == right[same] && left[same] != '\0') ++same;
  note_read(left, std::min(same + 1, most), caller);
  note_read(right, std::min(same + 1, most), caller);
}

void note_appended(char* end, const char* from, std::size_t most, const void* caller) {
  note_read(from, string_bytes(from, most), caller);
  note_write(end, string_bytes(end), caller);
}

}  // namespace

extern "C" {

void* memcpy(void* to, const void* from, std::size_t size) noexcept {
  using namespace cudalab;
  using namespace cudalab::host;
  const void* caller = CUDALAB_CALLER;
  if (size == 0 || !called_by_program(caller)) return CUDALAB_ORIGINAL(memmove)(to, from, size);
  check_bounds(range_of(to, size), AccessMode::write, caller);
  check_bounds(range_of(from, size), AccessMode::read, caller);
  CUDALAB_ORIGINAL(memmove)(to, from, size);
  copy_unwritten(to, from, size);
  record_bulk_access(range_of(from, size), AccessMode::read, caller);
  record_bulk_access(range_of(to, size), AccessMode::write, caller);
  return to;
}

void* memmove(void* to, const void* from, std::size_t size) noexcept __attribute__((alias("memcpy")));

void* memset(void* to, int value, std::size_t size) noexcept {
  check_before_write(to, size, CUDALAB_CALLER);
  CUDALAB_ORIGINAL(memset)(to, value, size);
  note_write(to, size, CUDALAB_CALLER);
  return to;
}

void bzero(void* to, std::size_t size) noexcept {
  check_before_write(to, size, CUDALAB_CALLER);
  CUDALAB_ORIGINAL(memset)(to, 0, size);
  note_write(to, size, CUDALAB_CALLER);
}

int memcmp(const void* left, const void* right, std::size_t size) noexcept {
  prepare_read(left, size, CUDALAB_CALLER);
  prepare_read(right, size, CUDALAB_CALLER);
  const int order = CUDALAB_ORIGINAL(memcmp)(left, right, size);
  note_read(left, size, CUDALAB_CALLER);
  note_read(right, size, CUDALAB_CALLER);
  return order;
}

std::size_t strlen(const char* text) noexcept {
  const std::size_t length = CUDALAB_ORIGINAL(strlen)(text);
  note_read(text, length + 1, CUDALAB_CALLER);
  return length;
}

int strcmp(const char* left, const char* right) noexcept {
  note_compared(left, right, ~std::size_t{0}, CUDALAB_CALLER);
  return CUDALAB_ORIGINAL(strcmp)(left, right);
}

int strncmp(const char* left, const char* right, std::size_t most) noexcept {
  note_compared(left, right, most, CUDALAB_CALLER);
  return CUDALAB_ORIGINAL(strncmp)(left, right, most);
}

char* strcpy(char* to, const char* from) noexcept {
  check_before_write(to, string_bytes(from), CUDALAB_CALLER);
  CUDALAB_ORIGINAL(strcpy)(to, from);
  note_appended(to, from, string_bytes(to), CUDALAB_CALLER);
  return to;
}

char* strncpy(char* to, const char* from, std::size_t size) noexcept {
  check_before_write(to, size, CUDALAB_CALLER);
  CUDALAB_ORIGINAL(strncpy)(to, from, size);
  note_read(from, string_bytes(from, size), CUDALAB_CALLER);
  note_write(to, size, CUDALAB_CALLER);
  return to;
}

char* strcat(char* to, const char* from) noexcept {
  char* end = to + string_bytes(to) - 1;
  check_before_write(end, string_bytes(from), CUDALAB_CALLER);
  CUDALAB_ORIGINAL(strcat)(to, from);
  note_read(to, end - to, CUDALAB_CALLER);
  note_appended(end, from, string_bytes(end), CUDALAB_CALLER);
  return to;
}

char* strncat(char* to, const char* from, std::size_t most) noexcept {
  char* end = to + string_bytes(to) - 1;
  check_before_write(end, strnlen(from, most) + 1, CUDALAB_CALLER);
  CUDALAB_ORIGINAL(strncat)(to, from, most);
  note_read(to, end - to, CUDALAB_CALLER);
  note_appended(end, from, most, CUDALAB_CALLER);
  return to;
}

void qsort(void* items, std::size_t count, std::size_t size, int (*compare)(const void*, const void*)) {
  CUDALAB_ORIGINAL(qsort)(items, count, size, compare);
  note_write(items, count * size, CUDALAB_CALLER);  // First, as sorting has moved any unwritten bytes.
  note_read(items, count * size, CUDALAB_CALLER);
}

std::size_t fread(void* to, std::size_t size, std::size_t count, FILE* file) {
  const std::size_t done = CUDALAB_ORIGINAL(fread)(to, size, count, file);
  note_write(to, done * size, CUDALAB_CALLER);
  return done;
}

std::size_t fwrite(const void* from, std::size_t size, std::size_t count, FILE* file) {
  prepare_read(from, size * count, CUDALAB_CALLER);
  const std::size_t done = CUDALAB_ORIGINAL(fwrite)(from, size, count, file);
  note_read(from, done * size, CUDALAB_CALLER);
  return done;
}

char* fgets(char* to, int size, FILE* file) {
  char* line = CUDALAB_ORIGINAL(fgets)(to, size, file);
  if (line != nullptr) note_write(line, string_bytes(line), CUDALAB_CALLER);
  return line;
}

ssize_t read(int descriptor, void* to, std::size_t size) {
  const ssize_t done = CUDALAB_ORIGINAL(read)(descriptor, to, size);
  if (done > 0) note_write(to, done, CUDALAB_CALLER);
  return done;
}

ssize_t write(int descriptor, const void* from, std::size_t size) {
  prepare_read(from, size, CUDALAB_CALLER);
  const ssize_t done = CUDALAB_ORIGINAL(write)(descriptor, from, size);
  if (done > 0) note_read(from, done, CUDALAB_CALLER);
  return done;
}

}  // extern "C"
