#pragma once

#include <cmath>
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
///     std::string judge(const cudalab::hooks::Case& test, const cudalab::hooks::Run& run);
///
/// `judge` returns an empty string when nothing is wrong. Each call runs in a process of its own, and a hook may be
/// called several times for one case. One that throws or crashes is an error of the course.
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

/// An element of an array of CUDA's `half`, as in `test.inputs.get<Half>("a")`.
struct Half {
  std::uint16_t bits = 0;

  Half() = default;

  /// Rounds to the nearest half, as __double2half does.
  explicit Half(double value) {
    const double size = std::fabs(value);
    int pattern = std::isnan(value) ? 0x7e00 : 0x7c00;
    if (size < 65520) {
      const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
      // The significand's leading 1, and a carry from rounding it, add to the exponent's field.
      pattern = (exponent + 14) * 1024 + static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
    }
    bits = static_cast<std::uint16_t>(pattern | (std::signbit(value) ? 0x8000 : 0));
  }

  operator float() const {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = fraction == 0 ? INFINITY : NAN;
    if (exponent == 0) size = std::ldexp(static_cast<float>(fraction), -24);
    if (exponent > 0 && exponent < 31) size = std::ldexp(static_cast<float>(1024 + fraction), exponent - 25);
    return (bits & 0x8000) != 0 ? -size : size;
  }
};

/// Arrays by their parameters' names. T must have the size and kind of the parameter's elements.
struct Arrays {
  struct Array {
    std::size_t element_size = 0;
    bool floating = false;
    std::vector<std::byte> bytes;
  };

  template <class T>
  static constexpr bool kIsFloating = std::is_floating_point_v<T> || std::is_same_v<T, Half>;

  std::map<std::string, Array> by_name;

  template <class T>
  std::vector<T> get(const std::string& name) const {
    const auto found = by_name.find(name);
    if (found == by_name.end()) throw std::invalid_argument("there is no array `" + name + "` here");
    const Array& array = found->second;
    if (array.element_size != sizeof(T) || array.floating != kIsFloating<T>) {
      throw std::invalid_argument("the elements of `" + name + "` have another type");
    }
    std::vector<T> elements(array.bytes.size() / sizeof(T));
    if (!elements.empty()) std::memcpy(elements.data(), array.bytes.data(), array.bytes.size());
    return elements;
  }

  template <class T>
  void set(const std::string& name, const std::vector<T>& elements) {
    const auto* first = reinterpret_cast<const std::byte*>(elements.data());
    by_name[name] = {sizeof(T), kIsFloating<T>, {first, first + elements.size() * sizeof(T)}};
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
  int gpu = -1;                                   ///< The GPU that has its stream; -1 is the host.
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
