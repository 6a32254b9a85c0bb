#include "grader/course/batch/publishing/moodle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "framework/support/error.hpp"
#include "framework/support/text.hpp"
#include "grader/course/batch/publishing/sheets.hpp"
#include "grader/report/formats/csv.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::course {
namespace {

/// The 17 of "Participant 17", in any language.
std::string participant_id(const std::string& identifier) {
  const std::string cell = trimmed(identifier);
  return cell.substr(cell.find_last_not_of("0123456789") + 1);
}

std::string summary_of(const GradebookRow& row) {
  std::string text;
  for (const Mark& mark : row.marks) {
    text += fmt::format("{}{}: {}/{}", text.empty() ? "" : "; ", mark.lab, points_cell(mark.points),
                        report::points(mark.max_points));
  }
  return text;
}

/// Whether an earlier run wrote the comment, rather than a teacher.
bool is_summary(const std::string& comment) {
  static const std::regex mark(R"([\w.-]{1,100}: [\d.]{1,20}/[\d.]{1,20}(; )?)");
  return !comment.empty() && std::regex_replace(comment, mark, "").empty();
}

}  // namespace

Worksheet::Worksheet(const std::filesystem::path& file, const std::string& grade_column)
    : table_(file, grade_column, ". If the site is not in English, give the heading with --grade-column"),
      grade_(table_.column(grade_column)) {}

std::optional<std::size_t> Worksheet::maximum_column() const {
  if (const std::optional<std::size_t> named = table_.find_column("Maximum Grade")) return named;
  // In other languages it is known by its place, next after the grade.
  const bool translated = !table_.find_column("Identifier");
  return translated && grade_ + 1 < table_.headings.size() ? std::optional(grade_ + 1) : std::nullopt;
}

void Worksheet::require_usable() const {
  if (table_.find_column("Scale"))
    throw Error("the worksheet grades on a scale of words; set the assignment's grade type to Point");
  const std::optional<std::size_t> maximum = maximum_column();
  for (const Table::Row& row : table_.rows) {
    if (maximum && table_.number(row, *maximum) <= 0) table_.fail(row, "the maximum grade must be above zero");
  }
}

std::vector<std::size_t> Worksheet::rows_of(const Student& student) const {
  const std::size_t identifier = table_.find_column("Identifier").value_or(0);
  const auto names_student = [&](const std::string& cell) {
    const std::string text = lower_case(trimmed(cell)), name = lower_case(student.name);
    return text == name || text.starts_with(name + "@");
  };
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < table_.rows.size(); ++i) {
    const std::vector<std::string>& cells = table_.rows[i].cells;
    if (student.moodle_id.empty() ? std::any_of(cells.begin(), cells.end(), names_student)
                                  : participant_id(cells[identifier]) == student.moodle_id) {
      found.push_back(i);
    }
  }
  return found;
}

std::string Worksheet::filled(const Gradebook& book, std::vector<std::string>& loose_ends) const {
  std::vector<Table::Row> rows = table_.rows;
  const std::optional<std::size_t> maximum = maximum_column(), comments = table_.find_column("Feedback comments");
  for (const GradebookRow& entry : book.rows) {
    const std::vector<std::size_t> places = rows_of(entry.student);
    const std::optional<double> total = entry.total();
    if (places.size() != 1)
      loose_ends.push_back(
          fmt::format("the worksheet has {} for {}", counted(places.size(), "row"), entry.student.key));
    if (places.size() != 1) continue;

    Table::Row& row = rows[places.front()];
    if (comments && is_summary(row.cells[*comments])) row.cells[*comments] = row.cells[grade_] = "";
    if (!total) continue;
    const double scale = maximum && book.max_total > 0 ? table_.number(row, *maximum) / book.max_total : 1;
    const bool decimal_comma = maximum && row.cells[*maximum].find(',') != std::string::npos;
    row.cells[grade_] = replaced(fmt::format("{:.2f}", *total * scale), ".", decimal_comma ? "," : ".");
    if (comments && trimmed(row.cells[*comments]).empty()) row.cells[*comments] = summary_of(entry);
  }
  std::string text = report::csv_row(table_.headings);
  for (const Table::Row& row : rows) text += report::csv_row(row.cells);
  return text;
}

}  // namespace cudalab::course
