#pragma once

#include <span>
#include <string>
#include <vector>

#include "grader/result/result.hpp"

/// The limits on every report that people read. Each function also says, in words, what it has left out. The JSON
/// report is for programs, and keeps everything.
namespace cudalab::report {

struct AbridgedFindings {
  std::vector<Finding> shown;         ///< In their own order. Every kind that was found is among them.
  std::vector<std::string> left_out;  ///< One sentence for each kind that has more.
};

AbridgedFindings abridged(std::span<const Finding> findings);
Check abridged(Check check);
/// If the compiler printed much before its first error, that error is still shown.
Compilation abridged(const Compilation& compilation);

/// The first lines of a text, printable, with very long lines shortened.
std::string abridged_text(std::string_view text, std::size_t most_lines);

/// "190 more lines are not shown here; --json writes all of them".
std::string left_out_note(std::size_t count, std::string_view noun);

}  // namespace cudalab::report
