#include "grader/course/batch/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/text.hpp"
#include "grader/course/batch/intake/names.hpp"
#include "grader/report/formats/csv.hpp"

namespace cudalab::course {
namespace {

/// The one name that a cell stands for. A name that is pasted from grades.csv may start with the apostrophe that keeps
/// a spreadsheet from reading it as a formula.
std::optional<std::size_t> index_of_name(const std::string& cell, const std::vector<std::string>& names) {
  std::vector<std::size_t> close;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (normalised_name(names[i]) == cell) return i;
    if (folded_name(names[i]) == folded_name(cell) || "'" + names[i] == cell) close.push_back(i);
  }
  return close.size() == 1 ? std::optional(close.front()) : std::nullopt;
}

std::vector<std::string> keys_of(const Plan& plan) {
  std::vector<std::string> keys;
  keys.reserve(plan.students.size());
  for (const Student& student : plan.students) keys.push_back(student.key);
  return keys;
}

class OverrideReader {
 public:
  OverrideReader(const CsvFile& file, const lab::Course& course, const Plan& plan, const std::optional<Plan>& earlier)
      : table_(file, "student"), course_(course), plan_(plan), earlier_(earlier) {
    for (const lab::Lab& lab : course.labs) lab_ids_.push_back(lab.id);
  }

  std::vector<Override> read() const {
    std::vector<Override> overrides;
    for (const CsvRow& row : table_.rows) {
      const Override given = tied(row, parsed(row));
      const auto repeats = [&](const Override& other) {
        return other.lab == given.lab &&
               (same_student(other.student, given.student) || same_student(given.student, other.student));
      };
      if (std::any_of(overrides.begin(), overrides.end(), repeats))
        table_.fail(row, "an earlier row has the same student and lab");
      overrides.push_back(given);
    }
    return overrides;
  }

 private:
  std::string cell(const CsvRow& row, std::string_view heading) const {
    return normalised_name(trimmed(row.cells[table_.column(heading)]));
  }

  [[noreturn]] void fail_unknown(const CsvRow& row, std::string_view heading,
                                 const std::vector<std::string>& known) const {
    const std::optional<std::string> nearest = nearest_word(cell(row, heading), known);
    table_.fail(row, fmt::format("there is no {} `{}`{}", heading, cell(row, heading),
                                 nearest ? "; did you mean `" + *nearest + "`?" : ""));
  }

  void refuse_swallowed_rows(const CsvRow& row) const {
    const auto is_lab = [&](const std::string& text) { return index_of_name(trimmed(text), lab_ids_).has_value(); };
    const auto is_number = [](const std::string& text) { return number_in(text).has_value(); };
    for (const std::vector<std::string>& line : table_.lines_inside_cells(row)) {
      if (std::any_of(line.begin(), line.end(), is_lab) && std::any_of(line.begin(), line.end(), is_number)) {
        table_.fail(row, R"(a quotation mark (") is not closed on this line, so the next rows have become part of )"
                         "its reason. Add the missing mark");
      }
    }
  }

  Override parsed(const CsvRow& row) const {
    refuse_swallowed_rows(row);
    const double points = table_.number(row, table_.column("points"));
    if (points < 0) table_.fail(row, "points cannot be negative");
    if (cell(row, "reason").empty()) table_.fail(row, "an override needs a reason");
    const std::optional<std::size_t> index = index_of_name(cell(row, "lab"), lab_ids_);
    if (!index) fail_unknown(row, "lab", lab_ids_);
    const lab::Lab& lab = course_.labs[*index];
    if (lab.fault.empty() && points > lab.max_score())
      table_.fail(row, fmt::format("{} is worth {} points, not {}", lab.id, lab.max_score(), points));
    return {.student_cell = cell(row, "student"), .lab = lab.id, .points = points, .reason = cell(row, "reason")};
  }

  Student student_of(const CsvRow& row, const Override& given) const {
    if (earlier_) {
      // Someone who corrects the points or the reason still means the same person, whoever has that key by now.
      for (const Override& known : earlier_->overrides) {
        if (known.student_cell == given.student_cell && known.lab == given.lab) return known.student;
      }
      if (const auto index = index_of_name(given.student_cell, keys_of(*earlier_))) return earlier_->students[*index];
    }
    if (const auto index = index_of_name(given.student_cell, keys_of(plan_))) return plan_.students[*index];
    fail_unknown(row, "student", keys_of(plan_));
  }

  Override tied(const CsvRow& row, Override given) const {
    given.student = student_of(row, given);
    const Task* task = nullptr;
    if (earlier_) {
      for (const Override& known : earlier_->overrides) {
        if (known.has_version && known.student_cell == given.student_cell && known.lab == given.lab &&
            known.points == given.points && known.reason == given.reason) {
          return completed(known);
        }
      }
      for (const Task& old : earlier_->tasks) {
        const Student& owner = earlier_->students.at(old.student);
        if (old.lab == given.lab && (owner == given.student || same_student(given.student, owner))) task = &old;
      }
    }
    if (task == nullptr) task = plan_.find_task(given.student, given.lab);
    given.has_version = task != nullptr;
    if (task != nullptr) given.version = task->version;
    return completed(given);
  }

  /// cudalab 0.1 recorded only the lab's files. While those are unchanged, the rest is taken from today's work.
  Override completed(Override given) const {
    const Task* task = plan_.find_task(given.student, given.lab);
    if (task != nullptr && given.version.other_files.empty() && given.version.lab_files == task->version.lab_files)
      given.version = task->version;
    return given;
  }

  Table table_;
  const lab::Course& course_;
  const Plan& plan_;
  const std::optional<Plan>& earlier_;
  std::vector<std::string> lab_ids_;
};

}  // namespace

std::string empty_overrides() { return report::csv_row({"student", "lab", "points", "reason"}); }

std::vector<Override> read_overrides(const CsvFile& file, const lab::Course& course, const Plan& plan,
                                     const std::optional<Plan>& earlier) {
  if (trimmed(file.bytes).empty()) return {};
  return OverrideReader(file, course, plan, earlier).read();
}

}  // namespace cudalab::course
