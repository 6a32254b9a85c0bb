#pragma once

#include <map>
#include <set>
#include <string>

namespace cudalab::course {

/// What a person typed into moodle.csv.
struct TypedCell {
  std::string text;
  std::string replaces;  ///< What the downloaded worksheet had in that cell at the time.
};

/// What a batch remembers about Moodle's worksheet, in order to tell its own grades from those that a person typed.
/// The maps' keys name a row.
struct WorksheetHistory {
  std::string grade_column;
  std::string given;    ///< The text of the last worksheet that came from Moodle.
  std::string written;  ///< The text that was last written to moodle.csv.
  /// In each row, under "grade" or "comment".
  std::map<std::string, std::map<std::string, TypedCell>> typed;
  /// Every grade that the batch has written. Such a grade comes back when the worksheet is downloaded again.
  std::map<std::string, std::set<double>> published;
};

}  // namespace cudalab::course
