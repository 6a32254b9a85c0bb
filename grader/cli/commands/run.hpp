#pragma once

#include "grader/cli/options.hpp"

namespace cudalab::cli {

struct RunOptions {
  std::vector<std::filesystem::path> files, include_folders;
  std::string standard;
  std::vector<std::string> defines, arguments;
  std::string default_stream = "legacy";
  MachineOptions machine;
  ReportOptions reports;
};

/// `cudalab run`.
int run_program(const RunOptions& options);

}  // namespace cudalab::cli
