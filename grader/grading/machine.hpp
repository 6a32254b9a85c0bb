#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "framework/backends/gpu/gpu.hpp"
#include "grader/grading/grade.hpp"
#include "grader/lab/case_data.hpp"

namespace cudalab::grading {

/// Builds and runs answers as the options say.
class Machine {
 public:
  /// Throws Error for a profile that cannot be read, an unknown limit, or a GPU that is asked for and absent.
  explicit Machine(const Options& options);

  const Options& options() const { return options_; }
  const std::filesystem::path& profile() const { return profile_; }
  bool has_gpu() const { return card_.has_value(); }

  compile::Build build(const lab::Submission& submission, compile::Target target) const;
  backends::RunOutcome run(const lab::Lab& lab, const compile::Build& build, const lab::CaseData& data,
                           compile::Target target) const;

 private:
  Limits limits_for(const lab::Lab& lab) const;

  const Options& options_;
  std::filesystem::path profile_;
  int modelled_capability_;
  std::optional<gpu::Card> card_;
};

}  // namespace cudalab::grading
