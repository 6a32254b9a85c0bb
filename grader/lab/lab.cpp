#include "grader/lab/lab.hpp"

#include <fmt/format.h>

#include "framework/support/error.hpp"
#include "framework/support/text.hpp"
#include "framework/trace/finding.hpp"
#include "grader/lab/reading/reading.hpp"

namespace cudalab::lab {
namespace {

constexpr int kFormat = 1;

/// This comes first, because a later format may have keys that this version would call unknown.
void check_format(const yaml::Value& document) {
  for (const yaml::Value& entry : document.entries()) {
    if (entry.key() != "format" || entry.integer(1) == kFormat) continue;
    entry.fail(
        fmt::format("this version of cudalab reads format {}; format {} needs a newer version", kFormat, entry.text()));
  }
}

void refuse_keys(const yaml::Fields& top, const std::vector<std::string>& keys, std::string_view reason) {
  for (const std::string& key : keys) {
    if (const auto value = top.find(key)) value->fail(fmt::format("`{}` {}", key, reason));
  }
}

void read_form(const yaml::Fields& top, Lab& lab) {
  if (const auto program = top.find("program"); program && program->flag()) {
    refuse_keys(top, {"signature", "launch", "arrays", "memory", "result"}, "cannot be used with `program: true`");
    if (const auto ignored = top.find("ignore_lines")) {
      for (const yaml::Value& item : ignored->items()) {
        if (trimmed(item.text()).empty()) item.fail("an empty text would make cudalab ignore every line");
        lab.ignored_lines.push_back(item.text());
      }
    }
    return;
  }
  refuse_keys(top, {"ignore_lines"}, "needs `program: true`");
  const yaml::Value value = top.at("signature");
  const std::string& text = value.text();
  try {
    lab.signature = parse_signature(text);
  } catch (const Error& problem) {
    value.fail(problem.what());
  }
  if (!lab.signature->is_kernel) refuse_keys(top, {"launch"}, "needs a signature that starts with `__global__`");
  if (!lab.signature->returns) refuse_keys(top, {"result"}, "needs a function that returns a value");
  if (const auto result = top.find("result"))
    lab.compares_result = result->word({"compared", "unchecked"}) == "compared";
}

void read_files(const yaml::Fields& top, Lab& lab) {
  if (const auto files = top.find("files")) {
    std::vector<std::string> names;
    for (const yaml::Value& item : files->items()) {
      if (item.text().find('/') != std::string::npos)
        item.fail("a student's file must be in the lab's folder itself, not in a folder below it");
      if (contains(names, item.text())) item.fail(fmt::format("{} is listed twice", item.text()));
      names.push_back(item.text());
    }
    if (names.empty() || !names.front().ends_with(".cu")) files->fail("the first of `files` must be a .cu file");
    lab.files = names;
  }
  if (const auto provided = top.find("provided")) {
    for (const yaml::Value& item : provided->items()) {
      read_lab_file(item, lab);
      if (contains(lab.files, item.text()))
        item.fail(fmt::format("{} cannot be provided, because it is one of the student's files", item.text()));
      lab.provided.push_back(item.text());
    }
  }
}

void read_hooks(const yaml::Value& value, Lab& lab) {
  const yaml::Fields hooks = value.fields({"inputs", "compare"});
  if (const auto inputs = hooks.find("inputs")) lab.inputs_hook = read_hook_name(*inputs, lab);
  if (const auto compare = hooks.find("compare")) lab.compare_hook = read_hook_name(*compare, lab);
}

Launch read_launch(const yaml::Value& value, const Lab& lab) {
  const yaml::Fields fields = value.fields({"grid", "block", "shared_bytes"});
  Launch launch{read_extents(fields.at("grid"), 3, lab), read_extents(fields.at("block"), 3, lab)};
  if (const auto shared = fields.find("shared_bytes")) launch.shared_bytes = read_expression(*shared, lab.variables);
  return launch;
}

Hint read_hint(const yaml::Value& value, const Lab& lab) {
  if (!value.is_map()) return {value.text()};
  const std::vector<yaml::Value> entries = value.entries();
  if (entries.size() == 1 && entries.front().key().find(' ') != std::string::npos) {
    value.fail("a hint that contains `: ` must be in quotes");
  }
  const yaml::Fields fields = value.fields({"for", "text"});
  Hint hint{fields.at("text").text()};
  std::vector<std::string> topics = finding_kind_names();
  for (const CheckSpec& check : lab.checks) topics.push_back(check.id);
  if (const auto listed_topics = fields.find("for")) {
    for (const yaml::Value& item : listed_topics->items()) hint.topics.push_back(item.word(topics));
  }
  return hint;
}

LimitChanges read_limits(const yaml::Value& value) {
  value.fields(limit_names());
  LimitChanges changes;
  for (const yaml::Value& entry : value.entries()) {
    const double limit = read_expression(entry, {}).evaluate({});
    if (limit < 1 || !can_hold(ElementType::i64, limit)) entry.fail("a limit must be a whole number, and at least 1");
    changes[entry.key()] = static_cast<std::uint64_t>(limit);
  }
  return changes;
}

std::map<FindingKind, FindingLevel> read_finding_levels(const yaml::Value& value) {
  if (!value.is_map() && !value.is_empty()) {
    value.fail("`findings` gives kinds of finding a level, as in `findings: {blocking-sync: error, leak: ignored}`");
  }
  value.fields(finding_kind_names());
  std::map<FindingKind, FindingLevel> levels;
  for (const yaml::Value& entry : value.entries()) {
    const std::optional<FindingKind> kind = finding_kind_named(entry.key());
    if (!kind || default_severity(*kind) == Severity::unsupported) {
      entry.fail(fmt::format("`{}` means that cudalab cannot grade the answer, so it has no level", entry.key()));
    }
    const std::string level = entry.text() == "ignore" ? "ignored" : entry.word({"error", "warning", "ignored"});
    levels[*kind] = level == "error"     ? FindingLevel::error
                    : level == "warning" ? FindingLevel::warning
                                         : FindingLevel::ignored;
  }
  return levels;
}

void read_lab(const yaml::Value& document, Lab& lab) {
  check_format(document);
  const yaml::Fields top = document.fields(
      {"format",    "title",  "order",     "signature", "program", "launch",         "files",    "provided",
       "memory",    "arrays", "variables", "tolerance", "result",  "default_stream", "cases",    "hidden_cases",
       "gpu_cases", "timed",  "checks",    "hints",     "hooks",   "limits",         "findings", "ignore_lines"});
  top.at("format");
  lab.title = top.at("title").text();
  if (const auto order = top.find("order")) lab.order = order->number();
  read_files(top, lab);
  read_form(top, lab);
  if (const auto hooks = top.find("hooks")) read_hooks(*hooks, lab);
  read_arguments(top, lab);
  if (lab.signature && lab.signature->is_kernel) lab.launch = read_launch(top.at("launch"), lab);
  if (const auto stream = top.find("default_stream")) {
    lab.per_thread_default_stream = stream->word({"legacy", "per-thread"}) == "per-thread";
  }
  read_cases(top, lab);
  read_checks(top, lab);
  if (const auto findings = top.find("findings")) lab.finding_levels = read_finding_levels(*findings);
  if (const auto hints = top.find("hints")) {
    for (const yaml::Value& item : hints->items()) lab.hints.push_back(read_hint(item, lab));
  }
  if (const auto limits = top.find("limits")) lab.limits = read_limits(*limits);
}

}  // namespace

double Lab::max_score() const {
  double total = 0;
  for (const CheckSpec& check : checks) total += check.points;
  return total;
}

const CaseSpec* Lab::find_case(const std::string& name) const {
  for (const CaseSpec& spec : cases) {
    if (spec.name == name) return &spec;
  }
  return nullptr;
}

std::string describe(const CaseSpec& spec) {
  return spec.hidden ? "a hidden case" : fmt::format("the case `{}`", spec.name);
}

Lab load_lab(const std::filesystem::path& folder) {
  Lab lab;
  lab.id = lab.title = folder.filename();
  lab.folder = folder;
  lab.solutions_folder = folder.parent_path().parent_path() / "solutions" / lab.id;
  lab.files = {lab.id + ".cu"};
  try {
    read_lab(yaml::load(lab.definition_file()), lab);
  } catch (const Error& problem) {
    lab.fault = problem.what();
  }
  return lab;
}

}  // namespace cudalab::lab
