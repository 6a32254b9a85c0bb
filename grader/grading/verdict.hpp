#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "framework/backends/run.hpp"
#include "grader/lab/code/lab_code.hpp"

namespace cudalab::grading {

/// One check on one case.
struct Judgement {
  enum class State : std::uint8_t {
    not_applicable,
    holds,
    fails,
    unknown,  ///< The run did not come to its end, so there is nothing to judge.
  };

  State state = State::not_applicable;
  rules::Breach breach;
};

/// All that is kept of one case's run.
struct CaseVerdict {
  const lab::CaseSpec* spec = nullptr;
  std::string numbers;                ///< "n = 1000, chunk = 64".
  std::vector<Judgement> judgements;  ///< One for each of the lab's checks.
  std::vector<Finding> findings;
  std::string printed;

  bool fails() const;
};

/// Judges a run on the emulator by every check but those of speed. Of a GPU's run it judges only the output.
CaseVerdict judge_run(const lab::Lab& lab, const lab::LabCode& code, const compile::Build& build,
                      const lab::CaseData& data, const backends::RunOutcome& outcome);

}  // namespace cudalab::grading
