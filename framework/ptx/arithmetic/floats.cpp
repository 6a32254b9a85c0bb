#include <cmath>
#include <initializer_list>

#include "framework/ptx/arithmetic/form.hpp"

namespace cudalab::ptx::lanewise {
namespace floats {
namespace {

constexpr u64 kQuietDouble = u64{1} << 51;

double value(const Form& f, u64 bits) { return read_float(f, f.type.format, bits); }
soft::Target target(const Form& f) { return {f.type.format, f.rounding, f.ftz}; }

/// If a double operand is NaN, the result is the first such in `operands`. Narrower types always give the same NaN.
u64 finished(const Form& f, u64 result, std::initializer_list<u64> operands) {
  if (f.type.format == soft::kDouble) {
    for (const u64 operand : operands) {
      if (soft::kDouble.is_nan(operand)) return operand | kQuietDouble;
    }
  }
  return limited(f, result);
}

u64 add(const Form& f, const Sources& x) {
  return finished(f, soft::fused(target(f), value(f, x.a), 1, value(f, x.b)), {x.b, x.a});
}
u64 sub(const Form& f, const Sources& x) {
  return finished(f, soft::fused(target(f), value(f, x.a), 1, -value(f, x.b)), {x.b, x.a});
}
u64 mul(const Form& f, const Sources& x) {
  return finished(f, soft::product(target(f), value(f, x.a), value(f, x.b)), {x.b, x.a});
}
u64 fma(const Form& f, const Sources& x) {
  return finished(f, soft::fused(target(f), value(f, x.a), value(f, x.b), value(f, x.c)), {x.b, x.c, x.a});
}
u64 div(const Form& f, const Sources& x) {
  return finished(f, soft::quotient(target(f), value(f, x.a), value(f, x.b)), {x.a, x.b});
}
u64 rcp(const Form& f, const Sources& x) { return finished(f, soft::quotient(target(f), 1, value(f, x.a)), {x.a}); }
u64 sqrt(const Form& f, const Sources& x) { return finished(f, soft::square_root(target(f), value(f, x.a)), {x.a}); }
u64 neg(const Form& f, const Sources& x) { return finished(f, soft::rounded(target(f), -value(f, x.a)), {x.a}); }
u64 abs(const Form& f, const Sources& x) {
  return finished(f, soft::rounded(target(f), std::fabs(value(f, x.a))), {x.a});
}

u64 copysign(const Form& f, const Sources& x) { return (x.a & f.type.format.sign()) | f.type.format.magnitude(x.b); }

template <bool greatest>
u64 extreme(const Form& f, const Sources& x) {
  const soft::Format format = f.type.format;
  double a = value(f, x.a), b = value(f, x.b);
  if (f.keeps_nan ? std::isunordered(a, b) : std::isnan(a) && std::isnan(b)) {
    return finished(f, format.default_nan(), {x.b, x.a});
  }
  if (f.xorsign) a = std::fabs(a), b = std::fabs(b);
  const bool a_is_less = a == b ? std::signbit(a) : a < b;
  const bool takes_a = std::isnan(b) || (!std::isnan(a) && a_is_less != greatest);
  return soft::rounded(target(f), takes_a ? a : b) | (f.xorsign ? (x.a ^ x.b) & format.sign() : 0);
}

double reciprocal_root(double a) { return 1 / std::sqrt(a); }

/// An approximate instruction gives the true value, rounded.
template <double (*function)(double)>
u64 approximate(const Form& f, const Sources& x) {
  return finished(f, soft::rounded(target(f), function(value(f, x.a))), {x.a});
}

/// Multiplies by the reciprocal, which is zero for a divisor above 2^126.
u64 div_approximately(const Form& f, const Sources& x) {
  const double divisor = value(f, x.b);
  if (std::fabs(divisor) > 0x1p126) return soft::product(target(f), value(f, x.a), std::copysign(0.0, divisor));
  return div(f, x);
}

/// Reads and writes only the upper word of a double.
template <Evaluate evaluate>
u64 coarse(const Form& f, const Sources& x) {
  const u64 result = evaluate(f, {x.a & ~low_bits(32)});
  return (soft::kDouble.is_nan(result) ? low_bits(63) : result) & ~low_bits(32);
}

constexpr std::string_view kAll = "f16 f16x2 bf16 bf16x2 f32 f64";
constexpr std::string_view kUpToSingle = "f16 f16x2 bf16 bf16x2 f32";

constexpr Family kFamilies[] = {
    {"add", kAll, "ROUND ftz sat", "T=TT", each<add>},
    {"sub", kAll, "ROUND ftz sat", "T=TT", each<sub>},
    {"mul", kAll, "ROUND ftz sat", "T=TT", each<mul>},
    {"fma", kAll, "ROUND ftz sat relu", "T=TTT", each<fma>},
    {"mad", "f32 f64", "ROUND ftz sat", "T=TTT", fma},
    special({"div", "f32 f64", "ROUND ftz full", "T=TT", div}),
    special({"div.approx", "f32", "ftz", "T=TT", div_approximately}),
    special({"rcp.approx.ftz", "f64", "", "T=T", coarse<rcp>}),
    special({"rcp", "f32 f64", "ROUND ftz approx", "T=T", rcp}),
    special({"sqrt", "f32 f64", "ROUND ftz approx", "T=T", sqrt}),
    special({"rsqrt.approx.ftz", "f64", "", "T=T", coarse<approximate<reciprocal_root>>}),
    special({"rsqrt.approx", "f32 f64", "ftz", "T=T", approximate<reciprocal_root>}),
    special({"sin.approx", "f32", "ftz", "T=T", approximate<::sin>}),
    special({"cos.approx", "f32", "ftz", "T=T", approximate<::cos>}),
    special({"lg2.approx", "f32", "ftz", "T=T", approximate<::log2>}),
    special({"ex2.approx", kUpToSingle, "ftz", "T=T", each<approximate<::exp2>>}),
    special({"tanh.approx", kUpToSingle, "", "T=T", each<approximate<::tanh>>}),
    {"neg", kAll, "ftz", "T=T", each<neg>},
    {"abs", kAll, "ftz", "T=T", each<abs>},
    {"copysign", "f32 f64", "", "T=TT", copysign},
    {"min", kAll, "ftz NaN xorsign abs", "T=TT", each<extreme<false>>},
    {"max", kAll, "ftz NaN xorsign abs", "T=TT", each<extreme<true>>},
};

}  // namespace
}  // namespace floats

std::span<const Family> float_families() { return floats::kFamilies; }

}  // namespace cudalab::ptx::lanewise
