#include "grader/course/batch/publishing/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/text.hpp"
#include "grader/course/batch/publishing/table.hpp"
#include "grader/report/formats/csv.hpp"

namespace cudalab::course {
namespace {

std::string one_of(const Table& table, const Table::Row& row, std::string_view heading,
                   const std::vector<std::string>& known) {
  std::string cell = trimmed(row.cells[table.column(heading)]);
  if (std::find(known.begin(), known.end(), cell) != known.end()) return cell;
  // A name that is pasted from grades.csv may have the apostrophe that keeps it from being a formula.
  const auto is_meant = [&](const std::string& name) {
    return lower_case(name) == lower_case(cell) || "'" + name == cell;
  };
  if (std::count_if(known.begin(), known.end(), is_meant) == 1)
    return *std::find_if(known.begin(), known.end(), is_meant);
  const std::optional<std::string> nearest = nearest_word(cell, known);
  table.fail(row,
             fmt::format("there is no {} `{}`{}", heading, cell, nearest ? "; did you mean `" + *nearest + "`?" : ""));
}

}  // namespace

std::string empty_overrides() { return report::csv_row({"student", "lab", "points", "reason"}); }

Overrides read_overrides(const std::filesystem::path& file, const lab::Course& course, const Plan& plan) {
  std::vector<std::string> students, labs;
  for (const Student& student : plan.students) students.push_back(student.key);
  for (const lab::Lab& lab : course.labs) labs.push_back(lab.id);

  const Table table(file, "student");
  Overrides overrides;
  for (const Table::Row& row : table.rows) {
    const auto beyond = row.cells.begin() + static_cast<std::ptrdiff_t>(table.headings.size());
    if (std::any_of(beyond, row.cells.end(), [](const std::string& cell) { return !trimmed(cell).empty(); })) {
      table.fail(row, "there are more cells than headings; put quotes around points or a reason with a comma");
    }
    const Override given{table.number(row, table.column("points")), trimmed(row.cells[table.column("reason")])};
    if (given.points < 0) table.fail(row, "points cannot be negative");
    if (given.reason.empty()) table.fail(row, "an override needs a reason");
    const std::string student = one_of(table, row, "student", students), lab = one_of(table, row, "lab", labs);
    if (const double most = course.lab(lab).max_score(); given.points > most) {
      table.fail(row, fmt::format("{} is worth {} points, not {}", lab, most, given.points));
    }
    if (!overrides.try_emplace({student, lab}, given).second) {
      table.fail(row, "an earlier row has the same student and lab");
    }
  }
  return overrides;
}

}  // namespace cudalab::course
