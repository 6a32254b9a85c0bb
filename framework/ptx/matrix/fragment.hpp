#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "framework/ptx/arithmetic/form.hpp"

namespace cudalab::ptx::tensor {

struct Shape {
  unsigned m = 0, n = 0, k = 0;
};

/// What a matrix opcode says, in its order.
struct MatrixOpcode {
  bool is_wmma = false;
  Shape shape;
  std::vector<lanewise::Type> types;
};

/// Nothing when the opcode has no shape, or a word that is not a type or one of `modifiers`.
std::optional<MatrixOpcode> decode_matrix_opcode(std::string_view opcode, std::string_view modifiers);

/// Whether the instruction set multiplies `type` in this shape.
bool multiplies(const MatrixOpcode& decoded, const lanewise::Type& type);

enum class Role : std::uint8_t { a, b, accumulator };

struct Cell {
  unsigned row = 0, column = 0;
};

/// Where a warp holds a matrix: in tiles of eight lines, each line spread over four neighbouring lanes.
class Fragment {
 public:
  Fragment(const MatrixOpcode& decoded, Role role, const lanewise::Type& type);

  const lanewise::Type& type() const { return type_; }
  unsigned rows() const { return rows_; }
  unsigned columns() const { return columns_; }
  unsigned registers() const { return registers_; }
  unsigned per_register() const { return per_register_; }
  /// The elements that each lane holds. Any further registers repeat them.
  unsigned elements() const { return rows_ * columns_ / kWarpSize; }
  OperandType register_type() const;
  Cell cell(unsigned lane, unsigned element) const;

 private:
  lanewise::Type type_;
  unsigned rows_, columns_, per_register_, registers_;
  unsigned run_;   ///< Neighbouring elements of a line that one lane holds.
  unsigned band_;  ///< Tiles stacked before the next along the lines.
  bool lines_are_columns_;
};

}  // namespace cudalab::ptx::tensor
