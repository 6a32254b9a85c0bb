#include <algorithm>

#include "framework/ptx/arithmetic/word_lists.hpp"
#include "framework/ptx/matrix/fragment.hpp"
#include "framework/ptx/matrix/matrix.hpp"

namespace cudalab::ptx {
namespace tensor {
namespace {

/// The pieces of a fragment. `locate(piece, lane, element)` says where in memory a lane's element is.
template <class Locate>
std::vector<MatrixPiece> pieces_of(unsigned registers, unsigned per_register, unsigned bits, bool whole,
                                   Locate locate) {
  std::vector<MatrixPiece> pieces;
  const unsigned step = whole ? per_register : 1;
  for (unsigned element = 0; element < registers * per_register; element += step) {
    MatrixPiece& piece = pieces.emplace_back();
    piece.fragment_register = element / per_register;
    piece.first_byte = element % per_register * bits / 8;
    piece.width = step * bits / 8;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) locate(piece, lane, element);
  }
  return pieces;
}

bool has_wmma_fragment(const MatrixOpcode& decoded, Role role) {
  const lanewise::Type& type = decoded.types[0];
  if (role != Role::accumulator) return multiplies(decoded, type);
  const auto with = [&](std::string_view factor) { return multiplies(decoded, *lanewise::find_type(factor)); };
  if (type.name == "s32") return with("s8") || with("s4") || multiplies(decoded, {"b1"});
  if (type.name == "f32") return with("f16") || with("tf32");
  return lists_word("f16 f64", type.name) && with(type.name);
}

std::optional<MatrixTransfer> wmma_transfer(std::string_view opcode) {
  const auto has = [&](std::string_view word) { return lists_word(opcode, word, '.'); };
  const auto decoded = decode_matrix_opcode(opcode, "wmma load store a b c d row col");
  const Role role = has("a") ? Role::a : has("b") ? Role::b : Role::accumulator;
  if (!decoded || decoded->types.size() != 1 || !has_wmma_fragment(*decoded, role)) return std::nullopt;

  const Fragment fragment(*decoded, role, decoded->types[0]);
  const unsigned bits = fragment.type().bits;
  const bool by_rows = has("row");
  const bool whole = fragment.per_register() == 1 || (fragment.cell(0, 1).row == 0) == by_rows;
  if (!whole && bits < 8) return std::nullopt;
  const auto locate = [&](MatrixPiece& piece, unsigned lane, unsigned element) {
    const Cell cell = fragment.cell(lane, element);
    piece.address_lane[lane] = lane;
    piece.line[lane] = by_rows ? cell.row : cell.column;
    piece.offset[lane] = (by_rows ? cell.column : cell.row) * bits / 8;
  };
  auto pieces = pieces_of(fragment.registers(), fragment.per_register(), bits, whole, locate);
  return MatrixTransfer{.stores = has("store"),
                        .registers = fragment.registers(),
                        .storage = fragment.register_type().storage,
                        .element_bits = bits,
                        .default_stride = by_rows ? fragment.columns() : fragment.rows(),
                        .is_wmma = true,
                        .pieces = std::move(pieces)};
}

/// ldmatrix and stmatrix: lanes 8i to 8i + 7 give the addresses of the rows of matrix i.
std::optional<MatrixTransfer> row_transfer(std::string_view opcode) {
  const auto has = [&](std::string_view word) { return lists_word(opcode, word, '.'); };
  if (!decode_matrix_opcode(opcode, "ldmatrix stmatrix x1 x2 x4 trans") || !has("m8n8") || !has("b16"))
    return std::nullopt;
  const unsigned matrices = has("x4") ? 4 : has("x2") ? 2 : 1;
  const bool transposes = has("trans");
  const auto locate = [&](MatrixPiece& piece, unsigned lane, unsigned element) {
    const unsigned line = lane / 4, along = lane % 4 * 2 + element % 2;
    piece.address_lane[lane] = element / 2 * 8 + (transposes ? along : line);
    piece.offset[lane] = 2 * (transposes ? line : along);
  };
  return MatrixTransfer{.stores = has("stmatrix"),
                        .registers = matrices,
                        .element_bits = 16,
                        .pieces = pieces_of(matrices, 2, 16, !transposes, locate)};
}

}  // namespace
}  // namespace tensor

std::optional<MatrixTransfer> find_matrix_transfer(std::string_view opcode) {
  if (opcode.starts_with("wmma.load.") || opcode.starts_with("wmma.store.")) return tensor::wmma_transfer(opcode);
  if (opcode.starts_with("ldmatrix.") || opcode.starts_with("stmatrix.")) return tensor::row_transfer(opcode);
  return std::nullopt;
}

}  // namespace cudalab::ptx
