#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

/// What a lab's hooks.cpp sees of cudalab. It needs C++17 and no library. Within a version, things are only added.
///
///     void make_inputs(cudalab::hooks::Case& test);
///     std::string judge(const cudalab::hooks::Case& test, const cudalab::hooks::Run& run);  // Empty when nothing is
///     wrong.
///
/// Hooks run in a process of their own, once for each case. One that throws or crashes is an error of the course.
#define CUDALAB_HOOKS_VERSION 1

namespace cudalab::hooks {
inline namespace v1 {

/// Seeded numbers that are the same on every machine, unlike those of the standard distributions (SplitMix64).
struct Random {
  std::uint64_t state = 0;

  std::uint64_t bits() {
    std::uint64_t mixed = state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }

  /// Both ends are included.
  std::int64_t integer(std::int64_t low, std::int64_t high) {
    __extension__ using Wide = unsigned __int128;
    const Wide choices = Wide{static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low)} + 1;
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(low) +
                                     static_cast<std::uint64_t>(choices * bits() >> 64));
  }

  double real(double low, double high) { return low + (high - low) * (static_cast<double>(bits() >> 11) * 0x1p-53); }
};

/// Arrays by their parameters' names. T must have the size and kind of the parameter's elements.
struct Arrays {
  struct Array {
    std::size_t element_size = 0;
    bool floating = false;
    std::vector<std::byte> bytes;
  };

  std::map<std::string, Array> by_name;

  template <class T>
  std::vector<T> get(const std::string& name) const {
    const auto found = by_name.find(name);
    if (found == by_name.end()) throw std::invalid_argument("there is no array `" + name + "` here");
    const Array& array = found->second;
    if (array.element_size != sizeof(T) || array.floating != std::is_floating_point_v<T>) {
      throw std::invalid_argument("the elements of `" + name + "` have another type");
    }
    std::vector<T> elements(array.bytes.size() / sizeof(T));
    if (!elements.empty()) std::memcpy(elements.data(), array.bytes.data(), array.bytes.size());
    return elements;
  }

  template <class T>
  void set(const std::string& name, const std::vector<T>& elements) {
    const auto* first = reinterpret_cast<const std::byte*>(elements.data());
    by_name[name] = {sizeof(T), std::is_floating_point_v<T>, {first, first + elements.size() * sizeof(T)}};
  }
};

struct Case {
  std::string name;
  Random random;  ///< Seeded for this lab and case.
  /// An `inputs` hook gets the variables that do not depend on it, and must add those whose value is `hook`.
  std::map<std::string, double> variables;
  /// An `inputs` hook adds the arrays whose `values` are `hook`, with no padding. Other hooks get every input.
  Arrays inputs;

  double number(const std::string& variable) const {
    const auto found = variables.find(variable);
    if (found == variables.end()) throw std::invalid_argument("the variable `" + variable + "` has no value here");
    return found->second;
  }
};

/// One thing that the student's program did, on the emulator.
struct Operation {
  /// "kernel", "upload", "download", "copy" (any other), "fill", "wait" (of the host), "host" (its code) or "other".
  std::string kind;
  std::string name;  ///< The kernel's, or the call's.
  int line = 0;
  int stream = -1;                                ///< 0 is a default stream, created ones count from 1, -1 is the host.
  std::uint64_t bytes = 0;                        ///< Of a copy or fill.
  std::uint64_t blocks = 0, threads = 0;          ///< Of a kernel: its grid, and each block.
  std::map<std::string, std::uint64_t> counters;  ///< Of a kernel, by the names that rules use.
  std::vector<std::size_t> after;                 ///< The operations that it directly waited for, all earlier ones.
};

/// A run of the student's code that came to its end.
struct Run {
  Arrays outputs, expected;  ///< `expected` is empty in a lab with no reference.cpp.
  double result = 0, expected_result = 0;
  std::string printed, expected_printed;
  std::vector<Operation> operations;

  /// Whether CUDA's rules make `second` wait for `first`. Both are indices in `operations`.
  bool happens_before(std::size_t first, std::size_t second) const {
    if (first >= second) return false;
    std::vector<bool> awaited(second + 1);
    awaited[second] = true;
    for (std::size_t i = second; i > first; --i) {
      if (!awaited[i]) continue;
      for (const std::size_t earlier : operations.at(i).after) awaited[earlier] = true;
    }
    return awaited[first];
  }
};

}  // namespace v1
}  // namespace cudalab::hooks
