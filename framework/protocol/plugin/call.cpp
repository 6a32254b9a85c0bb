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

constexpr std::size_t kMostFunctions = 16;

struct BoundFunction {
  Backend* backend = nullptr;
  std::string_view name;
};
std::array<BoundFunction, kMostFunctions> bound_functions;

template <std::size_t... Index>
constexpr std::array<void (*)(), sizeof...(Index)> trampolines(std::index_sequence<Index...> /*indices*/) {
  return {[] { bound_functions[Index].backend->on_supplied_call(bound_functions[Index].name); }...};
}

void* bind_function(std::size_t index, BoundFunction function) {
  if (index >= kMostFunctions)
    throw Error("a lab's function can take at most " + std::to_string(kMostFunctions) + " function arguments");
  bound_functions[index] = function;
  return reinterpret_cast<void*>(trampolines(std::make_index_sequence<kMostFunctions>())[index]);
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
  std::size_t functions = 0;
  for (const CallArgument& argument : file.arguments()) {
    void*& pointer = pointers_[values_.size()];
    if (argument.kind == ArgumentKind::array) pointer = backend.provide(argument);
    if (argument.kind == ArgumentKind::function) pointer = bind_function(functions++, {&backend, argument.name});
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
