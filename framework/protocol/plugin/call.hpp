#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "framework/protocol/plugin/call_file.hpp"
#include "framework/protocol/plugin/entry.hpp"

namespace cudalab::protocol {

/// How long a hook works each time that it is called.
inline constexpr int kHookMicroseconds = 10;

/// Addresses that fault, on each side of a pageable array.
inline constexpr std::size_t kGuardBytes = 1 << 20;

/// What a loader does in its own way.
class Backend {
 public:
  virtual ~Backend() = default;
  /// Makes an array that holds the argument's contents.
  virtual void* provide(const CallArgument& array) = 0;
  /// Copies an array back over the argument's contents.
  virtual void fetch(const CallArgument& array, const void* address) = 0;
  /// The program called the hook of this name, on any thread.
  virtual void hook(std::string_view name) = 0;
};

/// A pageable copy of the contents, aligned as by malloc, that ends where its guard begins. It lasts for the process.
void* guarded_copy(std::span<const std::byte> contents);

/// One call of a lab's function. A hook is a bare function pointer, so a process has one Call at a time.
class Call {
 public:
  /// Sets up the arguments. `file` and `backend` must outlast every use of a hook.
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
