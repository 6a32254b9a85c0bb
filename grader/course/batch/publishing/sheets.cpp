#include "grader/course/batch/publishing/sheets.hpp"

#include "grader/report/formats/csv.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::course {

std::string points_cell(std::optional<double> points) { return points ? report::points(*points) : ""; }

std::string grades_csv(const Gradebook& book) {
  std::vector<std::string> cells{"student"};
  cells.insert(cells.end(), book.labs.begin(), book.labs.end());
  cells.emplace_back("total");
  std::string text = report::csv_row(cells);
  for (const GradebookRow& row : book.rows) {
    cells = {row.student.key};
    for (const LabGrade& grade : row.grades) cells.push_back(points_cell(grade.points));
    cells.push_back(points_cell(row.total()));
    text += report::csv_row(cells);
  }
  return text;
}

std::string canvas_csv(const Gradebook& book, const std::string& assignment) {
  std::string text = report::csv_row({"Student", "ID", "SIS User ID", "SIS Login ID", "Section", assignment}) +
                     report::csv_row({"Points Possible", "", "", "", "", report::points(book.max_total)});
  for (const GradebookRow& row : book.rows) {
    // An empty cell would erase a grade that staff have entered by hand.
    if (!row.total()) continue;
    // Canvas tries the id, then the login, then the name; a student's folder is named by one of the last two.
    const Student& student = row.student;
    const std::string login = student.canvas_id.empty() ? student.name : "";
    text += report::csv_row({student.name, student.canvas_id, "", login, "", points_cell(row.total())});
  }
  return text;
}

}  // namespace cudalab::course
