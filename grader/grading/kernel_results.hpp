#pragma once

#include <vector>

#include "grader/grading/machine.hpp"
#include "grader/grading/verdict.hpp"

namespace cudalab::grading {

/// One case of a whole-program lab, after its ordinary run.
struct ProgramRun {
  const lab::CaseData& data;
  CaseVerdict& verdict;
  RunSetting setting;          ///< Of the run that was judged.
  std::size_t operations = 0;  ///< How many that run had.
  bool launched_a_kernel = false;
};

/// Judges the check `on-device` of a whole-program lab, and changes the verdicts where it fails.
void judge_use_of_kernel_results(const lab::Lab& lab, const lab::LabCode& code, const compile::Build& build,
                                 const Machine& machine, const std::vector<ProgramRun>& runs);

}  // namespace cudalab::grading
