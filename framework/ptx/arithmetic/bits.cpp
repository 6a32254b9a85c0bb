#include <algorithm>
#include <bit>

#include "framework/ptx/arithmetic/form.hpp"

namespace cudalab::ptx::lanewise {
namespace bitwise {
namespace {

constexpr u64 kNoBit = 0xffffffff;

u64 mov(const Form&, const Sources& x) { return x.a; }
u64 both(const Form&, const Sources& x) { return x.a & x.b; }
u64 either(const Form&, const Sources& x) { return x.a | x.b; }
u64 differ(const Form&, const Sources& x) { return x.a ^ x.b; }
u64 invert(const Form&, const Sources& x) { return ~x.a; }
u64 cnot(const Form&, const Sources& x) { return x.a == 0; }

u64 lop3(const Form&, const Sources& x) {
  u64 result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    if ((x.d >> row) & 1) result |= (row & 4 ? x.a : ~x.a) & (row & 2 ? x.b : ~x.b) & (row & 1 ? x.c : ~x.c);
  }
  return result & low_bits(32);
}

u64 shl(const Form&, const Sources& x) { return x.b >= 64 ? 0 : x.a << x.b; }
u64 shr(const Form& f, const Sources& x) { return static_cast<u64>(f.type.number(x.a) >> std::min<u64>(x.b, 64)); }

u64 up_to_32(const Form& f, u64 count) { return f.wraps ? count & 31 : std::min<u64>(count, 32); }
u64 funnel_left(const Form& f, const Sources& x) { return (x.b << 32 | x.a) << up_to_32(f, x.c) >> 32; }
u64 funnel_right(const Form& f, const Sources& x) { return (x.b << 32 | x.a) >> up_to_32(f, x.c); }
u64 bmsk(const Form& f, const Sources& x) { return low_bits(up_to_32(f, x.b)) << up_to_32(f, x.a); }
u64 szext(const Form& f, const Sources& x) {
  const auto width = static_cast<unsigned>(up_to_32(f, x.b));
  return width == 0 ? 0 : extended(x.a, width, f.type.is_signed);
}

u64 popc(const Form&, const Sources& x) { return std::popcount(x.a); }
u64 clz(const Form& f, const Sources& x) { return f.type.bits - std::bit_width(x.a); }

u64 bfind(const Form& f, const Sources& x) {
  const u64 width = std::bit_width(f.type.number(x.a) < 0 ? ~x.a : x.a);
  if (width == 0) return kNoBit;
  return f.shift_amount ? f.type.bits - width : width - 1;
}

u64 brev(const Form& f, const Sources& x) {
  u64 result = 0;
  for (unsigned i = 0; i < f.type.bits; ++i) result = result << 1 | ((x.a >> i) & 1);
  return result;
}

u64 fns(const Form&, const Sources& x) {
  const s64 offset = static_cast<s32>(x.c);
  if (x.c == 0x80000000) return 0;  // The hardware cannot negate this offset.
  if (offset == 0) return x.b < 32 && ((x.a >> x.b) & 1) ? x.b : kNoBit;
  s64 left = offset < 0 ? -offset : offset;
  for (u64 bit = x.b; bit < 32; bit += offset < 0 ? -1 : 1) {
    if (((x.a >> bit) & 1) && --left == 0) return bit;
  }
  return kNoBit;
}

/// A field's start or length. Only the 32-bit instructions ignore what lies above its low byte.
u64 field_operand(const Form& f, u64 operand) {
  return std::min<u64>(f.type.bits == 32 ? operand & 0xff : operand, 64);
}

u64 bfe(const Form& f, const Sources& x) {
  const u64 start = field_operand(f, x.b), length = field_operand(f, x.c);
  return length == 0 ? 0 : extended(static_cast<u64>(f.type.number(x.a) >> start), length, f.type.is_signed);
}

u64 bfi(const Form& f, const Sources& x) {
  const u64 start = field_operand(f, x.c);
  if (start >= 64) return x.b;
  const u64 field = low_bits(field_operand(f, x.d)) << start;
  return (x.b & ~field) | ((x.a << start) & field);
}

u64 prmt(const Form&, const Sources& x) {
  u64 result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const u64 selector = x.c >> (4 * i);
    const u64 byte = ((x.b << 32 | x.a) >> (8 * (selector & 7))) & 0xff;
    result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << (8 * i);
  }
  return result;
}

/// A mode of prmt is four ordinary selectors, the first in the lowest 16 bits.
template <u64 selectors>
u64 prmt_mode(const Form& f, const Sources& x) {
  return prmt(f, {x.a, x.b, selectors >> (16 * (x.c & 3))});
}

constexpr std::string_view kLogical = "pred b16 b32 b64";

constexpr Family kFamilies[] = {
    spreads(Spread::masked, 1, {"mov", "pred b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64", "", "T=T", mov}),
    spreads(Spread::masked, 2, {"and", kLogical, "", "T=TT", both}),
    spreads(Spread::masked, 2, {"or", kLogical, "", "T=TT", either}),
    spreads(Spread::inverted, 2, {"xor", kLogical, "", "T=TT", differ}),
    spreads(Spread::inverted, 1, {"not", kLogical, "", "T=T", invert}),
    {"cnot", "b16 b32 b64", "", "T=T", cnot},
    spreads(Spread::masked, 3, {"lop3", "b32", "", "T=TTTu", lop3}),
    spreads(Spread::shifted, 1, {"shl", "b16 b32 b64", "", "T=Tu", shl}),
    spreads(Spread::shifted, 1, {"shr", "b16 b32 b64 u16 u32 u64 s16 s32 s64", "", "T=Tu", shr}),
    spreads(Spread::shifted, 2, {"shf.l", "b32", "clamp wrap", "T=TTu", funnel_left}),
    spreads(Spread::shifted, 2, {"shf.r", "b32", "clamp wrap", "T=TTu", funnel_right}),
    {"bmsk", "b32", "clamp wrap", "T=uu", bmsk},
    {"szext", "u32 s32", "clamp wrap", "T=Tu", szext},
    {"popc", "b32 b64", "", "u=T", popc},
    {"clz", "b32 b64", "", "u=T", clz},
    {"bfind", "u32 u64 s32 s64", "shiftamt", "u=T", bfind},
    spreads(Spread::shifted, 1, {"brev", "b32 b64", "", "T=T", brev}),
    {"fns", "b32", "", "T=Tuu", fns},
    spreads(Spread::shifted, 1, {"bfe", "u32 u64 s32 s64", "", "T=Tuu", bfe}),
    spreads(Spread::masked, 2, {"bfi", "b32 b64", "", "T=TTuu", bfi}),
    spreads(Spread::masked, 2, {"prmt", "b32", "", "T=TTT", prmt}),
    spreads(Spread::masked, 2, {"prmt.f4e", "b32", "", "T=TTT", prmt_mode<0x6543'5432'4321'3210>}),
    spreads(Spread::masked, 2, {"prmt.b4e", "b32", "", "T=TTT", prmt_mode<0x0123'7012'6701'5670>}),
    spreads(Spread::masked, 2, {"prmt.rc8", "b32", "", "T=TTT", prmt_mode<0x3333'2222'1111'0000>}),
    spreads(Spread::masked, 2, {"prmt.ecl", "b32", "", "T=TTT", prmt_mode<0x3333'3222'3211'3210>}),
    spreads(Spread::masked, 2, {"prmt.ecr", "b32", "", "T=TTT", prmt_mode<0x3210'2210'1110'0000>}),
    spreads(Spread::masked, 2, {"prmt.rc16", "b32", "", "T=TTT", prmt_mode<0x3232'1010'3232'1010>}),
};

}  // namespace
}  // namespace bitwise

std::span<const Family> bit_families() { return bitwise::kFamilies; }

}  // namespace cudalab::ptx::lanewise
