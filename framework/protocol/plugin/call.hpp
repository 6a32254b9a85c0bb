#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "framework/protocol/plugin/call_file.hpp"
#include "framework/protocol/plugin/entry.hpp"

namespace cudalab::protocol {

/// How long a supplied function (ArgumentKind::function) works each time that it is called.
inline constexpr int kSuppliedFunctionMicroseconds = 10;

/// Addresses that fault, on each side of a pageable array.
inline constexpr std::size_t kGuardBytes = 1 << 20;

/// The steps of a call that differ between the emulator and a GPU.
class Backend {
 public:
  virtual ~Backend() = default;
  /// Makes an array that holds the argument's contents.
  virtual void* provide(const CallArgument& array) = 0;
  /// Copies an array back over the argument's contents.
  virtual void fetch(const CallArgument& array, const void* address) = 0;
  /// The program called the supplied function of this name, on any thread.
  virtual void on_supplied_call(std::string_view name) = 0;
};

/// A pageable copy of the contents, aligned as by malloc, that ends where its guard begins. It lasts for the process.
void* guarded_copy(std::span<const std::byte> contents);

/// One call of a lab's function. A supplied function is a bare pointer, so a process has one Call at a time.
class Call {
 public:
  /// Sets up the arguments. `file` and `backend` must outlast every call of a supplied function.
  Call(const MappedCallFile& file, Backend& backend);

  /// Calls the glue, which leaves its result in the file.
  void invoke(Entry entry) const;
  /// Puts the arrays back in the file. The device must be idle.
  void hand_back() const;

 private:
  const MappedCallFile& file_;
  Backend& backend_;
  std::vector<void*> pointers_;
  std::vector<void*> values_;
};

}  // namespace cudalab::protocol
