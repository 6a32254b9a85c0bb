#pragma once

#include "grader/cli/options.hpp"
#include "grader/running/program.hpp"

namespace cudalab::cli {

struct RunOptions {
  running::ProgramRequest program;  ///< Without what `machine` and `default_stream` decide.
  std::string default_stream = "legacy";
  MachineOptions machine;
  ReportOptions reports;
};

/// `cudalab run`.
int run_program(const RunOptions& options);

}  // namespace cudalab::cli
