#include "grader/course/export/lab_bundle.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <regex>
#include <set>
#include <utility>

#include "framework/sandbox/child.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "grader/course/export/export_check.hpp"
#include "grader/course/folders.hpp"
#include "grader/course/lab_includes.hpp"
#include "grader/grading/model_answer.hpp"
#include "grader/lab/includes.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;

void collect_values(const YAML::Node& node, std::set<fs::path>& values) {
  if (node.IsScalar()) values.insert(fs::path(node.Scalar()).lexically_normal());
  for (const auto& child : node)
    collect_values(node.IsMap() ? child.second : static_cast<const YAML::Node&>(child), values);
}

void collect_links(const fs::path& readme, std::set<fs::path>& targets) {
  static const std::regex link(R"(\]\((?:<([^>#]{1,255})|([^)#\s]{1,255})))");
  const std::string text = fs::exists(readme) ? read_file(readme) : "";
  for (std::sregex_iterator found(text.begin(), text.end(), link), end; found != end; ++found) {
    targets.insert(fs::path(replaced(found->str(1) + found->str(2), "%20", " ")).lexically_normal());
  }
}

/// Says whether there were any.
bool remove_hidden_cases(YAML::Node& keys) {
  bool removed = keys.remove("hidden_cases");
  if (!std::as_const(keys)["parts"]) return removed;
  for (auto part : keys["parts"]) removed = part.second.remove("hidden_cases") || removed;
  return removed;
}

/// The values of lab.yaml do not name these, if it lists their folder or has a variable in their names.
void collect_used_files(const lab::Lab& part, HiddenCases hidden, std::set<fs::path>& files) {
  const auto add = [&](const fs::path& file) {
    if (!file.empty()) files.insert(file.lexically_relative(part.folder));
  };
  add(part.model_run_file());
  for (const std::string& name : part.provided) files.insert(fs::path(name).lexically_normal());
  for (const lab::CaseSpec& spec : part.cases) {
    if (spec.hidden && hidden == HiddenCases::left_out) continue;
    add(spec.input_file);
    add(spec.output_file);
    for (const backends::RunFile& file : spec.data) add(file.source);
  }
}

/// A lab.yaml as it is exported, and the paths in the lab's folder that go with it.
struct ExportedDefinition {
  std::string text;
  std::set<fs::path> named;     ///< Each value of lab.yaml and each link of the README. Most are no file's name.
  std::set<fs::path> withheld;  ///< The values that only the hidden cases have.
};

ExportedDefinition exported_definition(const lab::Lab& lab, HiddenCases hidden) {
  ExportedDefinition definition{.text = read_file(lab.definition_file()),
                                .named = {"README.md", lab.reference_file().filename(), lab.hooks_file().filename()}};
  YAML::Node keys = YAML::Load(definition.text);
  collect_values(keys, definition.withheld);
  // Writing it out again also drops the comments, which may describe the hidden cases.
  if (hidden == HiddenCases::left_out && remove_hidden_cases(keys)) definition.text = YAML::Dump(keys) + "\n";
  definition.named.insert(lab.files.begin(), lab.files.end());
  collect_values(keys, definition.named);
  for (const lab::Lab* part : lab.graded_parts()) collect_used_files(*part, hidden, definition.named);
  std::erase_if(definition.withheld, [&](const fs::path& value) { return definition.named.contains(value); });
  collect_links(lab.folder / "README.md", definition.named);
  return definition;
}

void add_own_files(const lab::Lab& lab, HiddenCases hidden, LabBundle& bundle) {
  const fs::path to = fs::path("labs") / lab.id;
  ExportedDefinition definition = exported_definition(lab, hidden);
  for (const fs::path& file : fs::recursive_directory_iterator(lab.folder)) {
    if (is_helper_header(lab, file)) definition.named.insert(file.lexically_relative(lab.folder));
  }
  for (const fs::path& inside : definition.named) {
    std::error_code no_file;
    const bool is_in_folder = inside.is_relative() && std::none_of(inside.begin(), inside.end(), is_system_name);
    if (is_in_folder && !definition.withheld.contains(inside) && fs::is_regular_file(lab.folder / inside, no_file))
      add_path(bundle.files, lab.folder / inside, to / inside);
  }
  bundle.files[to / "lab.yaml"] = {definition.text};
}

void add_included_files(const lab::Course& course, const lab::Lab& lab, LabBundle& bundle) {
  for (const fs::path& file : files_included_by(lab)) {
    const fs::path inside =
        fs::absolute(file).lexically_normal().lexically_relative(fs::absolute(course.folder).lexically_normal());
    if (*inside.begin() == ".." || lies_in(file, course.folder / "solutions")) {
      throw Error(
          fmt::format("{} includes {}, but an export takes nothing from solutions/ or from outside the course. "
                      "If students may read that file, move it to a folder such as labs/common/",
                      lab.id, file.string()));
    }
    add_path(bundle.files, file, inside);
  }
}

void note_headers_left_out(const lab::Lab& lab, LabBundle& bundle) {
  for (const fs::path& file : entries_of(lab.folder)) {
    const bool is_set_aside = file.filename().string().find(".mine-") != std::string::npos;
    if (!lab::has_header_extension(file) || is_set_aside ||
        bundle.files.contains(fs::path("labs") / lab.id / file.filename()))
      continue;
    bundle.notes.push_back(fmt::format(
        "left out {}, because the lab does not include it and it may hold an answer. If students need it, name it in "
        "the README or under `provided`",
        file.string()));
  }
}

}  // namespace

LabBundle bundle_lab(const lab::Course& course, const lab::Lab& lab, const LabExportOptions& options) {
  if (!lab.fault.empty()) throw Error(lab.fault);
  LabBundle bundle;
  add_own_files(lab, options.hidden, bundle);
  add_included_files(course, lab, bundle);
  note_headers_left_out(lab, bundle);
  check_export(course, lab, options, bundle);
  if (!fs::exists(lab.solutions_folder)) return bundle;
  for (const lab::Lab* part : lab.graded_parts()) {
    const ScratchFolder scratch(sandbox::scratch_root());
    grading::store_model_run(*part, scratch.path() / "run");
    add_path(bundle.files, scratch.path() / "run", fs::path("labs") / lab.id / part->model_run_file().filename());
  }
  return bundle;
}

}  // namespace cudalab::course
