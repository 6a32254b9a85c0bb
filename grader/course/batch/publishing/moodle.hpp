#pragma once

#include <string>
#include <vector>

#include "grader/course/batch/publishing/gradebook.hpp"
#include "grader/course/batch/publishing/table.hpp"

namespace cudalab::course {

/// Moodle's offline grading worksheet. Its headings are in the site's language, so it is filled in, never made.
class Worksheet {
 public:
  /// Throws Error when no column is headed `grade_column`.
  Worksheet(const std::filesystem::path& file, const std::string& grade_column);

  /// Throws Error when the grades are not numbers out of a maximum, as on a scale of words.
  void require_usable() const;

  /// The worksheet with each total, scaled to its maximum grade. Students who have no row are added to `loose_ends`.
  std::string filled(const Gradebook& book, std::vector<std::string>& loose_ends) const;

 private:
  std::vector<std::size_t> rows_of(const Student& student) const;
  std::optional<std::size_t> maximum_column() const;

  Table table_;
  std::size_t grade_;
};

}  // namespace cudalab::course
