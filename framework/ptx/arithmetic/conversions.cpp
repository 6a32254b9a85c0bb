#include <algorithm>
#include <cmath>

#include "framework/ptx/arithmetic/form.hpp"

namespace cudalab::ptx::lanewise {
namespace conversions {
namespace {

/// In a conversion, .ftz touches singles only, and not one that becomes a half.
double source_value(const Form& f, u64 bits) {
  const soft::Format format = f.second_type.format;
  const bool flushes = format == soft::kSingle && f.type.format != soft::kHalf;
  const double value = flushes ? read_float(f, format, bits) : soft::value_of(format, bits);
  return f.to_whole_number ? soft::to_whole_number(value, f.rounding) : value;
}

soft::Target target(const Form& f) { return {f.type.format, f.rounding, f.ftz && f.type.format == soft::kSingle}; }

u64 integer_from_integer(const Form& f, const Sources& x) {
  return f.sat ? f.type.clamped(f.second_type.number(x.a)) : x.a;
}

u64 integer_from_float(const Form& f, const Sources& x) {
  const double value = source_value(f, x.a);
  if (std::isnan(value)) return f.type.bits == 64 || f.second_type.bits == 64 ? u64{1} << (f.type.bits - 1) : 0;
  return f.type.clamped(static_cast<s128>(std::clamp(value, -0x1p64, 0x1p64)));
}

u64 float_from_integer(const Form& f, const Sources& x) {
  const bool negative = f.second_type.number(x.a) < 0;
  return limited(f, soft::from_integer(target(f), negative, negative ? -x.a : x.a));
}

/// The double-precision unit keeps a NaN's sign and what fits of its payload.
u64 converted_nan(soft::Format to, soft::Format from, u64 bits) {
  if (to != soft::kDouble && from != soft::kDouble) return to.default_nan();
  const u64 payload = (bits << (64 - from.fraction_bits)) >> (64 - to.fraction_bits);
  return ((bits & from.sign()) != 0 ? to.sign() : 0) | to.infinity() | to.least_normal() / 2 | payload;
}

u64 float_from_float(const Form& f, const Sources& x) {
  const soft::Format to = f.type.format, from = f.second_type.format;
  const bool only_moves = to.exponent_bits == from.exponent_bits && to.fraction_bits >= from.fraction_bits &&
                          to != soft::kHalf && !f.ftz && !f.sat && !f.to_whole_number;
  if (only_moves) return x.a << (to.fraction_bits - from.fraction_bits);
  if (from.is_nan(x.a))
    return limited(f, converted_nan(to, from, f.ftz && from == soft::kSingle ? from.default_nan() : x.a));
  const u64 result = soft::rounded(target(f), source_value(f, x.a));
  return limited(f, f.satfinite && to.magnitude(result) == to.infinity() ? result - 1 : result);
}

u64 tensor_float(const Form& f, const Sources& x) {
  constexpr unsigned kDropped = 13;
  // Rounding away is done in integers, which cut a NaN short, and saturate it as they do an infinity.
  if (f.rounding == soft::Rounding::nearest_away && soft::kSingle.is_nan(x.a)) {
    return ((x.a >> kDropped) - (f.satfinite ? 1 : 0)) << kDropped;
  }
  return float_from_float(f, x) << kDropped;
}

u64 pair_from_two(const Form& f, const Sources& x) {
  return float_from_float(f, {x.a}) << f.type.bits | float_from_float(f, {x.b});
}

u64 pair_from_pair(const Form& f, const Sources& x) {
  return pair_from_two(f, {f.second_type.element(x.a, 1), f.second_type.element(x.a, 0)});
}

u64 pack(const Form& f, const Sources& x) {
  const auto field = [&](u64 operand) { return f.type.clamped(f.second_type.number(operand)) & low_bits(f.type.bits); };
  return (x.c << f.type.bits | field(x.a)) << f.type.bits | field(x.b);
}

constexpr Family kFamilies[] = {
    spreads(Spread::masked, 1,
            {"cvt", "u8 u16 u32 u64 s8 s16 s32 s64/u8 u16 u32 u64 s8 s16 s32 s64", "sat", "T=S", integer_from_integer}),
    {"cvt", "u8 u16 u32 u64 s8 s16 s32 s64/f16 bf16 f32 f64", "WHOLE ftz sat", "T=S", integer_from_float},
    {"cvt", "f16 bf16 f32 f64/u8 u16 u32 u64 s8 s16 s32 s64", "ROUND ftz sat", "T=S", float_from_integer},
    {"cvt", "f16 bf16 f32 f64/f16 bf16 f32 f64", "ROUND WHOLE ftz sat relu satfinite", "T=S", float_from_float},
    {"cvt", "tf32/f32", "ROUND relu satfinite", "T=S", tensor_float},
    spreads(Spread::into_halves,
            {"cvt", "f16x2 bf16x2 e4m3x2 e5m2x2/f32", "ROUND relu satfinite", "T=SS", pair_from_two}),
    {"cvt", "e4m3x2 e5m2x2/f16x2", "ROUND relu satfinite", "T=S", pair_from_pair},
    {"cvt", "f16x2/e4m3x2 e5m2x2", "ROUND relu", "T=S", pair_from_pair},
    {"cvt.pack.sat", "u16 s16/s32", "", "u=SS", pack},
    {"cvt.pack.sat", "u2 s2 u4 s4 u8 s8/s32/b32", "", "u=SSR", pack},
};

}  // namespace
}  // namespace conversions

std::span<const Family> conversion_families() { return conversions::kFamilies; }

}  // namespace cudalab::ptx::lanewise
