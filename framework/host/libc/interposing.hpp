#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cstdint>

#include "framework/host/tracking/host_thread.hpp"

// The linker's marks at the two ends of this program's code.
extern "C" const char __executable_start[], etext[];

/// The program that links this runtime defines some functions of the C and C++ libraries, so that the plugin, and the
/// libraries themselves, call ours first.
namespace cudalab::host {

/// Whether the call that returns here is the student's program's, made directly or by a library.
inline bool called_by_program(const void* return_address) {
  const auto address = reinterpret_cast<std::uintptr_t>(return_address);
  return !thread_local_state.in_runtime && (address < reinterpret_cast<std::uintptr_t>(__executable_start) ||
                                            address >= reinterpret_cast<std::uintptr_t>(etext));
}

/// The library's own version of our function `Ours`. Libraries call us before any initialiser of ours has run.
template <auto& Ours>
auto original(const char* name) {
  static constinit std::atomic<void*> known = nullptr;
  void* address = known.load(std::memory_order_relaxed);
  if (address == nullptr) known = address = dlsym(RTLD_NEXT, name);
  return reinterpret_cast<decltype(&Ours)>(address);
}

}  // namespace cudalab::host

/// These are for the body of a replaced function.
#define CUDALAB_ORIGINAL(function) ::cudalab::host::original<::function>(#function)
#define CUDALAB_CALLER __builtin_return_address(0)
