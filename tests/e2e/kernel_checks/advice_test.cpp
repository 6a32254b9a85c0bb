#include <doctest/doctest.h>

#include <functional>
#include <regex>
#include <vector>

#include "framework/support/text.hpp"
#include "tests/e2e/kernel_checks/checked_run.hpp"

namespace cudalab::test {
namespace {

/// Edits a program as a student would who follows the help word for word. No edit changes a line's number.
class HelpFollower {
 public:
  explicit HelpFollower(const std::string& source) {
    for (const std::string_view line : lines_of(source)) lines_.push_back({.text = std::string(line)});
  }

  /// Returns the number of edits.
  int follow(const nlohmann::json& finding) {
    const std::string help = finding["help"];
    const int first_line = finding["locations"].at(0)["line"];
    int edits = 0;
    const auto on = [&](const char* pattern, const std::function<void(const std::smatch&)>& edit) {
      const std::regex phrase(pattern);
      for (std::sregex_iterator match(help.begin(), help.end(), phrase), end; match != end; ++match, ++edits)
        edit(*match);
    };
    on(R"(`(__\w+\(\))` (?:just )?before line (\d+))", [&](const auto& m) { line(m[2]).before += m[1].str() + ";"; });
    on(R"(`(__\w+\(\))` (?:after line|between lines) (\d+))",
       [&](const auto& m) { line(m[2]).after += m[1].str() + ";"; });
    on(R"(replace the fence at line (\d+) with `(.+?)`)", [&](const auto& m) { line(m[1]).text = m[2].str() + ";"; });
    on(R"(use `(.+?)` instead of `(.+?)` at line (\d+))",
       [&](const auto& m) { replace(line(m[3]), m[2].str(), m[1].str()); });
    on(R"(replace `__ldg` at line (\d+))", [&](const auto& m) { replace(line(m[1]), "__ldg", "*"); });
    on("remove `__restrict__`", [&](const auto&) { replace(above(first_line, "__global__"), "__restrict__", ""); });
    on(R"(the flag that line (\d+) writes as `volatile`)",
       [&](const auto& m) { replace(above(std::stoi(m[1]), "int* const"), "int*", "volatile int*"); });
    return edits;
  }

  std::string source() const {
    std::string text;
    for (const Line& line : lines_) text += line.before + line.text.substr(0, line.text.find("//")) + line.after + "\n";
    return text;
  }

 private:
  struct Line {
    std::string before, text, after;
  };

  Line& line(const std::string& number) { return lines_.at(std::stoi(number) - 1); }
  /// The nearest line above that holds `text`.
  Line& above(int number, const std::string& text) {
    while (lines_.at(number - 1).text.find(text) == std::string::npos) --number;
    return lines_.at(number - 1);
  }
  static void replace(Line& line, const std::string& from, const std::string& to) {
    line.text = replaced(line.text, from, to);
  }

  std::vector<Line> lines_;
};

}  // namespace

TEST_CASE("following the help of each finding fixes the program") {
  const CheckedRun faulty = run_checked(kPrograms / "advice.cu");
  INFO(faulty.finished.err);
  const Marks marks = marked_in(kPrograms / "advice.cu", "first");
  CHECK(first_lines_in(faulty.report) == marks);
  REQUIRE(faulty.report["findings"].size() == marks.size());

  HelpFollower student(read_file(source_path(kPrograms / "advice.cu")));
  int edits = 0;
  for (const nlohmann::json& finding : faulty.report["findings"]) edits += student.follow(finding);
  // One kernel lacks three steps, and one lacks two. More edits would mean advice to add what is already there.
  CHECK(edits == marks.size() + 3);

  const ScratchFolder folder;
  write_file(folder.path() / "advice.cu", student.source());
  std::filesystem::copy(source_path(kPrograms / "run_kernels.cuh"), folder.path());
  const CheckedRun fixed = run_checked(folder.path() / "advice.cu");
  INFO(fixed.finished.err);
  CHECK(fixed.finished.status == 0);
  CHECK(fixed.report["findings"].empty());
}

}  // namespace cudalab::test
