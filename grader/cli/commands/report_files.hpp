#pragma once

#include "framework/support/files.hpp"
#include "grader/cli/options.hpp"
#include "grader/report/formats/html.hpp"
#include "grader/report/formats/json.hpp"
#include "grader/report/formats/perfetto.hpp"

namespace cudalab::cli {

/// Writes the files asked for, of a Result or a ProgramResult.
template <class AnyResult>
void write_reports(const ReportOptions& options, const AnyResult& result) {
  if (!options.json.empty()) write_file(options.json, report::json_report(result));
  if (!options.html.empty()) write_file(options.html, report::html_report(result));
  if (!options.trace.empty()) write_file(options.trace, report::perfetto_report(result));
}

}  // namespace cudalab::cli
