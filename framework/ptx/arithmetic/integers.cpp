#include <algorithm>

#include "framework/ptx/arithmetic/form.hpp"

namespace cudalab::ptx::lanewise {
namespace integers {
namespace {

u64 fitted(const Form& form, s128 number) { return form.sat ? form.type.clamped(number) : static_cast<u64>(number); }
u64 rectified(const Form& form, s128 number) { return static_cast<u64>(form.relu && number < 0 ? 0 : number); }

u64 carry_of(const Form& form, u64 a, u64 b, u64 carry) {
  const u64 mask = low_bits(form.type.bits);
  return static_cast<u64>((s128{a & mask} + (b & mask) + carry) >> form.type.bits);
}

u64 add(const Form& f, const Sources& x) { return fitted(f, f.type.number(x.a) + f.type.number(x.b) + x.c); }
u64 add_carry(const Form& f, const Sources& x) { return carry_of(f, x.a, x.b, x.c); }

// The hardware subtracts by adding the complement, so the flag is set when nothing was borrowed.
u64 sub(const Form& f, const Sources& x) { return fitted(f, f.type.number(x.a) - f.type.number(x.b)); }
u64 sub_carry(const Form& f, const Sources& x) { return carry_of(f, x.a, ~x.b, 1); }
u64 subc(const Form&, const Sources& x) { return x.a + ~x.b + x.c; }
u64 subc_carry(const Form& f, const Sources& x) { return carry_of(f, x.a, ~x.b, x.c); }

u64 low(const Form&, const Sources& x) { return x.a * x.b; }
u64 high(const Form& f, const Sources& x) {
  const auto product = static_cast<__uint128_t>(f.type.number(x.a)) * static_cast<__uint128_t>(f.type.number(x.b));
  return extended(static_cast<u64>(product >> f.type.bits), f.type.bits, f.type.is_signed);
}
u64 low24(const Form& f, const Sources& x) {
  return extended(x.a, 24, f.type.is_signed) * extended(x.b, 24, f.type.is_signed);
}
u64 high24(const Form& f, const Sources& x) { return extended(low24(f, x) >> 16, 32, f.type.is_signed); }

template <Evaluate multiply>
u64 mad(const Form& f, const Sources& x) {
  return fitted(f, f.type.number(multiply(f, x)) + f.type.number(x.c) + x.d);
}
template <Evaluate multiply>
u64 mad_carry(const Form& f, const Sources& x) {
  return carry_of(f, multiply(f, x), x.c, x.d);
}

// PTX leaves a zero divisor to the machine, which gives all ones.
u64 div(const Form& f, const Sources& x) { return fitted(f, x.b == 0 ? -1 : f.type.number(x.a) / f.type.number(x.b)); }
u64 rem(const Form& f, const Sources& x) { return fitted(f, x.b == 0 ? -1 : f.type.number(x.a) % f.type.number(x.b)); }

u64 neg(const Form&, const Sources& x) { return -x.a; }
u64 abs(const Form& f, const Sources& x) { return f.type.number(x.a) < 0 ? -x.a : x.a; }
u64 min(const Form& f, const Sources& x) { return rectified(f, std::min(f.type.number(x.a), f.type.number(x.b))); }
u64 max(const Form& f, const Sources& x) { return rectified(f, std::max(f.type.number(x.a), f.type.number(x.b))); }
u64 sad(const Form& f, const Sources& x) {
  return x.c + (f.type.number(x.a) < f.type.number(x.b) ? x.b - x.a : x.a - x.b);
}

/// The parts of `a` times as many bytes of `b`, from `first_byte` on.
template <unsigned parts, unsigned first_byte>
u64 dot(const Form& f, const Sources& x) {
  constexpr unsigned kBits = 32 / parts;
  u64 sum = x.c;
  for (unsigned i = 0; i < parts; ++i) {
    sum += extended(x.a >> (i * kBits), kBits, f.type.is_signed) *
           extended(x.b >> (8 * (first_byte + i)), 8, f.second_type.is_signed);
  }
  return sum;
}

constexpr std::string_view kAll = "u16 u32 u64 s16 s32 s64";
constexpr std::string_view kAllAndPairs = "u16 u32 u64 s16 s32 s64 u16x2 s16x2";
constexpr std::string_view kSigned = "s16 s32 s64";
constexpr std::string_view kWidening = "u16 u32 s16 s32";
constexpr std::string_view kCarrying = "u32 u64 s32 s64";

constexpr Family kFamilies[] = {
    spreads(Spread::upwards, {"add", kAllAndPairs, "sat", "T=TT", each<add>}),
    {"add.cc", kCarrying, "", "Tc=TT", add, add_carry},
    {"addc", kCarrying, "", "T=TTc", add},
    {"addc.cc", kCarrying, "", "Tc=TTc", add, add_carry},
    spreads(Spread::upwards, {"sub", kAll, "sat", "T=TT", sub}),
    {"sub.cc", kCarrying, "", "Tc=TT", sub, sub_carry},
    {"subc", kCarrying, "", "T=TTc", subc},
    {"subc.cc", kCarrying, "", "Tc=TTc", subc, subc_carry},
    spreads(Spread::product, {"mul.lo", kAll, "", "T=TT", low}),
    {"mul.hi", kAll, "", "T=TT", high},
    {"mul.wide", kWidening, "", "W=TT", low},
    spreads(Spread::product, {"mad.lo", kAll, "", "T=TTT", mad<low>}),
    {"mad.hi", kAll, "sat", "T=TTT", mad<high>},
    {"mad.wide", kWidening, "", "W=TTW", mad<low>},
    {"mad.lo.cc", kCarrying, "", "Tc=TTT", mad<low>, mad_carry<low>},
    {"mad.hi.cc", kCarrying, "", "Tc=TTT", mad<high>, mad_carry<high>},
    spreads(Spread::product, {"madc.lo", kCarrying, "", "T=TTTc", mad<low>}),
    {"madc.hi", kCarrying, "", "T=TTTc", mad<high>},
    {"madc.lo.cc", kCarrying, "", "Tc=TTTc", mad<low>, mad_carry<low>},
    {"madc.hi.cc", kCarrying, "", "Tc=TTTc", mad<high>, mad_carry<high>},
    spreads(Spread::product, {"mul24.lo", "u32 s32", "", "T=TT", low24}),
    {"mul24.hi", "u32 s32", "", "T=TT", high24},
    spreads(Spread::product, {"mad24.lo", "u32 s32", "", "T=TTT", mad<low24>}),
    {"mad24.hi", "u32 s32", "sat", "T=TTT", mad<high24>},
    special({"div", kAll, "", "T=TT", div}),
    special({"rem", kAll, "", "T=TT", rem}),
    {"neg", kSigned, "", "T=T", neg},
    {"abs", kSigned, "", "T=T", abs},
    {"min", kAllAndPairs, "relu", "T=TT", each<min>},
    {"max", kAllAndPairs, "relu", "T=TT", each<max>},
    {"sad", kAll, "", "T=TTT", sad},
    {"dp4a", "u32 s32/u32 s32", "", "u=uuu", dot<4, 0>},
    {"dp2a.lo", "u32 s32/u32 s32", "", "u=uuu", dot<2, 0>},
    {"dp2a.hi", "u32 s32/u32 s32", "", "u=uuu", dot<2, 2>},
};

}  // namespace
}  // namespace integers

std::span<const Family> integer_families() { return integers::kFamilies; }

}  // namespace cudalab::ptx::lanewise
