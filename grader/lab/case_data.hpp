#pragma once

#include <cmath>
#include <cudalab/hooks.hpp>
#include <functional>

#include "grader/lab/lab.hpp"

namespace cudalab::lab {

/// A Tolerance whose expressions have been evaluated for one case.
struct Margin {
  double absolute = 0, relative = 0;

  bool is_zero() const { return absolute == 0 && relative == 0; }
  bool accepts(double got, double expected) const {
    if (!std::isfinite(expected)) return got == expected || (std::isnan(got) && std::isnan(expected));
    return std::fabs(got - expected) <= absolute + relative * std::fabs(expected);
  }
};

/// One array of one case. A one-dimensional array is one row.
struct ArrayData {
  const ArraySpec* spec = nullptr;
  std::size_t rows = 1, columns = 0;
  std::size_t pitch = 0;  ///< In bytes.
  Margin margin;
  Bytes before;    ///< What the student's code is given.
  Bytes expected;  ///< Of an output, once the reference has run.

  std::size_t count() const { return rows * columns; }
  /// The byte offset of the element with this row-major index.
  std::size_t offset(std::size_t index) const {
    return index / columns * pitch + index % columns * size_of(spec->element);
  }
  /// The median absolute value of the expected elements that are finite and not 0. It is 0 if there are none.
  double typical_magnitude() const;
  /// "c[3]", or "table[1][2]".
  std::string element_name(std::size_t index) const;
  /// The element's value in `bytes`, which are laid out like this array.
  std::string element_text(const Bytes& bytes, std::size_t index) const;
};

/// A case with its variables and inputs, for one seed.
struct CaseData {
  const CaseSpec* spec = nullptr;
  hooks::Random hook_random;
  expression::Variables variables;
  std::vector<ArrayData> arrays;  ///< In the signature's order.
  Margin margin;                  ///< Of the function's result, or of the numbers that a program prints.

  // What the reference gave.
  bool has_expected = false;
  Bytes expected_result;
  std::string expected_printed;
  std::optional<double> reference_ms;

  /// The size by which cases are sorted, so that a failure is explained on the smallest one.
  std::size_t bytes() const;
};

using InputsHook = std::function<void(hooks::Case&)>;

/// Computes the variables and fills the inputs. Every other array holds poison: a value that is never the right one.
/// Throws Error for a lab whose numbers do not fit together, and, before it allocates them, for arrays that do not fit
/// into `limits`. The result points into `lab`.
CaseData make_case(const Lab& lab, const CaseSpec& spec, std::uint64_t seed, const Limits& limits,
                   const InputsHook& inputs_hook);

/// Replaces the poison wherever it equals the expected value by chance, so that no unwritten element can pass.
void keep_poison_wrong(ArrayData& array);

/// Evaluates a whole number from `least` to `most`. For any other value it throws Error with the expression's line.
std::uint64_t evaluate_count(const expression::Expression& expression, const expression::Variables& variables,
                             std::uint64_t least, std::uint64_t most);

}  // namespace cudalab::lab
