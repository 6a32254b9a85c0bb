#include "framework/ptx/arithmetic/form.hpp"

namespace cudalab::ptx::lanewise {
namespace comparisons {
namespace {

bool holds(const Form& f, const Type& type, const Sources& x, unsigned element) {
  const u64 a = type.element(x.a, element), b = type.element(x.b, element);
  const Relation relation = type.is_float() ? relation_of(read_float(f, type.format, a), read_float(f, type.format, b))
                                            : relation_of(type.number(a), type.number(b));
  return (f.relations & relation) != 0;
}

u64 setp(const Form& f, const Sources& x) { return joined(f.combiner, holds(f, f.type, x, 0), x.c != 0); }

/// The upper element's result if there is one, else the complement's.
u64 setp_second(const Form& f, const Sources& x) {
  return joined(f.combiner, f.type.elements == 2 ? holds(f, f.type, x, 1) : !holds(f, f.type, x, 0), x.c != 0);
}

u64 set(const Form& f, const Sources& x) {
  const unsigned elements = f.second_type.elements;
  const unsigned bits = f.type.bits * f.type.elements / elements;
  const u64 truth = f.type.is_float() ? f.type.format.one() : low_bits(bits);
  u64 result = 0;
  for (unsigned i = 0; i < elements; ++i) {
    if (joined(f.combiner, holds(f, f.second_type, x, i), x.c != 0)) result |= truth << (i * bits);
  }
  return result;
}

u64 selp(const Form&, const Sources& x) { return x.c != 0 ? x.a : x.b; }

u64 slct(const Form& f, const Sources& x) {
  const Type& type = f.second_type;
  return (type.is_float() ? read_float(f, type.format, x.c) >= 0 : type.number(x.c) >= 0) ? x.a : x.b;
}

u64 finite(const Form& f, const Sources& x) { return f.type.format.magnitude(x.a) < f.type.format.infinity(); }
u64 infinite(const Form& f, const Sources& x) { return f.type.format.magnitude(x.a) == f.type.format.infinity(); }
u64 number(const Form& f, const Sources& x) { return !f.type.format.is_nan(x.a); }
u64 not_a_number(const Form& f, const Sources& x) { return f.type.format.is_nan(x.a); }
u64 subnormal(const Form& f, const Sources& x) { return f.type.format.is_subnormal(x.a); }
/// PTX counts the zeros as normal.
u64 normal(const Form& f, const Sources& x) { return finite(f, x) != 0 && subnormal(f, x) == 0; }

constexpr std::string_view kCompared = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64";
constexpr std::string_view kSetTypes =
    "u16 s16 u32 s32 f16 f16x2 bf16 bf16x2 f32/b16 b32 b64 u16 u32 u64 s16 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64";

constexpr Family kFamilies[] = {
    {"setp", kCompared, "COMPARE ftz", "p=TT", setp},
    {"setp", kCompared, "COMPARE ftz", "pp=TT", setp, setp_second},
    {"setp", kCompared, "COMPARE JOIN ftz", "p=TTp", setp},
    {"setp", kCompared, "COMPARE JOIN ftz", "pp=TTp", setp, setp_second},
    {"set", kSetTypes, "COMPARE ftz", "T=SS", set},
    {"set", kSetTypes, "COMPARE JOIN ftz", "T=SSp", set},
    spreads(Spread::masked, 2, {"selp", "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64", "", "T=TTp", selp}),
    spreads(Spread::masked, 2, {"slct", "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64/s32 f32", "ftz", "T=TTS", slct}),
    {"testp.finite", "f32 f64", "", "p=T", finite},
    {"testp.infinite", "f32 f64", "", "p=T", infinite},
    {"testp.number", "f32 f64", "", "p=T", number},
    {"testp.notanumber", "f32 f64", "", "p=T", not_a_number},
    {"testp.normal", "f32 f64", "", "p=T", normal},
    {"testp.subnormal", "f32 f64", "", "p=T", subnormal},
};

}  // namespace
}  // namespace comparisons

std::span<const Family> comparison_families() { return comparisons::kFamilies; }

}  // namespace cudalab::ptx::lanewise
