#include "framework/protocol/plugin/call.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "framework/support/error.hpp"
#include "framework/support/rounding.hpp"

namespace cudalab::protocol {
namespace {

constexpr std::size_t kMostHooks = 16;

struct BoundHook {
  Backend* backend = nullptr;
  std::string_view name;
};
std::array<BoundHook, kMostHooks> bound_hooks;

template <std::size_t... Index>
constexpr std::array<void (*)(), sizeof...(Index)> hook_functions(std::index_sequence<Index...> /*indices*/) {
  return {[] { bound_hooks[Index].backend->hook(bound_hooks[Index].name); }...};
}

void* bind_hook(std::size_t index, BoundHook hook) {
  if (index >= kMostHooks) throw Error("a lab's function can take at most " + std::to_string(kMostHooks) + " hooks");
  bound_hooks[index] = hook;
  return reinterpret_cast<void*>(hook_functions(std::make_index_sequence<kMostHooks>())[index]);
}

}  // namespace

void* guarded_copy(std::span<const std::byte> contents) {
  constexpr std::size_t kLargestPage = 65536;
  const std::size_t usable = rounded_up(contents.size(), kLargestPage);
  void* region = mmap(nullptr, usable + 2 * kGuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  sandbox::checked(region == MAP_FAILED ? -1 : 0, "allocate a pageable argument");
  std::byte* begin = static_cast<std::byte*>(region) + kGuardBytes;
  sandbox::checked(mprotect(begin, usable, PROT_READ | PROT_WRITE), "allocate a pageable argument");
  std::byte* array = begin + usable - rounded_up(contents.size(), alignof(std::max_align_t));
  std::copy(contents.begin(), contents.end(), array);
  return array;
}

Call::Call(const MappedCallFile& file, Backend& backend)
    : file_(file), backend_(backend), pointers_(file.arguments().size()) {
  std::size_t hooks = 0;
  for (const CallArgument& argument : file.arguments()) {
    void*& pointer = pointers_[values_.size()];
    if (argument.kind == ArgumentKind::array) pointer = backend.provide(argument);
    if (argument.kind == ArgumentKind::hook) pointer = bind_hook(hooks++, {&backend, argument.name});
    const bool scalar = argument.kind == ArgumentKind::scalar;
    values_.push_back(scalar ? static_cast<void*>(argument.contents.data()) : static_cast<void*>(&pointer));
  }
}

void Call::invoke(Entry entry) const { entry(values_.data(), file_.result()); }

void Call::hand_back() const {
  for (std::size_t i = 0; i < pointers_.size(); ++i) {
    const CallArgument& argument = file_.arguments()[i];
    if (argument.kind == ArgumentKind::array) backend_.fetch(argument, pointers_[i]);
  }
}

}  // namespace cudalab::protocol
