#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "grader/course/batch/intake/roster.hpp"

namespace cudalab::course {

/// One student's standing on one lab.
struct Mark {
  std::string lab;
  std::string status;            ///< A lab's, or "ambiguous" or "pending".
  std::optional<double> points;  ///< Nothing while a person must decide: never a zero in its place.
  double max_points = 0;
  std::string problem;
  std::string override_reason;
  std::string copy_of;
};

struct GradebookRow {
  Student student;
  std::vector<Mark> marks;

  /// Nothing while any lab has no points.
  std::optional<double> total() const {
    double sum = 0;
    for (const Mark& mark : marks) {
      if (!mark.points) return std::nullopt;
      sum += *mark.points;
    }
    return sum;
  }
};

struct Gradebook {
  std::vector<std::string> labs;
  double max_total = 0;
  std::vector<GradebookRow> rows;
  /// How many submissions had each kind of finding, and failed each check ("overlap: chunks").
  std::map<std::string, std::size_t> findings, failed_checks;
  std::vector<std::string> loose_ends;  ///< For a person, and about no one lab.
};

}  // namespace cudalab::course
