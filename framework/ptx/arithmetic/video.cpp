// The video instructions on whole registers, with no operand selectors.
#include <algorithm>

#include "framework/ptx/arithmetic/form.hpp"

namespace cudalab::ptx::lanewise {
namespace video {
namespace {

using Operate = s64 (*)(const Form& form, s64 a, s64 b);

s64 add(const Form&, s64 a, s64 b) { return a + b; }
s64 sub(const Form&, s64 a, s64 b) { return a - b; }
s64 average(const Form&, s64 a, s64 b) { return (a + b + (a + b >= 0 ? 1 : 0)) >> 1; }
s64 distance(const Form&, s64 a, s64 b) { return a < b ? b - a : a - b; }
s64 min(const Form&, s64 a, s64 b) { return std::min(a, b); }
s64 max(const Form&, s64 a, s64 b) { return std::max(a, b); }
s64 compare(const Form& f, s64 a, s64 b) { return (f.relations & relation_of(a, b)) != 0; }
s64 shift_count(const Form& f, s64 b) { return f.wraps ? b & 31 : std::min<s64>(b, 32); }
s64 shl(const Form& f, s64 a, s64 b) { return static_cast<s64>(static_cast<u64>(a) << shift_count(f, b)); }
s64 shr(const Form& f, s64 a, s64 b) { return a >> shift_count(f, b); }

/// The result for one part of `bits`. The operands' types are the opcode's last two.
s64 part(const Form& f, const Sources& x, Operate operate, unsigned bits, unsigned index) {
  const bool has_result_type = f.third_type.bits != 0;
  const Type a{{}, bits, (has_result_type ? f.second_type : f.type).is_signed};
  const Type b{{}, bits, (has_result_type ? f.third_type : f.second_type).is_signed};
  const s64 result = operate(f, static_cast<s64>(a.element(x.a, index)), static_cast<s64>(b.element(x.b, index)));
  return f.sat ? static_cast<s64>(Type{{}, bits, f.type.is_signed}.clamped(result)) : result;
}

template <Operate operate>
u64 whole(const Form& f, const Sources& x) {
  return part(f, x, operate, 32, 0) + x.c;
}

template <Operate operate, unsigned parts>
u64 simd(const Form& f, const Sources& x) {
  constexpr unsigned kBits = 32 / parts;
  u64 sum = x.c, merged = 0;
  for (unsigned i = 0; i < parts; ++i) {
    const auto result = static_cast<u64>(part(f, x, operate, kBits, i));
    sum += result;
    merged |= (result & low_bits(kBits)) << (i * kBits);
  }
  return f.combiner == Combiner::add ? sum : merged;
}

constexpr std::string_view kTwo = "u32 s32/u32 s32";
constexpr std::string_view kThree = "u32 s32/u32 s32/u32 s32";

constexpr Family kFamilies[] = {
    {"vadd", kThree, "", "u=uu", whole<add>},
    {"vadd.add", kThree, "", "u=uuu", whole<add>},
    {"vsub", kThree, "", "u=uu", whole<sub>},
    {"vsub.add", kThree, "", "u=uuu", whole<sub>},
    {"vabsdiff", kThree, "", "u=uu", whole<distance>},
    {"vabsdiff.add", kThree, "", "u=uuu", whole<distance>},
    {"vmin", kThree, "", "u=uu", whole<min>},
    {"vmin.add", kThree, "", "u=uuu", whole<min>},
    {"vmax", kThree, "", "u=uu", whole<max>},
    {"vmax.add", kThree, "", "u=uuu", whole<max>},
    {"vshl", "u32 s32/u32 s32/u32", "clamp wrap", "u=uu", whole<shl>},
    {"vshl.add", "u32 s32/u32 s32/u32", "clamp wrap", "u=uuu", whole<shl>},
    {"vshr", "u32 s32/u32 s32/u32", "clamp wrap", "u=uu", whole<shr>},
    {"vshr.add", "u32 s32/u32 s32/u32", "clamp wrap", "u=uuu", whole<shr>},
    {"vset", kTwo, "COMPARE", "u=uu", whole<compare>},
    {"vset.add", kTwo, "COMPARE", "u=uuu", whole<compare>},
    {"vadd2", kThree, "sat add", "u=uuu", simd<add, 2>},
    {"vadd4", kThree, "sat add", "u=uuu", simd<add, 4>},
    {"vsub2", kThree, "sat add", "u=uuu", simd<sub, 2>},
    {"vsub4", kThree, "sat add", "u=uuu", simd<sub, 4>},
    {"vavrg2", kThree, "sat add", "u=uuu", simd<average, 2>},
    {"vavrg4", kThree, "sat add", "u=uuu", simd<average, 4>},
    {"vabsdiff2", kThree, "sat add", "u=uuu", simd<distance, 2>},
    {"vabsdiff4", kThree, "sat add", "u=uuu", simd<distance, 4>},
    {"vmin2", kThree, "sat add", "u=uuu", simd<min, 2>},
    {"vmin4", kThree, "sat add", "u=uuu", simd<min, 4>},
    {"vmax2", kThree, "sat add", "u=uuu", simd<max, 2>},
    {"vmax4", kThree, "sat add", "u=uuu", simd<max, 4>},
    {"vset2", kTwo, "COMPARE add", "u=uuu", simd<compare, 2>},
    {"vset4", kTwo, "COMPARE add", "u=uuu", simd<compare, 4>},
};

}  // namespace
}  // namespace video

std::span<const Family> video_families() { return video::kFamilies; }

}  // namespace cudalab::ptx::lanewise
