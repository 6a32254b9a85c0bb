#pragma once

#include <cstddef>
#include <string>

#include "grader/lab/code/lab_code.hpp"

namespace cudalab::grading {

/// The inputs that an element of `output` is computed from, such as "a[3] = 1, b[3] = 2". It is empty unless a few
/// inputs at the element's own position decide its value, as in a vector addition but not in a transpose or a sum.
/// `output` is one of the arrays of `data`. This runs the reference several times.
std::string related_inputs(const lab::LabCode& code, const lab::CaseData& data, const lab::ArrayData& output,
                           std::size_t index);

}  // namespace cudalab::grading
