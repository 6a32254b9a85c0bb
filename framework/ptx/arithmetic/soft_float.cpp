#include "framework/ptx/arithmetic/soft_float.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace cudalab::ptx::soft {
namespace {

using Significand = __uint128_t;

/// digits * 2^exponent. Where digits were lost, the lowest that remains is set.
struct Exact {
  bool negative = false;
  int exponent = 0;
  Significand digits = 0;
};

int width_of(Significand digits) {
  const auto high = static_cast<std::uint64_t>(digits >> 64);
  return high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(static_cast<std::uint64_t>(digits));
}

Significand shifted_down(Significand digits, int places) {
  if (places >= 128) return digits != 0;
  return (digits >> places) | ((digits & ((Significand{1} << places) - 1)) != 0);
}

Exact with_width(Exact x, int width) {
  const int places = width - width_of(x.digits);
  return {x.negative, x.exponent - places, places >= 0 ? x.digits << places : shifted_down(x.digits, -places)};
}

Exact exact(double finite) {
  const auto bits = std::bit_cast<std::uint64_t>(finite);
  const auto field = static_cast<int>(kDouble.magnitude(bits) >> 52);
  const std::uint64_t fraction = bits & (kDouble.least_normal() - 1);
  return {std::signbit(finite), std::max(field, 1) - 1075, field != 0 ? fraction | kDouble.least_normal() : fraction};
}

Exact exact_product(double a, double b) {
  const Exact x = exact(a), y = exact(b);
  return {x.negative != y.negative, x.exponent + y.exponent, x.digits * y.digits};
}

bool rounds_outward(Rounding rounding, bool negative) { return rounding == (negative ? Rounding::down : Rounding::up); }

/// The magnitude in units of 2^unit.
std::uint64_t in_units(const Exact& x, int unit, Rounding rounding) {
  const int places = unit - 2 - x.exponent;
  const auto quarters = static_cast<std::uint64_t>(places >= 0 ? shifted_down(x.digits, places) : x.digits << -places);
  if (rounding == Rounding::nearest_even) return (quarters + 1 + ((quarters >> 2) & 1)) >> 2;
  if (rounding == Rounding::nearest_away) return (quarters + 2) >> 2;
  return (quarters + (rounds_outward(rounding, x.negative) ? 3 : 0)) >> 2;
}

std::uint64_t packed(Target target, const Exact& x) {
  const Format format = target.format;
  const std::uint64_t sign = x.negative ? format.sign() : 0;
  if (x.digits == 0) return sign;
  const int leading = x.exponent + width_of(x.digits) - 1;
  // Flushing looks at the result rounded as if the exponent had no lower limit.
  const int lowest = (target.flushes ? 0 : 1) - format.bias();
  if (target.flushes && leading < lowest) return sign;
  const int scale = std::max(leading, lowest);
  std::uint64_t magnitude = format.infinity();
  if (scale <= format.bias() + 1) {
    magnitude = (scale + format.bias() - 1) * format.least_normal() +
                in_units(x, scale - format.fraction_bits, target.rounding);
  }
  if (magnitude < format.infinity()) return target.flushes ? format.flushed(sign | magnitude) : sign | magnitude;
  const bool to_nearest = target.rounding == Rounding::nearest_even || target.rounding == Rounding::nearest_away;
  const bool to_infinity = to_nearest || rounds_outward(target.rounding, x.negative);
  return sign | (format.infinity() - (to_infinity ? 0 : 1));
}

Exact exact_sum(Exact x, Exact y, Rounding rounding) {
  if (x.digits != 0 && y.digits == 0) return x;
  if (x.digits == 0 && y.digits != 0) return y;
  x = with_width(x, 126);
  y = with_width(y, 126);
  if (std::pair(x.exponent, x.digits) < std::pair(y.exponent, y.digits)) std::swap(x, y);
  y.digits = shifted_down(y.digits, x.exponent - y.exponent);
  if (x.negative == y.negative) return {x.negative, x.exponent, x.digits + y.digits};
  return {x.digits == y.digits ? rounding == Rounding::down : x.negative, x.exponent, x.digits - y.digits};
}

bool is_ordinary(double value) { return std::isfinite(value) && value != 0; }

}  // namespace

double value_of(Format format, std::uint64_t bits) {
  if (format == kDouble) return std::bit_cast<double>(bits);
  if (format == kSingle) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (format.is_nan(bits)) return std::numeric_limits<double>::quiet_NaN();
  // Read as a double, the same fields give the value times a fixed power of two, for subnormals too.
  const auto scaled = std::bit_cast<double>(format.magnitude(bits) << (52 - format.fraction_bits));
  const auto scale = std::bit_cast<double>((2 * kDouble.bias() - format.bias()) * kDouble.least_normal());
  const double magnitude =
      format.magnitude(bits) == format.infinity() ? std::numeric_limits<double>::infinity() : scaled * scale;
  return (bits & format.sign()) != 0 ? -magnitude : magnitude;
}

std::uint64_t rounded(Target target, double value) {
  if (std::isnan(value)) return target.format.default_nan();
  if (std::isinf(value)) return (value < 0 ? target.format.sign() : 0) | target.format.infinity();
  return packed(target, exact(value));
}

std::uint64_t from_integer(Target target, bool negative, std::uint64_t magnitude) {
  return packed(target, {negative, 0, magnitude});
}

std::uint64_t product(Target target, double a, double b) {
  if (!std::isfinite(a) || !std::isfinite(b)) return rounded(target, a * b);
  return packed(target, exact_product(a, b));
}

std::uint64_t fused(Target target, double a, double b, double c) {
  if (!std::isfinite(a) || !std::isfinite(b)) return rounded(target, a * b + c);
  if (!std::isfinite(c)) return rounded(target, c);
  return packed(target, exact_sum(exact_product(a, b), exact(c), target.rounding));
}

std::uint64_t quotient(Target target, double a, double b) {
  if (!is_ordinary(a) || !is_ordinary(b)) return rounded(target, a / b);
  const Exact x = with_width(exact(a), 126), y = with_width(exact(b), 60);
  return packed(
      target, {x.negative != y.negative, x.exponent - y.exponent, (x.digits / y.digits) | (x.digits % y.digits != 0)});
}

std::uint64_t square_root(Target target, double a) {
  if (a < 0) return target.format.default_nan();
  if (!is_ordinary(a)) return rounded(target, a);
  Exact x = with_width(exact(a), 120);
  if (x.exponent % 2 != 0) x = with_width(x, 121);
  auto root = static_cast<Significand>(static_cast<std::uint64_t>(std::sqrt(static_cast<double>(x.digits))));
  root = (root + x.digits / root) / 2;  // Newton's step lands on the floor of the root, or one above.
  if (root * root > x.digits) --root;
  return packed(target, {false, x.exponent / 2, root | (root * root != x.digits)});
}

double to_whole_number(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::toward_zero:
      return std::trunc(value);
    case Rounding::down:
      return std::floor(value);
    case Rounding::up:
      return std::ceil(value);
    default:
      return std::rint(value);
  }
}

}  // namespace cudalab::ptx::soft
