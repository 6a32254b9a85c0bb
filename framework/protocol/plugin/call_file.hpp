#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "framework/protocol/plugin/argument.hpp"
#include "framework/sandbox/descriptor.hpp"

/// The memory file in which a lab's arguments reach a loader, and its arrays and result come back.
namespace cudalab::protocol {

sandbox::Descriptor write_call_file(const std::vector<Argument>& arguments);

/// The bytes in which the glue left the function's result.
std::vector<std::byte> read_result(int descriptor);

/// The contents of each array, and nothing for the other arguments. Places and sizes come from `arguments`, so no
/// contents of the file can mislead it.
std::vector<std::vector<std::byte>> read_arrays(int descriptor, const std::vector<Argument>& arguments);

/// An Argument, as it lies in the file.
struct CallArgument {
  std::string_view name;
  ArgumentKind kind = ArgumentKind::scalar;
  MemoryKind memory = MemoryKind::pinned;
  bool written = true;
  std::span<std::byte> contents;
};

/// The loader's view of the file. It needs the descriptor only while it is being made.
class MappedCallFile {
 public:
  explicit MappedCallFile(int descriptor);
  MappedCallFile(const MappedCallFile&) = delete;
  MappedCallFile& operator=(const MappedCallFile&) = delete;
  ~MappedCallFile();

  const std::vector<CallArgument>& arguments() const { return arguments_; }
  std::byte* result() const { return bytes_.data(); }

 private:
  std::span<std::byte> bytes_;
  std::vector<CallArgument> arguments_;
};

}  // namespace cudalab::protocol
