#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "framework/backends/run.hpp"

namespace cudalab::test {

/// A file of programs/, compiled once. Its first argument chooses one of its scenarios, and a comment `// at: NAME`
/// marks the line where a finding belongs.
class Program {
 public:
  explicit Program(const std::string& name, const std::string& glue = {});

  backends::RunOutcome run(std::vector<std::string> arguments, const Limits& limits = {}) const;
  const compile::Build& build() const { return build_; }
  int line_of(std::string_view mark) const;

  /// Checks that the run has one finding, of this kind, first at the marked line (unless `mark` is empty), with
  /// `words` in its message.
  void check_finding(const backends::RunOutcome& outcome, FindingKind kind, std::string_view mark,
                     std::string_view words = {}) const;
  /// Checks that the run's only finding is a host race with the marked line on one side.
  void check_host_race(const backends::RunOutcome& outcome, std::string_view mark) const;

 private:
  std::string text_;
  compile::Build build_;
};

/// Checks that the program returned 0 with no finding.
void check_clean(const backends::RunOutcome& outcome);

}  // namespace cudalab::test
