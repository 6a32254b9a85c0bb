#include "grader/course/batch/publishing/pages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "framework/support/files.hpp"
#include "framework/support/installation.hpp"
#include "grader/report/text/safe_text.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::course {
namespace {

using report::markup_escaped;
using Cells = std::vector<std::string>;

constexpr std::size_t kMostCommonShown = 15;

std::string document(const std::string& title, const std::string& body) {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>
{1}</style>
<h1>{0}</h1>
{2}</html>
)",
                     markup_escaped(title), read_file(shared_file("batch/page.css")), body);
}

std::string url_segment(const std::string& name) {
  std::string url;
  for (const unsigned char byte : name)
    url += std::isalnum(byte) != 0 || byte == '-' ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  return url;
}

/// The cells are markup already. A section with no rows is left out.
std::string table_section(const std::string& title, const Cells& headings, const std::vector<Cells>& rows) {
  if (rows.empty()) return {};
  std::string html = fmt::format("<h2>{}</h2>\n<table>\n<tr>", title);
  for (const std::string& heading : headings) html += "<th scope=\"col\">" + markup_escaped(heading);
  for (const Cells& row : rows) {
    html += "\n<tr>";
    for (const std::string& cell : row) html += "<td>" + cell;
  }
  return html + "\n</table>\n";
}

std::string student_link(const Student& student) {
  return fmt::format(R"(<a href="feedback/{}/index.html">{}</a>{})", url_segment(student.key),
                     markup_escaped(student.key), student.late ? " <small>late</small>" : "");
}

std::string points_markup(const LabGrade& grade) {
  if (!grade.points) return "<mark>not graded</mark>";
  const std::string remark = grade.override_reason.empty() ? grade.status : "set by staff";
  return fmt::format("{} <small>{}</small>", report::points(*grade.points, grade.max_points), remark);
}

/// A row for each grade on which `remark` has something to say.
template <class Remark>
std::vector<Cells> remarks(const Gradebook& book, Remark remark) {
  std::vector<Cells> rows;
  for (const GradebookRow& row : book.rows) {
    for (const LabGrade& grade : row.grades) {
      const std::string text = remark(grade);
      if (!text.empty()) rows.push_back({student_link(row.student), markup_escaped(grade.lab), markup_escaped(text)});
    }
  }
  return rows;
}

std::vector<Cells> most_common(const std::map<std::string, std::size_t>& counts) {
  std::vector<std::pair<std::string, std::size_t>> sorted(counts.begin(), counts.end());
  std::stable_sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<Cells> rows;
  for (const auto& [name, count] : sorted) {
    if (rows.size() < kMostCommonShown) rows.push_back({markup_escaped(name), std::to_string(count)});
  }
  return rows;
}

std::string scores_section(const Gradebook& book) {
  Cells headings{"student"};
  headings.insert(headings.end(), book.labs.begin(), book.labs.end());
  headings.push_back("total of " + report::points(book.max_total));
  std::vector<Cells> rows;
  for (const GradebookRow& row : book.rows) {
    Cells& cells = rows.emplace_back(Cells{student_link(row.student)});
    for (const LabGrade& grade : row.grades) cells.push_back(points_markup(grade));
    const std::optional<double> total = row.total();
    cells.push_back(total ? report::points(*total) : "<mark>not graded</mark>");
  }
  return table_section("Scores", headings, rows);
}

std::string override_markup(const LabGrade& grade) {
  if (grade.override_reason.empty()) return {};
  return fmt::format("<p><strong>The course staff gave you {} points for this lab. Their reason: {}</strong></p>\n",
                     report::points(grade.points.value_or(0), grade.max_points), markup_escaped(grade.override_reason));
}

constexpr const char* kReplacedPoints =
    "<p>The automatic report follows. The staff's points replace the points that it shows.</p>\n";

}  // namespace

std::string class_page(const Gradebook& book) {
  std::vector<Cells> open =
      remarks(book, [](const LabGrade& grade) { return grade.points ? "" : grade.status + ": " + grade.problem; });
  for (const std::string& notice : book.notices) open.push_back({"", "", markup_escaped(notice)});
  const std::string body =
      (open.empty() ? "<p>Nothing needs a person.\n"
                    : table_section("Needs a person", {"student", "lab", "why"}, open)) +
      table_section("Resembles a shipped solution (no score is changed)", {"student", "lab", "solution"},
                    remarks(book, [](const LabGrade& grade) { return grade.copy_of; })) +
      scores_section(book) +
      table_section("Most common findings", {"kind", "submissions"}, most_common(book.findings)) +
      table_section("Checks most often failed", {"check", "submissions"}, most_common(book.failed_checks)) +
      table_section("Overrides", {"student", "lab", "reason"},
                    remarks(book, [](const LabGrade& grade) { return grade.override_reason; }));
  return document("Class results", body);
}

std::string student_page(const GradebookRow& row, const std::map<std::string, std::string>& reports) {
  std::string body;
  for (const LabGrade& grade : row.grades) {
    body += fmt::format("<h2>{}: {}</h2>\n{}", markup_escaped(grade.lab), points_markup(grade), override_markup(grade));
    if (!grade.points) body += "<p>A member of the course staff will grade this lab.\n";
    if (const auto report = reports.find(grade.lab); report != reports.end()) {
      body += fmt::format("{}<p><a href=\"{}.html\">Timeline and annotated source</a>\n<pre>{}</pre>\n",
                          grade.override_reason.empty() ? "" : kReplacedPoints, url_segment(grade.lab),
                          markup_escaped(report->second));
    } else if (grade.status == "missing") {
      body += "<p>" + markup_escaped(grade.problem) + "\n";
    }
  }
  return document("Feedback for " + row.student.key, body);
}

std::string lab_page(std::string graded_page, const LabGrade& grade) {
  constexpr std::string_view kEndOfTitle = "</h1>";
  if (grade.override_reason.empty()) return graded_page;
  const std::size_t title = graded_page.find(kEndOfTitle);
  return graded_page.insert(title == std::string::npos ? 0 : title + kEndOfTitle.size(),
                            override_markup(grade) + kReplacedPoints);
}

}  // namespace cudalab::course
