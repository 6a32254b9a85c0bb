#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "grader/lab/case_data.hpp"

namespace cudalab::grading {

/// The elements at which an output is wrong. There is at least one, and the indices ascend.
struct WrongElements {
  const lab::ArrayData& array;
  const lab::Bytes& got;
  std::vector<std::size_t> indices;
  std::vector<bool> unwritten;  ///< For every element of the array, whether nothing wrote it.

  /// Whether the element has the value that it had before the call. Something may have written that value again.
  bool is_unchanged(std::size_t index) const;
};

/// Where they are and what they have in common: "the last 36 elements of `c` were never written".
std::string describe_pattern(const WrongElements& wrong);

}  // namespace cudalab::grading
