#include "grader/course/batch/batch_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int kStoredFormat = 1;
constexpr const char* kPlanFile = "batch.json";
constexpr const char* kScoresFile = "scores.json";
constexpr const char* kStateFolder = ".cudalab-batch";
constexpr const char* kMarkerFolder = ".cudalab-batch/written-1";
constexpr const char* kWorksheetFile = ".cudalab-batch/worksheet.json";
constexpr std::array kOutputNames{kPlanFile,    kScoresFile,  kStateFolder, "index.html", "grades.csv",
                                  "canvas.csv", "moodle.csv", "feedback",   "sources",    "stubs",
                                  "results",    "slurm",      "kept"};

/// Each `fields` function below lists a type's fields with their names in JSON, for both reading and writing.
struct FieldWriter {
  Json& object;
  void operator()(const char* name, const auto& value) const { object[name] = value; }
  void added(const char* name, const auto& value) const { object[name] = value; }
};

struct FieldReader {
  const Json& object;
  void operator()(const char* name, auto& value) const { object.at(name).get_to(value); }
  /// For a field that cudalab 0.1 did not write. It keeps its default value.
  void added(const char* name, auto& value) const {
    if (object.contains(name)) object.at(name).get_to(value);
  }
};

template <class Value, class Type>
concept IsA = std::same_as<std::remove_const_t<Value>, Type>;

void fields(IsA<Student> auto& student, auto field) {
  field("key", student.key);
  field("name", student.name);
  field("canvas_id", student.canvas_id);
  field("moodle_id", student.moodle_id);
  field("late", student.late);
  field.added("unknown_encoding", student.unknown_encoding);
}

void version_fields(auto& version, auto field) {
  field("source", version.lab_files);
  field.added("other_files", version.other_files);
}

void fields(IsA<Task> auto& task, auto field) {
  field("student", task.student);
  field("lab", task.lab);
  version_fields(task.version, field);
  field.added("files", task.files);
  field("problem", task.problem);
  field("ambiguous", task.ambiguous);
}

void fields(IsA<Override> auto& given, auto field) {
  field("student_cell", given.student_cell);
  field("lab", given.lab);
  field("points", given.points);
  field("reason", given.reason);
  field("student", given.student);
  field("has_version", given.has_version);
  version_fields(given.version, field);
}

void fields(IsA<GradingSettings> auto& settings, auto field) {
  field("seed", settings.seed);
  field("backend", settings.backend);
  field("profile_file", settings.profile_file);
  field("limits", settings.limits);
  field("cudalab", settings.cudalab);
  field("nvcc", settings.nvcc);
  field("profile", settings.profile);
}

void fields(IsA<Plan> auto& plan, auto field) {
  field("working_folder", plan.working_folder);
  field("course_folder", plan.course_folder);
  field("out_folder", plan.out_folder);
  field.added("submissions", plan.submissions);
  field.added("name_encoding", plan.name_encoding);
  field("conditions", plan.settings);
  field("sandbox", plan.sandbox);
  field("labs", plan.labs);
  field("lab_versions", plan.lab_versions);
  field("students", plan.students);
  field("tasks", plan.tasks);
  field("queued", plan.queued);
  field.added("overrides", plan.overrides);
  field("strays", plan.unassigned);
  field("assignment", plan.assignment);
  field("worksheet", plan.worksheet);
  field("grade_column", plan.grade_column);
}

void fields(IsA<GradeRecord> auto& record, auto field) {
  field("student", record.student);
  field("lab", record.lab);
  field("status", record.status);
  field("score", record.score);
  field("max_score", record.max_score);
  field("problem", record.problem);
  field("failed_checks", record.failed_checks);
  field("findings", record.findings);
  field("copy_of", record.copy_of);
  version_fields(record.version, field);
  field("lab_version", record.lab_version);
  field("conditions", record.settings);
  field("replay", record.replay);
  field("feedback", record.feedback);
}

void fields(IsA<TypedCell> auto& cell, auto field) {
  field("text", cell.text);
  field("replaces", cell.replaces);
}

void fields(IsA<WorksheetHistory> auto& history, auto field) {
  field("grade_column", history.grade_column);
  field("given", history.given);
  field("written", history.written);
  field("typed", history.typed);
  field("published", history.published);
}

template <class Value>
concept HasFields = requires(const Value& value, FieldWriter writer) {
  fields(value, writer);
};

}  // namespace

template <HasFields Value>
void to_json(Json& object, const Value& value) {
  fields(value, FieldWriter{object});
}

template <HasFields Value>
void from_json(const Json& object, Value& value) {
  fields(value, FieldReader{object});
}

namespace {

std::string stored_text(Json value) {
  value["format"] = kStoredFormat;
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// For a file that is read and then rewritten, so that an edit to it is not lost but taken over.
void save_state(const fs::path& file, Json value) {
  write_file(file, stored_text(std::move(value)));
  make_private(file);
}

template <class Value, class Read>
std::optional<Value> load(const fs::path& file, Read read) {
  if (!fs::exists(file)) return std::nullopt;
  try {
    const Json value = Json::parse(read_file(file));
    if (value.at("format") != kStoredFormat) {
      throw Error(fmt::format("{} has format {}, which only a newer cudalab can read", file.string(),
                              value.at("format").dump()));
    }
    return read(value);
  } catch (const Json::exception& damage) {
    throw Error(fmt::format("{} is damaged, or cudalab did not write it ({}). Move it away, or choose another folder",
                            file.string(), damage.what()));
  }
}

template <class Value>
std::optional<Value> load(const fs::path& file) {
  return load<Value>(file, [](const Json& value) { return value.get<Value>(); });
}

fs::path record_file(const std::string& student, const std::string& lab) {
  return fs::path("results") / student / (lab + ".json");
}

void make_tree_private(const fs::path& path) {
  const fs::file_status status = fs::symlink_status(path);
  if (!fs::exists(status) || fs::is_symlink(status)) return;
  make_private(path);
  if (!fs::is_directory(status)) return;
  for (const fs::path& entry : fs::directory_iterator(path)) make_tree_private(entry);
}

}  // namespace

fs::path BatchFolder::graded_page(const std::string& student, const std::string& lab) {
  return fs::path("results") / student / (lab + ".html");
}

bool BatchFolder::is_one(const fs::path& folder) {
  std::error_code absent;
  return fs::exists(folder / kStateFolder, absent) ||
         (fs::exists(folder / kPlanFile, absent) && fs::exists(folder / kOverrides, absent));
}

BatchFolder::BatchFolder(fs::path folder) : folder_(std::move(folder)), files_(folder_, kMarkerFolder) {}

void BatchFolder::require_free(const std::vector<fs::path>& inputs) const {
  if (!fs::exists(folder_)) return;
  if (!fs::is_directory(folder_)) throw Error(folder_.string() + " is not a folder. Give --out a new or empty folder");
  for (const fs::path& input : inputs) {
    const auto holds_it = [&](const char* name) { return lies_in(input, folder_ / name); };
    if (lies_in(folder_, input) && lies_in(input, folder_))
      throw Error(fmt::format("{} cannot be both the input and --out. Choose another folder", input.string()));
    if (std::any_of(kOutputNames.begin(), kOutputNames.end(), holds_it)) {
      throw Error(fmt::format("{} lies where this batch writes its results. Copy it out of {}, or choose another --out",
                              input.string(), folder_.string()));
    }
  }
  if (fs::exists(folder_ / kStateFolder) || plan()) return;
  for (const fs::path& entry : entries_of(folder_)) {
    const auto is_it = [&](const fs::path& input) { return lies_in(entry, input) && lies_in(input, entry); };
    if (entry.filename() == kOverrides || std::any_of(inputs.begin(), inputs.end(), is_it)) continue;
    // Another batch may have started here since the check above.
    if (fs::exists(folder_ / kStateFolder)) return;
    throw Error(fmt::format("{} already holds {}, which no batch wrote. Give --out a new or empty folder",
                            folder_.string(), entry.filename().string()));
  }
}

void BatchFolder::prepare(const std::vector<fs::path>& inputs) {
  require_free(inputs);
  const bool was_prepared = fs::exists(folder_ / kStateFolder);
  fs::create_directories(folder_);
  make_private(folder_);
  if (was_prepared) return;
  fs::create_directories(folder_ / kMarkerFolder);
  // cudalab 0.1 let everyone read its files.
  for (const char* name : kOutputNames) make_tree_private(folder_ / name);
}

FolderLock BatchFolder::lock(FolderLock::Mode mode) const { return {folder_, folder_ / kStateFolder / "lock", mode}; }

std::optional<Plan> BatchFolder::plan() const { return load<Plan>(folder_ / kPlanFile); }

void BatchFolder::save(const Plan& plan) { save_state(folder_ / kPlanFile, plan); }

std::optional<GradeRecord> BatchFolder::current_record(const Plan& plan, const Task& task) const {
  const std::string& student = plan.students.at(task.student).key;
  std::optional<GradeRecord> record = load<GradeRecord>(folder_ / record_file(student, task.lab));
  const bool current = record && record->version == task.version && record->settings == plan.settings &&
                       record->lab_version == plan.lab_versions.at(task.lab) &&
                       fs::exists(folder_ / graded_page(student, task.lab));
  return current ? record : std::nullopt;
}

void BatchFolder::save(const GradeRecord& record) {
  files_.write(record_file(record.student, record.lab), stored_text(record));
}

bool BatchFolder::has_record(const std::string& student, const std::string& lab) const {
  return fs::exists(folder_ / record_file(student, lab));
}

Scores BatchFolder::scores() const {
  const auto read = [](const Json& value) {
    Scores scores;
    for (const auto& student : value.at("scores").items()) {
      for (const auto& lab : student.value().items()) {
        scores[student.key()][lab.key()] =
            lab.value().is_null() ? std::nullopt : std::optional(lab.value().get<double>());
      }
    }
    return scores;
  };
  return load<Scores>(folder_ / kScoresFile, read).value_or(Scores{});
}

void BatchFolder::save(const Scores& scores) {
  Json all = Json::object();
  for (const auto& [student, labs] : scores) {
    for (const auto& [lab, score] : labs) all[student][lab] = score ? Json(*score) : Json();
  }
  save_state(folder_ / kScoresFile, {{"scores", all}});
}

std::optional<WorksheetHistory> BatchFolder::worksheet_history() const {
  return load<WorksheetHistory>(folder_ / kWorksheetFile);
}

void BatchFolder::save(const WorksheetHistory& history) { save_state(folder_ / kWorksheetFile, history); }

void BatchFolder::forget_worksheet() {
  files_.remove(kFilledWorksheet);
  fs::remove(folder_ / kWorksheetFile);
}

}  // namespace cudalab::course
