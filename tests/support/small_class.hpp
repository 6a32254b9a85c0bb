#pragma once

#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/text.hpp"

namespace cudalab::test {

inline void append_to(const std::filesystem::path& file, const std::string& text) {
  write_file(file, read_file(file) + text);
}

inline bool is_private(const std::filesystem::path& path) {
  using std::filesystem::perms;
  return (std::filesystem::status(path).permissions() & (perms::group_all | perms::others_all)) == perms::none;
}

/// An instructor's own course. Its one lab, `total`, is worth 6 points.
struct SmallCourse {
  ScratchFolder scratch;
  std::filesystem::path course = scratch.path() / "the course", lab = course / "labs/total";
  std::filesystem::path folder = scratch.path() / "class", out = scratch.path() / "the marks";
  std::string right = read_file(source_path("tests/data/small-course/solutions/total/total.cu"));
  std::string wrong = replaced(right, "in[i]", "-in[i]");

  SmallCourse() { copy_data("small-course", course); }

  static void copy_data(const std::string& name, const std::filesystem::path& to) {
    std::filesystem::copy(source_path("tests/data/" + name), to, std::filesystem::copy_options::recursive);
  }

  void hand_in(const std::string& name, const std::string& text) const { write_file(folder / name, text); }

  Finished batch(const std::vector<std::string>& more = {}, const std::vector<std::string>& environment = {}) const {
    std::vector<std::string> words{"batch", folder, "--backend", "emulator", "--out", out};
    words.insert(words.end(), more.begin(), more.end());
    return run_cudalab(words, {.folder = course, .environment = environment});
  }

  /// The rows of a sheet that the batch wrote, without its headings.
  std::string rows_of(const std::string& sheet) const {
    const std::string text = replaced(read_file(out / sheet), "\r\n", "\n");
    return text.substr(text.find('\n') + 1);
  }
};

/// A folder for each of five students who have done the lab, or have tried to.
struct SmallClass : SmallCourse {
  static constexpr const char* kGrades = "'=ana $(id),6,6\nben,0,0\ncai,,\ndee,0,0\nzoë,0,0\n";

  SmallClass() {
    hand_in("=ana $(id)/labs/total/total.cu", right);
    hand_in("ben/Total.CU", wrong);
    hand_in("cai/total.cu", wrong);
    hand_in("cai/total-1.cu", right);
    hand_in("dee/total.cu", "this does not compile");
    hand_in("zoë/total.cu", replaced(wrong, "if (i < n) ", ""));
    hand_in("zoë/lab.yaml", "checks: {findings: false}");
  }
};

}  // namespace cudalab::test
