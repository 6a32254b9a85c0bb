#include "grader/lab/stub.hpp"

#include <algorithm>

#include "framework/support/files.hpp"
#include "grader/lab/code_tokens.hpp"

namespace cudalab::lab {

bool same_code(std::string_view first, std::string_view second) {
  return tokenize_code(first) == tokenize_code(second);
}

Submission stub_of(const Lab& lab) {
  Submission kept = submission_in(lab, lab.folder / kStubFolder);
  return kept.state == Submission::State::found ? kept : submission_in(lab);
}

std::optional<Submission> stub_apart_from(const Submission& submission) {
  Submission stub = stub_of(*submission.lab);
  if (stub.state != Submission::State::found) return std::nullopt;
  std::error_code absent;
  if (std::filesystem::equivalent(stub.files.front(), submission.files.front(), absent)) return std::nullopt;
  return stub;
}

bool is_unchanged_stub(const Submission& submission) {
  const auto has_code_of = [&](const Submission& stub) {
    return std::ranges::equal(stub.files, submission.files, [](const auto& original, const auto& handed_in) {
      return same_code(read_file(original), read_file(handed_in));
    });
  };
  const std::optional<Submission> stub = stub_apart_from(submission);
  if (!stub) return false;
  const Submission first = submission_in(*submission.lab, submission.lab->folder / kFirstStubFolder);
  return has_code_of(*stub) || (first.state == Submission::State::found && has_code_of(first));
}

}  // namespace cudalab::lab
