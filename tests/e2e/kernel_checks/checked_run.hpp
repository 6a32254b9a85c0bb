#pragma once

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <string>

#include "framework/support/files.hpp"
#include "tests/support/command.hpp"
#include "tests/support/paths.hpp"

namespace cudalab::test {

using Marks = std::set<std::string>;

inline const std::filesystem::path kPrograms = "tests/e2e/kernel_checks";

struct CheckedRun {
  Finished finished;
  nlohmann::json report;
};

/// `program` is absolute, or relative to the root of the source tree.
inline CheckedRun run_checked(const std::filesystem::path& program, const std::string& argument = "none") {
  const ScratchFolder folder;
  const std::filesystem::path report = folder.path() / "report.json";
  const Finished finished =
      run_cudalab({"run", source_path(program), "--backend", "emulator", "--json", report, "--", argument});
  return {finished, nlohmann::json::parse(read_file(report))};
}

/// "LINE TEXT" for each comment of the form "// TAG: TEXT".
inline Marks marked_in(const std::filesystem::path& program, const std::string& tag) {
  const std::string mark = "// " + tag + ": ";
  std::ifstream source(source_path(program));
  Marks marks;
  int number = 1;
  for (std::string line; std::getline(source, line); ++number) {
    const std::size_t at = line.find(mark);
    if (at != std::string::npos) marks.insert(std::to_string(number) + " " + line.substr(at + mark.size()));
  }
  return marks;
}

/// "LINE SEVERITY KIND" for the first location of each finding.
inline Marks first_lines_in(const nlohmann::json& report) {
  Marks marks;
  for (const nlohmann::json& finding : report["findings"]) {
    marks.insert(finding["locations"].at(0)["line"].dump() + " " + finding["severity"].get<std::string>() + " " +
                 finding["kind"].get<std::string>());
  }
  return marks;
}

}  // namespace cudalab::test
