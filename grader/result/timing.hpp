#pragma once

#include <memory>
#include <vector>

#include "grader/result/result.hpp"

namespace cudalab {

/// The times of one run, with no model answer beside them.
Timing timing_of(const std::shared_ptr<const Trace>& trace);

/// One for each run of a program.
std::vector<Timing> timings_of(const ProgramResult& result);

}  // namespace cudalab
