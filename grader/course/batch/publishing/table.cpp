#include "grader/course/batch/publishing/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "framework/support/utf8.hpp"
#include "grader/report/text/safe_text.hpp"

namespace cudalab::course {
namespace {

std::vector<Table::Row> split_rows(std::string_view text, char separator) {
  std::vector<Table::Row> rows{{1, {""}}};
  int line = 1;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    std::string& cell = rows.back().cells.back();
    if (text[i] == '\n') ++line;
    if (quoted && text.substr(i, 2) == "\"\"") {
      cell += text[++i];
    } else if (text[i] == '"' && (quoted || trimmed(cell).empty())) {
      if (!quoted) cell.clear();
      quoted = !quoted;
    } else if (!quoted && text[i] == separator) {
      rows.back().cells.emplace_back();
    } else if (!quoted && text[i] == '\n') {
      rows.push_back({line, {""}});
    } else {
      cell += text[i];
    }
  }
  std::erase_if(rows, [](const Table::Row& row) {
    return std::all_of(row.cells.begin(), row.cells.end(),
                       [](const std::string& cell) { return trimmed(cell).empty(); });
  });
  return rows;
}

std::string text_of(const std::filesystem::path& file) {
  const std::string bytes = read_file(file);
  if (valid_utf8(bytes) != bytes) throw Error(file.string() + ": is not UTF-8 text; save it as \"CSV UTF-8\"");
  return report::printable(replaced(replaced(bytes, "\r\n", "\n"), "\r", "\n"));
}

}  // namespace

Table::Table(std::filesystem::path file, std::string_view heading, std::string_view advice) : file_(std::move(file)) {
  const std::string text = text_of(file_);
  for (const char separator : {',', ';', '\t'}) {
    rows = split_rows(text, separator);
    for (auto row = rows.begin(); row != rows.end(); ++row) {
      headings = row->cells;
      if (headings.size() < 2 || !find_column(heading)) continue;
      rows.erase(rows.begin(), row + 1);
      for (Row& below : rows) below.cells.resize(std::max(below.cells.size(), headings.size()));
      return;
    }
  }
  throw Error(fmt::format("{}: no row has the heading `{}`; the file must be CSV, saved as UTF-8{}", file_.string(),
                          heading, advice));
}

std::optional<std::size_t> Table::find_column(std::string_view heading) const {
  const auto found = std::find_if(headings.begin(), headings.end(), [&](const std::string& cell) {
    return lower_case(trimmed(cell)) == lower_case(heading);
  });
  return found == headings.end() ? std::nullopt : std::optional<std::size_t>(found - headings.begin());
}

std::size_t Table::column(std::string_view heading) const {
  if (const std::optional<std::size_t> found = find_column(heading)) return *found;
  throw Error(fmt::format("{}: there is no column `{}`", file_.string(), heading));
}

double Table::number(const Row& row, std::size_t column) const {
  const std::string text = replaced(trimmed(row.cells[column]), ",", ".");
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) {
    fail(row, fmt::format("{} is `{}`, which is not a number", headings[column], row.cells[column]));
  }
  return value;
}

void Table::fail(const Row& row, const std::string& cause) const {
  throw Error(fmt::format("{}:{}: {}", file_.string(), row.line, cause));
}

}  // namespace cudalab::course
