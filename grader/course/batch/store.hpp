#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "grader/course/batch/intake/roster.hpp"
#include "grader/lab/limit_changes.hpp"

namespace cudalab::course {

/// One student's work on one lab.
struct Task {
  std::size_t student = 0;
  std::string lab;
  std::string source;   ///< A digest of the files taken; empty when there is nothing to grade.
  std::string problem;  ///< Why there is nothing to grade.
  bool ambiguous = false;
};

/// Everything that a grade depends on besides the source and the lab.
struct Conditions {
  std::uint64_t seed = 0;
  std::string backend;
  std::string profile_file;
  lab::LimitChanges limits;
  std::string cudalab, nvcc, profile;  ///< Versions.

  bool operator==(const Conditions&) const = default;
};

/// What a batch is to do: enough for any machine that sees the same folders to do a part of it.
struct Plan {
  std::string working_folder, course_folder, out_folder;
  Conditions conditions;
  bool sandbox = true;
  std::vector<std::string> labs;
  std::map<std::string, std::string> lab_versions;
  std::vector<Student> students;
  std::vector<Task> tasks;          ///< By student, then by lab.
  std::vector<std::size_t> queued;  ///< The tasks that lacked a current grade when the plan was made.
  std::vector<std::string> strays;
  std::string assignment;  ///< The heading of Canvas's column.
  std::string worksheet, grade_column;
};

/// One grade, and all that it came from.
struct Record {
  std::string student, lab;
  std::string status;
  double score = 0, max_score = 0;
  std::string problem;
  std::vector<std::string> failed_checks, findings;
  std::string copy_of;  ///< The shipped solution that the source resembles.
  std::string source, lab_version;
  Conditions conditions;
  std::string replay;
  std::string feedback;  ///< The report, as text.
};

/// Each student's points on each lab. Nothing where a person must decide.
using Scores = std::map<std::string, std::map<std::string, std::optional<double>>>;

/// The folder that a batch writes. Its JSON files are a stored format; each is replaced atomically.
class Store {
 public:
  explicit Store(std::filesystem::path folder) : folder_(std::move(folder)) {}

  const std::filesystem::path& folder() const { return folder_; }
  /// A folder for each lab, and in it one for each student: as JPlag and MOSS want them.
  std::filesystem::path sources(const std::string& lab) const { return folder_ / "sources" / lab; }
  std::filesystem::path feedback(const std::string& student) const { return folder_ / "feedback" / student; }
  std::filesystem::path overrides() const { return folder_ / "overrides.csv"; }
  std::filesystem::path filled_worksheet() const { return folder_ / "moodle.csv"; }

  std::optional<Plan> plan() const;
  void save(const Plan& plan) const;
  /// The task's record, if it was made from the plan's source, lab and conditions.
  std::optional<Record> current_record(const Plan& plan, const Task& task) const;
  void save(const Record& record) const;
  /// As last published.
  Scores scores() const;
  void save(const Scores& scores) const;

 private:
  std::filesystem::path record_file(const std::string& student, const std::string& lab) const;

  std::filesystem::path folder_;
};

}  // namespace cudalab::course
