#include "grader/report/report_files.hpp"

#include "framework/support/error.hpp"

namespace cudalab::report {

ReportFiles::ReportFiles(const ReportPaths& paths) {
  for (const Format& format : formats()) {
    const auto path = paths.find(format.flag);
    if (path == paths.end()) continue;
    OutputFile file(path->first, path->second, is_own_report);
    for (const Entry& earlier : entries_) file.require_different_from(earlier.file);
    entries_.push_back({&format, std::move(file)});
  }
}

void ReportFiles::write_each(const std::function<std::string(const Format&)>& render) const {
  std::string failures;
  for (const Entry& entry : entries_) {
    try {
      entry.file.write(render(*entry.format));
    } catch (const Error& error) {
      failures.append(failures.empty() ? "" : "\n").append(error.what());
    }
  }
  if (!failures.empty()) throw Error(failures);
}

void ReportFiles::write(const Result& result) const {
  write_each([&](const Format& format) { return format.for_grade(result); });
}

void ReportFiles::write(const ProgramResult& result) const {
  write_each([&](const Format& format) { return format.for_run(result); });
}

void ReportFiles::write_unfinished(const Result& result) const {
  for (const auto& [format, file] : entries_) {
    if (format->written_after_each_lab && !file.is_stream()) file.write(format->for_grade(result));
  }
}

}  // namespace cudalab::report
