#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudalab::course {

/// A CSV file as a spreadsheet saves it: with commas, semicolons or tabs, any line ends, and perhaps empty rows or a
/// title above the headings.
class Table {
 public:
  struct Row {
    int line = 0;
    std::vector<std::string> cells;  ///< At least one for each heading.
  };

  /// The headings are the first row that holds `heading`, which also shows the separator. Throws Error, which ends
  /// with `advice` when no row does.
  Table(std::filesystem::path file, std::string_view heading, std::string_view advice = {});

  /// Letter case and spaces around a heading do not count.
  std::optional<std::size_t> find_column(std::string_view heading) const;
  std::size_t column(std::string_view heading) const;
  /// A cell as a number, with a decimal point or comma. Throws Error.
  double number(const Row& row, std::size_t column) const;
  [[noreturn]] void fail(const Row& row, const std::string& cause) const;

  std::vector<std::string> headings;
  std::vector<Row> rows;

 private:
  std::filesystem::path file_;
};

}  // namespace cudalab::course
