#pragma once

#include "grader/cli/options.hpp"
#include "grader/course/batch/planning.hpp"
#include "grader/course/batch/slurm.hpp"

namespace cudalab::cli {

struct BatchOptions {
  course::BatchRequest request;
  std::filesystem::path out;
  MachineOptions machine;
  bool no_sandbox = false;
  bool uses_slurm = false;
  course::SlurmOptions slurm;
};

/// `cudalab batch`.
int grade_class(const BatchOptions& options);

/// One task of a Slurm job array of `parts` tasks: it grades its share of the plan in `out`.
int grade_share_of_class(const std::filesystem::path& out, std::size_t parts);

/// The Slurm job that follows the array.
int merge_class(const std::filesystem::path& out);

}  // namespace cudalab::cli
