#pragma once

#include <cstdint>

/// Correctly rounded arithmetic in integers, so that no result depends on the host's rounding mode. Operands are
/// doubles, which hold every narrower format exactly; results are bit patterns of the format asked for.
namespace cudalab::ptx::soft {

enum class Rounding : std::uint8_t { nearest_even, nearest_away, toward_zero, down, up };

struct Format {
  int exponent_bits = 0;
  int fraction_bits = 0;
  bool has_infinity = true;  ///< Without it, the top exponent holds numbers and one NaN.

  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr std::uint64_t sign() const { return std::uint64_t{1} << (exponent_bits + fraction_bits); }
  constexpr std::uint64_t least_normal() const { return std::uint64_t{1} << fraction_bits; }
  /// The pattern after the largest number.
  constexpr std::uint64_t infinity() const { return sign() - (has_infinity ? least_normal() : 1); }
  constexpr std::uint64_t one() const { return bias() * least_normal(); }
  constexpr std::uint64_t magnitude(std::uint64_t bits) const { return bits & (sign() - 1); }
  constexpr bool is_nan(std::uint64_t bits) const { return magnitude(bits) >= infinity() + (has_infinity ? 1 : 0); }
  constexpr bool is_subnormal(std::uint64_t bits) const {
    return magnitude(bits) != 0 && magnitude(bits) < least_normal();
  }
  constexpr std::uint64_t flushed(std::uint64_t bits) const { return is_subnormal(bits) ? bits & sign() : bits; }
  /// The NaN that the hardware makes of operands that are not NaN.
  constexpr std::uint64_t default_nan() const { return fraction_bits == 52 ? 0xfff8000000000000 : sign() - 1; }
  bool operator==(const Format&) const = default;
};

inline constexpr Format kDouble{11, 52}, kSingle{8, 23}, kTensorFloat{8, 10}, kHalf{5, 10}, kBrainFloat{8, 7};
inline constexpr Format kE5M2{5, 2}, kE4M3{4, 3, false};

/// Where a result goes, and how.
struct Target {
  Format format;
  Rounding rounding = Rounding::nearest_even;
  bool flushes = false;  ///< A result below the normal range becomes zero.
};

double value_of(Format format, std::uint64_t bits);

std::uint64_t rounded(Target target, double value);
std::uint64_t from_integer(Target target, bool negative, std::uint64_t magnitude);
std::uint64_t product(Target target, double a, double b);
std::uint64_t fused(Target target, double a, double b, double c);
std::uint64_t quotient(Target target, double a, double b);
std::uint64_t square_root(Target target, double a);

double to_whole_number(double value, Rounding rounding);

}  // namespace cudalab::ptx::soft
