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

constexpr std::size_t kCommonestShown = 15;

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

std::string points_markup(const Mark& mark) {
  if (!mark.points) return "<mark>not graded</mark>";
  const std::string remark = mark.override_reason.empty() ? mark.status : "by hand";
  return fmt::format("{} <small>{}</small>", report::points(*mark.points, mark.max_points), remark);
}

/// A row for each mark on which `remark` has something to say.
template <class Remark>
std::vector<Cells> remarks(const Gradebook& book, Remark remark) {
  std::vector<Cells> rows;
  for (const GradebookRow& row : book.rows) {
    for (const Mark& mark : row.marks) {
      const std::string text = remark(mark);
      if (!text.empty()) rows.push_back({student_link(row.student), markup_escaped(mark.lab), markup_escaped(text)});
    }
  }
  return rows;
}

std::vector<Cells> commonest(const std::map<std::string, std::size_t>& counts) {
  std::vector<std::pair<std::string, std::size_t>> sorted(counts.begin(), counts.end());
  std::stable_sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<Cells> rows;
  for (const auto& [name, count] : sorted) {
    if (rows.size() < kCommonestShown) rows.push_back({markup_escaped(name), std::to_string(count)});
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
    for (const Mark& mark : row.marks) cells.push_back(points_markup(mark));
    const std::optional<double> total = row.total();
    cells.push_back(total ? report::points(*total) : "<mark>open</mark>");
  }
  return table_section("Scores", headings, rows);
}

}  // namespace

std::string class_page(const Gradebook& book) {
  std::vector<Cells> open =
      remarks(book, [](const Mark& mark) { return mark.points ? "" : mark.status + ": " + mark.problem; });
  for (const std::string& loose_end : book.loose_ends) open.push_back({"", "", markup_escaped(loose_end)});
  const std::string body =
      (open.empty() ? "<p>Nothing needs a person.\n"
                    : table_section("Needs a person", {"student", "lab", "why"}, open)) +
      table_section("Resembles a shipped solution (no score is changed)", {"student", "lab", "solution"},
                    remarks(book, [](const Mark& mark) { return mark.copy_of; })) +
      scores_section(book) + table_section("Commonest findings", {"kind", "submissions"}, commonest(book.findings)) +
      table_section("Checks most often failed", {"check", "submissions"}, commonest(book.failed_checks)) +
      table_section("Overrides", {"student", "lab", "reason"},
                    remarks(book, [](const Mark& mark) { return mark.override_reason; }));
  return document("Class results", body);
}

std::string student_page(const GradebookRow& row, const std::map<std::string, std::string>& reports) {
  std::string body;
  for (const Mark& mark : row.marks) {
    body += fmt::format("<h2>{}: {}</h2>\n", markup_escaped(mark.lab), points_markup(mark));
    if (!mark.override_reason.empty())
      body += "<p>Staff set these points: " + markup_escaped(mark.override_reason) + "\n";
    if (!mark.points) body += "<p>A member of staff will grade this.\n";
    if (const auto report = reports.find(mark.lab); report != reports.end()) {
      body += fmt::format("<p><a href=\"{}.html\">Timeline and annotated source</a>\n<pre>{}</pre>\n",
                          url_segment(mark.lab), markup_escaped(report->second));
    } else {
      body += "<p>" + markup_escaped(mark.problem) + "\n";
    }
  }
  return document("Feedback for " + row.student.key, body);
}

}  // namespace cudalab::course
