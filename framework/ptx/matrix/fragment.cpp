#include "framework/ptx/matrix/fragment.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include "framework/ptx/arithmetic/word_lists.hpp"

namespace cudalab::ptx::tensor {
namespace {

using lanewise::Type;

constexpr Type kElementTypes[] = {{"b1", 1}, {"e4m3", 8, false, soft::kE4M3}, {"e5m2", 8, false, soft::kE5M2}};

struct Shapes {
  std::string_view types, of_wmma, of_mma;
};

constexpr Shapes kShapes[] = {
    {"f16 bf16", "m16n16k16 m32n8k16 m8n32k16", "m16n8k8 m16n8k16"},
    {"tf32", "m16n16k8", "m16n8k4 m16n8k8"},
    {"f64", "m8n8k4", "m8n8k4 m16n8k4 m16n8k8 m16n8k16"},
    {"e4m3 e5m2", "", "m16n8k16 m16n8k32"},
    {"s8 u8", "m16n16k16 m32n8k16 m8n32k16", "m8n8k16 m16n8k16 m16n8k32"},
    {"s4 u4", "m8n8k32", "m8n8k32 m16n8k32 m16n8k64"},
    {"b1", "m8n8k128", "m8n8k128 m16n8k128 m16n8k256"},
};

const Type* find_element_type(std::string_view name) {
  for (const Type& type : kElementTypes) {
    if (type.name == name) return &type;
  }
  return lanewise::find_type(name);
}

/// Reads "m16n8k8", or ldmatrix's "m8n8".
std::optional<Shape> read_shape(std::string_view word) {
  Shape shape;
  for (const auto& [letter, size] : {std::pair{'m', &shape.m}, {'n', &shape.n}, {'k', &shape.k}}) {
    if (!word.starts_with(letter)) break;
    word.remove_prefix(std::from_chars(word.data() + 1, word.data() + word.size(), *size).ptr - word.data());
  }
  return word.empty() && shape.n != 0 ? std::optional(shape) : std::nullopt;
}

}  // namespace

std::optional<MatrixOpcode> decode_matrix_opcode(std::string_view opcode, std::string_view modifiers) {
  MatrixOpcode decoded{opcode.starts_with("wmma.")};
  for (const std::string_view word : split_words(opcode, '.')) {
    if (const Type* type = find_element_type(word)) {
      decoded.types.push_back(*type);
    } else if (const auto shape = read_shape(word)) {
      decoded.shape = *shape;
    } else if (!lists_word(modifiers, word) && !lists_word("sync aligned global shared shared::cta", word)) {
      return std::nullopt;
    }
  }
  return decoded.shape.m != 0 ? std::optional(decoded) : std::nullopt;
}

bool multiplies(const MatrixOpcode& decoded, const Type& type) {
  const Shape& shape = decoded.shape;
  const std::string name =
      'm' + std::to_string(shape.m) + 'n' + std::to_string(shape.n) + 'k' + std::to_string(shape.k);
  return std::any_of(std::begin(kShapes), std::end(kShapes), [&](const Shapes& shapes) {
    return lists_word(shapes.types, type.name) && lists_word(decoded.is_wmma ? shapes.of_wmma : shapes.of_mma, name);
  });
}

Fragment::Fragment(const MatrixOpcode& decoded, Role role, const Type& type)
    : type_(type),
      rows_(role == Role::b ? decoded.shape.k : decoded.shape.m),
      columns_(role == Role::a ? decoded.shape.k : decoded.shape.n),
      per_register_(std::max(1U, 32 / type.bits)),
      registers_(elements() / per_register_),
      run_(role == Role::accumulator ? 2 : per_register_) {
  // The hardware multiplies a wide, flat shape as its transpose, with A and B exchanged.
  const bool exchanged = decoded.shape.n == 32;
  lines_are_columns_ = role == Role::b || (role == Role::accumulator && exchanged);
  const bool is_second_factor = role == (exchanged ? Role::a : Role::b);
  band_ = is_second_factor || (lines_are_columns_ ? columns_ : rows_) == 8 ? 1 : 2;
  if (decoded.is_wmma && role != Role::accumulator && type.name == "f16") registers_ = 8;
}

OperandType Fragment::register_type() const { return type_.bits >= 32 ? type_.operand() : OperandType{}; }

Cell Fragment::cell(unsigned lane, unsigned element) const {
  const unsigned tile = element % elements() / run_;
  const unsigned tiles_along = (lines_are_columns_ ? rows_ : columns_) / (4 * run_);
  const unsigned line = 8 * (tile / (band_ * tiles_along) * band_ + tile % band_) + lane / 4;
  const unsigned position = (tile / band_ % tiles_along * 4 + lane % 4) * run_ + element % run_;
  return lines_are_columns_ ? Cell{position, line} : Cell{line, position};
}

}  // namespace cudalab::ptx::tensor
