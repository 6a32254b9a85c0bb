#pragma once

#include <cstdint>

#include "grader/cli/options.hpp"

namespace cudalab::cli {

/// `cudalab new`.
void new_lab(const std::string& id, const std::string& form);

struct ValidateOptions {
  std::vector<std::string> labs;
  std::uint64_t seeds = 3;
  MachineOptions machine;
};

/// `cudalab validate`.
int validate_labs(const ValidateOptions& options);

}  // namespace cudalab::cli
