#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "framework/ptx/arithmetic/arithmetic.hpp"
#include "framework/ptx/arithmetic/soft_float.hpp"

namespace cudalab::ptx {
namespace lanewise {

using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;
using s128 = __int128_t;

/// A type as an opcode names it. `bits` and `format` are those of one element.
struct Type {
  std::string_view name;
  unsigned bits = 0;
  bool is_signed = false;
  soft::Format format{};
  unsigned elements = 1;

  bool is_float() const { return format.exponent_bits != 0; }
  u64 element(u64 packed, unsigned index) const { return extended(packed >> (index * bits), bits, is_signed); }
  /// The number that an extended operand of this integer type stands for.
  s128 number(u64 operand) const { return is_signed ? s128{static_cast<s64>(operand)} : s128{operand}; }
  /// The value of this integer type that is nearest to `number`.
  u64 clamped(s128 number) const;
  OperandType operand() const;
};

const Type* find_type(std::string_view name);

/// How two numbers can stand to each other. A comparison is the set of these for which it holds.
enum Relation : std::uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

template <class Number>
constexpr Relation relation_of(Number a, Number b) {
  return a < b ? kLess : a > b ? kGreater : a == b ? kEqual : kUnordered;
}

/// The operation that combines a result with one more operand, as the `.and` of `setp.lt.and` does.
enum class Combiner : std::uint8_t { none, all, any, differ, add };

/// One lane's sources, each extended from its type. Those that the instruction lacks are zero.
struct Sources {
  u64 a = 0, b = 0, c = 0, d = 0;
};

using Evaluate = u64 (*)(const Form& form, const Sources& x);

/// A row of the instruction tables.
struct Family {
  /// The instruction and the modifiers that it must have, such as "mul.wide".
  std::string_view name;
  /// What the opcode's first type may be; after each '/', what the next may be.
  std::string_view types;
  /// Those that it may have. ROUND, WHOLE, COMPARE and JOIN stand for their kinds.
  std::string_view modifiers;
  /// Destinations, '=', sources. T, S and R are the opcode's types in order, and W is twice as wide as T; u is .u32, p
  /// a predicate, and c the carry flag.
  std::string_view shape;
  Evaluate evaluate = nullptr;
  Evaluate evaluate_second = nullptr;  ///< For a second destination.
  TaintRule taint{};
  bool special = false;  ///< It is slow on a GPU, and counts in `special_instructions`.
};

/// These wrap a row, to say what differs from the defaults.
constexpr Family special(Family row) {
  row.special = true;
  return row;
}
constexpr Family spreads(Spread spread, std::uint8_t data_sources, Family row) {
  row.taint = {spread, data_sources};
  return row;
}
constexpr Family spreads(Spread spread, Family row) { return spreads(spread, 0, row); }

std::span<const Family> integer_families();
std::span<const Family> bit_families();
std::span<const Family> float_families();
std::span<const Family> comparison_families();
std::span<const Family> conversion_families();
std::span<const Family> video_families();

/// Runs any instruction, one lane after another.
void run_lane_by_lane(std::byte* registers, const Operands& operands, LaneMask active);

}  // namespace lanewise

/// An opcode, decoded.
struct Form {
  const lanewise::Family* family = nullptr;
  lanewise::Type type, second_type, third_type;
  std::array<OperandType, 6> operands{};
  unsigned destinations = 0, sources = 0;

  soft::Rounding rounding = soft::Rounding::nearest_even;
  bool to_whole_number = false;
  std::uint8_t relations = 0;
  lanewise::Combiner combiner = lanewise::Combiner::none;
  bool ftz = false, sat = false, satfinite = false, relu = false, keeps_nan = false, xorsign = false;
  bool wraps = false, shift_amount = false;
};

namespace lanewise {

/// Applies `evaluate` to each element of packed operands, or to the only one.
template <Evaluate evaluate>
u64 each(const Form& form, const Sources& x) {
  const Type& type = form.type;
  if (type.elements == 1) return evaluate(form, x);
  u64 result = 0;
  for (unsigned i = 0; i < type.elements; ++i) {
    const Sources part{type.element(x.a, i), type.element(x.b, i), type.element(x.c, i)};
    result |= (evaluate(form, part) & low_bits(type.bits)) << (i * type.bits);
  }
  return result;
}

inline bool joined(Combiner combiner, bool result, bool other) {
  if (combiner == Combiner::all) return result && other;
  return combiner == Combiner::any ? result || other : result != other;
}

/// A float operand's value, flushed if the opcode says so.
inline double read_float(const Form& form, soft::Format format, u64 bits) {
  return soft::value_of(format, form.ftz ? format.flushed(bits) : bits);
}

/// Applies .sat and .relu to a float result.
inline u64 limited(const Form& form, u64 bits) {
  const soft::Format format = form.type.format;
  if (format.is_nan(bits)) return form.sat ? 0 : bits;
  if ((form.sat || form.relu) && (bits & format.sign()) != 0) return 0;
  return form.sat && bits > format.one() ? format.one() : bits;
}

}  // namespace lanewise
}  // namespace cudalab::ptx
