#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudalab::course {

struct CsvRow {
  int line = 0;  ///< Where it starts.
  std::vector<std::string> cells;
};

struct ParsedCsv {
  std::vector<CsvRow> rows;     ///< Those that come before the first mistake.
  std::optional<int> bad_line;  ///< Where the row starts whose quotation marks do not pair up.
};

/// Parses RFC 4180 text whose lines end with a line feed. A cell that starts with a quotation mark must end with one.
/// Two things that people type, and that have only one meaning, are accepted too: spaces around a quoted cell, and a
/// quotation mark in the middle of an unquoted cell.
ParsedCsv parse_csv(std::string_view text, char separator);

}  // namespace cudalab::course
