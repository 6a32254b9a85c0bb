#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "framework/ptx/lanes.hpp"

namespace cudalab::ptx {

constexpr std::uint64_t low_bits(std::uint64_t count) { return count >= 64 ? ~0ULL : (1ULL << count) - 1; }

/// The low `bits` of `value`, extended to 64.
constexpr std::uint64_t extended(std::uint64_t value, unsigned bits, bool is_signed) {
  return is_signed ? static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits) : value & low_bits(bits);
}

/// How a register is held for a warp. Lane arrays are aligned to 64 bytes.
enum class Storage : std::uint8_t {
  predicate,  ///< One LaneMask.
  narrow,     ///< 32 lanes of uint32_t. Of a narrower type only the low bits count.
  wide,       ///< 32 lanes of uint64_t.
};

struct Form;

/// Byte offsets into a warp's registers: destinations first, then sources, in PTX's order. Immediates are registers
/// too.
struct Operands : std::array<std::uint32_t, 6> {
  const Form* form = nullptr;  ///< Arithmetic::form.
};

/// Computes the active lanes and leaves the rest as they were. A destination may be one of the sources.
using LaneFunction = void (*)(std::byte* registers, const Operands& operands, LaneMask active);

/// The type that the instruction reads or writes an operand as, which also says how to encode an immediate.
struct OperandType {
  Storage storage = Storage::narrow;
  std::uint8_t bits = 32;
  bool is_float = false;
  bool is_signed = false;
};

enum class Cost : std::uint8_t { simple, double_precision, special };

/// How unwritten bits pass from an instruction's sources to its results.
enum class Spread : std::uint8_t {
  everywhere,   ///< Any unwritten bit spoils the whole result.
  upwards,      ///< It spoils the bits above it, as a carry does.
  product,      ///< Likewise, except that the first two sources are factors, and a zero factor hides the other.
  by_half,      ///< Each 16-bit half of the result depends only on the same half of each source.
  into_halves,  ///< The first source becomes the upper half of the result, and the second the lower.
  // With the next three, each bit of the result comes from single bits of the data sources.
  masked,    ///< Bits are kept, dropped or moved as whole bytes, as when a structure's fields are packed.
  shifted,   ///< Bits may move by any distance.
  inverted,  ///< Bits may be flipped.
};

struct TaintRule {
  Spread spread = Spread::everywhere;
  /// The leading sources whose bits are followed one by one. The others, such as a shift's count, say how they move.
  std::uint8_t data_sources = 0;
};

/// An instruction whose results depend on nothing but the same lane's operands.
struct Arithmetic {
  LaneFunction run = nullptr;
  const Form* form = nullptr;  ///< The decoded opcode, which `run` needs in its Operands. It is never freed.
  std::vector<OperandType> destinations;
  std::vector<OperandType> sources;
  /// The condition code is a predicate that PTX does not write out: the last destination, the last source, or both.
  bool writes_carry = false;
  bool reads_carry = false;
  Cost cost = Cost::simple;
  TaintRule taint;
};

/// Looks up an opcode with all its modifiers ("fma.rn.ftz.f32"). `destinations` is 2 for setp's `p|q`, else 1.
/// Nothing for an instruction that is not arithmetic or is unsupported.
std::optional<Arithmetic> find_arithmetic(std::string_view opcode, std::size_t destinations, std::size_t sources);

}  // namespace cudalab::ptx
