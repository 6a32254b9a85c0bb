#include "framework/protocol/plugin/call.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

#include <cstring>
#include <string>

#include "framework/protocol/error_names.hpp"

namespace cudalab::protocol {
namespace {

using protocol::ArgumentKind;

template <class T>
std::vector<std::byte> bytes_of(std::vector<T> values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

struct PageableBackend : Backend {
  void* provide(const CallArgument& array) override { return guarded_copy(array.contents); }
  void fetch(const CallArgument& array, const void* address) override {
    std::memcpy(array.contents.data(), address, array.contents.size());
  }
  void on_supplied_call(std::string_view name) override { called += std::string(name) + " "; }

  std::string called;
};

void scale(void* const* arguments, void* result) {
  int* data = *static_cast<int**>(arguments[0]);
  const double factor = *static_cast<double*>(arguments[1]);
  for (int i = 0; i < 3; ++i) data[i] = static_cast<int>(data[i] * factor);
  (*static_cast<void (**)()>(arguments[3]))();
  (*static_cast<void (**)()>(arguments[2]))();
  *static_cast<double*>(result) = factor + 1;
}

const std::vector<protocol::Argument> kArguments{
    {"data", ArgumentKind::array, MemoryKind::pageable, bytes_of<int>({1, 2, 3})},
    {"factor", ArgumentKind::scalar, {}, bytes_of<double>({2})},
    {"before", ArgumentKind::function},
    {"after", ArgumentKind::function}};

TEST_CASE("arguments reach the glue, and arrays and the result come back") {
  const sandbox::Descriptor descriptor = write_call_file(kArguments);
  const MappedCallFile file(descriptor.get());
  PageableBackend backend;
  const Call call(file, backend);
  call.invoke(scale);
  call.hand_back();

  CHECK(read_arrays(descriptor.get(), kArguments) ==
        std::vector<std::vector<std::byte>>{bytes_of<int>({2, 4, 6}), {}, {}, {}});
  CHECK(read_result(descriptor.get()) == bytes_of<double>({3}));
  CHECK(backend.called == "after before ");
}

TEST_CASE("a file that the program has cut short gives arrays of the right size") {
  const sandbox::Descriptor descriptor = write_call_file(kArguments);
  REQUIRE(ftruncate(descriptor.get(), 3) == 0);
  CHECK(read_arrays(descriptor.get(), kArguments)[0] == bytes_of<int>({0, 0, 0}));
  CHECK(read_result(descriptor.get()).size() == kResultBytes);
}

TEST_CASE("the errors of textures have CUDA's own texts") {
  CHECK(std::string(error_text(20)) == "invalid channel descriptor");
  CHECK(std::string(error_text(26)) == "linear filtering not supported for non-float type");
  CHECK(std::string(error_text(27)) == "read as normalized float not supported for data type");
}

}  // namespace
}  // namespace cudalab::protocol
