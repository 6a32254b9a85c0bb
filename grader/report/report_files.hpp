#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "framework/support/output_file.hpp"
#include "grader/report/formats/formats.hpp"

namespace cudalab::report {

/// The file that the user has asked for with each Format's flag.
using ReportPaths = std::map<std::string, std::filesystem::path, std::less<>>;

/// The report files of one command.
class ReportFiles {
 public:
  ReportFiles() = default;
  /// Throws Error for a file that must not or cannot be written, and when two flags name one file.
  explicit ReportFiles(const ReportPaths& paths);

  /// These try every file, and then throw Error if any could not be written.
  void write(const Result& result) const;
  void write(const ProgramResult& result) const;

  /// Writes only the files that must be current if grading is stopped. Throws Error.
  void write_unfinished(const Result& result) const;

 private:
  struct Entry {
    const Format* format;
    OutputFile file;
  };

  void write_each(const std::function<std::string(const Format&)>& render) const;

  std::vector<Entry> entries_;
};

}  // namespace cudalab::report
