#include <algorithm>
#include <charconv>
#include <map>

#include "framework/ptx/cost/gpu_cost.hpp"
#include "framework/ptx/lower/mnemonic.hpp"

namespace cudalab::ptx {
namespace {

using Kind = GpuCost::Kind;

constexpr GpuCost kFree{.issued = 0, .latency = 0};
constexpr GpuCost kIntegerUnit{.integer = 1};
constexpr GpuCost kSpecialUnit{.special = 1, .latency = 4.5F};

bool is_literal(const syntax::Statement& statement, std::size_t index) {
  return index < statement.operands.size() && statement.operands[index].kind == syntax::Operand::Kind::literal;
}

/// The m, n and k of a modifier such as m16n8k16, multiplied together with `use` saying which count.
float shape_volume(std::string_view opcode, std::string_view use) {
  for (std::size_t at = opcode.find(".m"); at != std::string_view::npos; at = opcode.find(".m", at + 1)) {
    float volume = 1;
    const char* next = &opcode[at + 1];
    const char* const end = opcode.data() + opcode.size();
    int extents = 0;
    for (unsigned extent = 0; next != end && *next != '.'; ++extents) {
      const std::from_chars_result read = std::from_chars(next + 1, end, extent);
      if (read.ec != std::errc()) break;
      if (use.find(*next) != std::string_view::npos) volume *= static_cast<float>(extent);
      next = read.ptr;
    }
    if (extents >= 2) return volume;
  }
  return 0;
}

GpuCost matrix_product(const Mnemonic& mnemonic) {
  constexpr float kUnitVolume = 16 * 16 * 16;
  const float volume = shape_volume(mnemonic.text(), "mnk");
  const float slowness =
      mnemonic
          .choose<float>(
              {{"f64", 16}, {"tf32", 2}, {"s8", 0.5F}, {"u8", 0.5F}, {"s4", 0.5F}, {"u4", 0.5F}, {"b1", 0.125F}})
          .value_or(1);
  const float products = volume / kUnitVolume * slowness;
  return {.issued = std::max(1.0F, 2 * products), .tensor = products, .flops = 2 * volume / 32, .latency = 6.4F};
}

GpuCost matrix_transfer(const Mnemonic& mnemonic) {
  float rows = mnemonic.choose<float>({{"x2", 2}, {"x4", 4}}).value_or(1);
  if (mnemonic.name() == "wmma") {
    const std::string_view extents = mnemonic.has("a") ? "mk" : mnemonic.has("b") ? "nk" : "mn";
    const float bits =
        mnemonic
            .choose<float>(
                {{"f16", 16}, {"bf16", 16}, {"s8", 8}, {"u8", 8}, {"f64", 64}, {"s4", 4}, {"u4", 4}, {"b1", 1}})
            .value_or(32);
    rows = std::clamp(shape_volume(mnemonic.text(), extents) * bits / 1024, 1.0F, 16.0F);
  }
  const bool stores = mnemonic.has("store") || mnemonic.name() == "stmatrix";
  return {.kind = stores ? Kind::store : Kind::load,
          .issued = mnemonic.has("shared") ? 2 : 2 * rows,
          .latency = 2,
          .tile_rows = static_cast<std::uint8_t>(rows)};
}

GpuCost atomic(const Mnemonic& mnemonic, const syntax::Statement& statement, syntax::Type type) {
  const bool is_float = mnemonic.is_float();
  const bool by_constant = is_literal(statement, statement.operands.size() - 1);
  const bool swaps = mnemonic.has("exch") || mnemonic.has("cas");
  return {.kind = Kind::atomic,
          .issued = 2,
          .combines = !is_float && !swaps && (type.bits <= 32 || by_constant),
          .retries = !swaps && (is_float || type.bits > 32),
          .is_float = is_float};
}

GpuCost conversion(const Mnemonic& mnemonic, syntax::Type from) {
  const bool from_float = from.kind == syntax::Type::Kind::floating;
  const bool has_half = mnemonic.has("f16") || mnemonic.has("bf16") || mnemonic.has("f16x2") || mnemonic.has("bf16x2");
  if (has_half || mnemonic.has("sat")) return {.integer = 0.5F};
  if (mnemonic.has("f64") || from_float) return {.special = 1, .latency = 4};
  if (mnemonic.has("f32")) return from.bits == 64 ? kSpecialUnit : kIntegerUnit;
  return {.issued = 0.4F, .integer = 0.4F, .latency = 0.4F};
}

GpuCost double_arithmetic(const Mnemonic& mnemonic) {
  const std::string_view name = mnemonic.name();
  if (mnemonic.has("approx")) return kSpecialUnit;
  if (name == "div" || name == "rcp")
    return {.issued = 25, .double_precision = 9, .special = 1, .flops = 1, .latency = 28};
  if (name == "sqrt") return {.issued = 25, .double_precision = 9, .special = 1, .flops = 1, .latency = 21};
  if (name == "neg" || name == "abs") return kFree;
  if (name == "selp" || name == "copysign") return {.issued = 2, .integer = 2};
  return {.double_precision = 1,
          .flops = name == "fma" || name == "mad" ? 2.0F
                   : name == "setp"               ? 0.0F
                                                  : 1.0F,
          .latency = 1.85F};
}

GpuCost float_arithmetic(const Mnemonic& mnemonic) {
  const std::string_view name = mnemonic.name();
  const float lanes = mnemonic.has("f16x2") || mnemonic.has("bf16x2") ? 2 : 1;
  if (name == "fma" || name == "mad") return {.flops = 2 * lanes};
  if (name == "add" || name == "sub" || name == "mul") return {.flops = lanes};
  if (name == "neg" || name == "abs") return kFree;
  if (mnemonic.has("approx") || mnemonic.has("full")) {
    // Without .ftz, three more instructions scale a very small input up, and the result down.
    const bool scales = !mnemonic.has("ftz") && name != "sin" && name != "cos" && name != "tanh";
    return {.issued = scales ? 4.0F : 1.5F, .special = 1, .flops = 1, .latency = scales ? 9 : 4.8F};
  }
  if (name == "div") return {.issued = 13, .integer = 2, .special = 2, .flops = 1, .latency = 13};
  if (name == "sqrt" || name == "rcp") return {.issued = 11, .integer = 2, .special = 1, .flops = 1, .latency = 13};
  return kIntegerUnit;  // Comparisons, choices, min and max run there too.
}

GpuCost integer_arithmetic(const Mnemonic& mnemonic, const syntax::Statement& statement, syntax::Type type) {
  const std::string_view name = mnemonic.name();
  const bool wide = type.bits == 64;
  if (name == "div" || name == "rem") {
    if (is_literal(statement, 2)) return {.issued = 4, .integer = 3, .latency = 4};
    return wide ? GpuCost{.issued = 30, .integer = 14, .special = 3, .latency = 40}
                : GpuCost{.issued = 16, .integer = 10, .special = 1, .latency = 16};
  }
  if (name == "popc" || name == "clz" || name == "bfind" || name == "brev") return kSpecialUnit;
  if (name == "mul" || name == "mad") {
    if (wide) return {.issued = 4, .integer = 4, .latency = 3};
    return {.integer = mnemonic.has("lo") ? 0.8F : 1};
  }
  // The assembler joins some of these in pairs, and gives some to the unit that multiplies.
  const bool joins = name == "add" || name == "sub" || name == "shl" || name == "and" || name == "or" ||
                     name == "xor" || name == "not" || name == "neg";
  const float words = wide ? 2 : 1;
  return joins ? GpuCost{.issued = 0.8F * words, .integer = 0.6F * words, .latency = wide ? 1.3F : 0.9F}
               : GpuCost{.issued = words, .integer = words, .latency = wide ? 1.5F : 1};
}

}  // namespace

GpuCost own_cost(const syntax::Statement& statement) {
  static const std::map<std::string_view, GpuCost> kByName{
      {"cvta", kFree},
      {"st", {.kind = Kind::store}},
      {"tex", {.kind = Kind::load, .issued = 2, .latency = 15}},
      {"tld4", {.kind = Kind::load, .issued = 2, .latency = 15}},
      {"suld", {.kind = Kind::load, .issued = 2, .latency = 15}},
      {"sust", {.kind = Kind::store, .issued = 2}},
      {"shfl", {.kind = Kind::shuffle, .latency = 0}},
      {"redux", {.kind = Kind::shuffle, .issued = 2, .latency = 0}},
      {"match", {.kind = Kind::shuffle, .special = 1, .latency = 10}},
      {"vote", {.integer = 1, .latency = 3}},
      {"membar", {.kind = Kind::store, .latency = 60}},
      {"fence", {.kind = Kind::store, .latency = 60}},
      {"bra", {.kind = Kind::branch, .latency = 0}},
      {"brx", {.kind = Kind::branch, .issued = 3, .latency = 6}},
      {"call", {.kind = Kind::branch, .issued = 4, .latency = 4}},
      {"ret", {.kind = Kind::branch, .latency = 0}},
      {"exit", {.kind = Kind::branch, .latency = 0}},
  };
  const Mnemonic mnemonic(statement.opcode);
  const std::string_view name = mnemonic.name();
  const syntax::Type type = mnemonic.type().value_or(syntax::Type{.bits = 32});
  if (mnemonic.has("param")) return kFree;
  if (const auto found = kByName.find(name); found != kByName.end()) return found->second;
  if (name == "mov") return {.issued = 0.15F, .latency = 0};
  if (name == "ld" || name == "ldu" || (name == "cp" && statement.operands.size() > 1))
    return {.kind = Kind::load, .latency = 0};
  if (name == "atom" || name == "red") return atomic(mnemonic, statement, type);
  if (name == "bar" || name == "barrier")
    return mnemonic.has("warp") ? GpuCost{} : GpuCost{.kind = Kind::barrier, .latency = 0};
  if (name == "mma" || (name == "wmma" && mnemonic.has("mma"))) return matrix_product(mnemonic);
  if (name == "wmma" || name == "ldmatrix" || name == "stmatrix") return matrix_transfer(mnemonic);
  if (name == "cvt") return conversion(mnemonic, type);
  if (type.kind == syntax::Type::Kind::predicate) return {.issued = 0.2F, .integer = 0.2F, .latency = 0.5F};
  if (!mnemonic.is_float()) return integer_arithmetic(mnemonic, statement, type);
  return type.bits == 64 ? double_arithmetic(mnemonic) : float_arithmetic(mnemonic);
}

}  // namespace cudalab::ptx
