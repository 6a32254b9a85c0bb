#include "grader/course/batch/publishing/publishing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/files.hpp"
#include "grader/course/batch/publishing/moodle.hpp"
#include "grader/course/batch/publishing/overrides.hpp"
#include "grader/course/batch/publishing/pages.hpp"
#include "grader/course/batch/publishing/sheets.hpp"

namespace cudalab::course {
namespace {

Mark mark_for(const Task& task, const std::optional<Record>& record) {
  if (task.ambiguous) return {.status = "ambiguous", .problem = task.problem};
  if (task.source.empty()) return {.status = "missing", .points = 0, .problem = task.problem};
  if (!record) return {.status = "pending", .problem = "it has not been graded yet; run the batch again"};
  const bool judged = record->status == "pass" || record->status == "fail";
  return {.status = record->status,
          .points = judged ? std::optional(record->score) : std::nullopt,
          .problem = record->problem,
          .copy_of = record->copy_of};
}

/// Reads one student's records at a time, and writes that student's page.
Gradebook merge(const lab::Course& course, const Plan& plan, const Store& store) {
  const Overrides overrides = read_overrides(store.overrides(), course, plan);
  Gradebook book{plan.labs};
  for (const std::string& id : plan.labs) book.max_total += course.lab(id).max_score();
  for (const std::string& stray : plan.strays) book.loose_ends.push_back(stray + " belongs to no student");

  auto task = plan.tasks.begin();
  for (const Student& student : plan.students) {
    GradebookRow row{student};
    std::map<std::string, std::string> reports;
    for (; task != plan.tasks.end() && task->student == book.rows.size(); ++task) {
      const std::optional<Record> record = store.current_record(plan, *task);
      Mark& mark = row.marks.emplace_back(mark_for(*task, record));
      mark.lab = task->lab;
      mark.max_points = course.lab(task->lab).max_score();
      if (const auto given = overrides.find({student.key, task->lab}); given != overrides.end()) {
        mark.points = given->second.points;
        mark.override_reason = given->second.reason;
      }
      if (!record) continue;
      reports[task->lab] = record->feedback;
      for (const std::string& kind : record->findings) ++book.findings[kind];
      for (const std::string& check : record->failed_checks) ++book.failed_checks[task->lab + ": " + check];
    }
    write_file(store.feedback(student.key) / "index.html", student_page(row, reports));
    book.rows.push_back(std::move(row));
  }
  return book;
}

/// Brings `scores` up to date, and says which changed.
std::vector<std::string> move_scores(const Gradebook& book, Scores& scores) {
  const auto shown = [](std::optional<double> points) { return points ? points_cell(points) : "not graded"; };
  std::vector<std::string> moved;
  for (const GradebookRow& row : book.rows) {
    for (const Mark& mark : row.marks) {
      if (mark.status == "pending" && !mark.points) continue;
      std::optional<double>& known = scores[row.student.key].try_emplace(mark.lab, mark.points).first->second;
      if (known != mark.points)
        moved.push_back(fmt::format("{}, {}: {} -> {}", row.student.key, mark.lab, shown(known), shown(mark.points)));
      known = mark.points;
    }
  }
  std::erase_if(scores, [&](const auto& entry) {
    const auto is_student = [&](const GradebookRow& row) { return row.student.key == entry.first; };
    if (std::any_of(book.rows.begin(), book.rows.end(), is_student)) return false;
    for (const auto& [lab, points] : entry.second) {
      moved.push_back(fmt::format("{}, {}: {} -> no longer among the submissions", entry.first, lab, shown(points)));
    }
    return true;
  });
  return moved;
}

}  // namespace

Published publish(const lab::Course& course, const Plan& plan, const Store& store) {
  Gradebook book = merge(course, plan, store);
  write_file(store.folder() / "grades.csv", grades_csv(book));
  write_file(store.folder() / "canvas.csv", canvas_csv(book, plan.assignment));
  if (!plan.worksheet.empty()) {
    write_file(store.filled_worksheet(), Worksheet(plan.worksheet, plan.grade_column).filled(book, book.loose_ends));
  }
  write_file(store.folder() / "index.html", class_page(book));
  for (const lab::Lab* lab : course.select(plan.labs)) {
    for (const std::string& name : lab->files)
      write_file(store.folder() / "stubs" / lab->id / name, read_file(lab->folder / name));
  }

  Scores scores = store.scores();
  std::vector<std::string> moved = move_scores(book, scores);
  store.save(scores);
  return {std::move(book), std::move(moved)};
}

}  // namespace cudalab::course
