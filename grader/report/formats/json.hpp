#pragma once

#include <string>

#include "grader/result/result.hpp"

/// As docs/report.schema.json describes. The report of an emulator's run has no measured values, so the same
/// submission and seed give the same bytes.
namespace cudalab::report {

std::string json_report(const Result& result);

std::string json_report(const ProgramResult& result);

/// Also true for what `list --json` writes.
bool is_json_report(std::string_view text);

}  // namespace cudalab::report
