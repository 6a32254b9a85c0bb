#pragma once

#include <filesystem>
#include <string>

#include "framework/backends/run.hpp"
#include "grader/lab/case_data.hpp"

namespace cudalab::lab {

/// A lab's reference.cpp and hooks.cpp, compiled. Each call runs it in a process of its own, and throws Error when it
/// crashes, throws or never ends. Safe to use from several threads.
class LabCode {
 public:
  /// Throws Error with the compiler's output.
  explicit LabCode(const Lab& lab);

  /// A case's inputs and expected outputs. Throws Error for a case that does not fit into `limits`.
  CaseData prepare(const CaseSpec& spec, std::uint64_t seed, const Limits& limits) const;

  /// Sets the expected outputs from the inputs that `data` has now.
  void run_reference(CaseData& data) const;

  /// What a judging hook finds wrong with a run that returned; empty when nothing is.
  std::string judge(const std::string& hook, const CaseData& data, const backends::RunOutcome& outcome) const;

 private:
  void run_reference_program(CaseData& data) const;

  const Lab& lab_;
  bool has_reference_;
  std::filesystem::path library_;  ///< Empty when the lab has no code.
};

}  // namespace cudalab::lab
