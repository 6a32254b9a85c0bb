#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "grader/course/batch/intake/roster.hpp"

namespace cudalab::course {

/// One student's grade on one lab.
struct LabGrade {
  std::string lab;
  std::string status;            ///< A lab's status, or "ambiguous", "pending" or "resubmitted".
  std::optional<double> points;  ///< No value while a person must decide. A zero never stands in for that.
  double max_points = 0;
  std::string problem;  ///< For the staff. It can hold what students must not see.
  std::string override_reason;
  std::string copy_of;
};

struct GradebookRow {
  Student student;
  std::vector<LabGrade> grades;

  /// No value while any lab has no points.
  std::optional<double> total() const {
    double sum = 0;
    for (const LabGrade& grade : grades) {
      if (!grade.points) return std::nullopt;
      sum += *grade.points;
    }
    return sum;
  }
};

struct Gradebook {
  std::vector<std::string> labs;
  double max_total = 0;
  std::vector<GradebookRow> rows;
  /// How many submissions had each kind of finding, and how many failed each check ("overlap: chunks").
  std::map<std::string, std::size_t> findings, failed_checks;
  std::vector<std::string> notices;  ///< What needs a person, and is not about one grade.
};

}  // namespace cudalab::course
