#pragma once

#include <vector>

#include "framework/trace/trace.hpp"
#include "grader/lab/case_data.hpp"

namespace cudalab::grading {

/// For each element of an output, whether it is certain that nothing wrote it. `got` is the array after the run.
///
/// It is not enough that the element still holds its poison: a byte can get that value by chance, and a program can
/// upload the output and download it again. So the accesses in the trace decide. A trace has none for pageable memory
/// or for a GPU's run. There an element counts as unwritten when it lies in at least four bytes of poison, and no
/// upload carried that poison to the device.
std::vector<bool> unwritten_elements(const lab::ArrayData& array, const lab::Bytes& got, const Trace& trace);

}  // namespace cudalab::grading
