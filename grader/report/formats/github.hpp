#pragma once

#include <filesystem>
#include <string>

#include "grader/result/result.hpp"

namespace cudalab::report {

/// Workflow commands, one a line, with paths relative to `repository`. GitHub shows ten of each level, so labs that
/// need staff come first, then compiler errors and findings, then checks.
std::string github_annotations(const Result& result, const std::filesystem::path& repository);

/// Markdown for GITHUB_STEP_SUMMARY, within its 1 MiB.
std::string github_summary(const Result& result);

/// `log` between commands that make the runner ignore any command in it.
std::string without_workflow_commands(const std::string& log);

}  // namespace cudalab::report
