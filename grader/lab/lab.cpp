#include "grader/lab/lab.hpp"

#include <fmt/format.h>

#include "framework/support/error.hpp"
#include "framework/support/text.hpp"
#include "framework/trace/finding.hpp"
#include "grader/lab/programs/verdict_marks.hpp"
#include "grader/lab/reading/reading.hpp"

namespace cudalab::lab {
namespace {

constexpr int kFormat = 1;

/// The keys of a whole program.
const std::vector<std::string> kProgramKeys{"run",   "match",      "ignore_lines", "data",
                                            "input", "input_file", "output",       "output_file"};

/// The keys that a part may give for itself.
std::vector<std::string> part_keys() {
  std::vector<std::string> keys{"signature", "program", "launch",   "memory",       "arrays",    "variables",
                                "tolerance", "result",  "cases",    "hidden_cases", "gpu_cases", "timed",
                                "checks",    "hooks",   "findings", "speedup"};
  keys.insert(keys.end(), kProgramKeys.begin(), kProgramKeys.end());
  return keys;
}

void read_form(const yaml::Fields& top, Lab& lab) {
  const auto program = top.find("program");
  if (program ? program->flag() : top.find("run") || top.find("build")) {
    return refuse_keys(top, {"signature", "launch", "arrays", "memory", "result"},
                       program ? "cannot be used with `program: true`"
                               : "cannot be used with `run` or `build`, which are for a whole program");
  }
  refuse_keys(top, kProgramKeys, "needs `program: true`");
  refuse_keys(top, {"build"}, "needs `program: true`");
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
    const std::string level = entry.word({"error", "warning", "ignored"});
    levels[*kind] = level == "error"     ? FindingLevel::error
                    : level == "warning" ? FindingLevel::warning
                                         : FindingLevel::ignored;
  }
  return levels;
}

SpeedupSpec read_speedup(const yaml::Value& value) {
  SpeedupSpec speedup;
  if (value.is_map()) {
    const yaml::Fields fields = value.fields({"at_least", "of", "over"});
    speedup.at_least = fields.at("at_least").number();
    if (const auto of = fields.find("of")) speedup.kernels_only = of->word({"work", "kernels"}) == "kernels";
    // It need not exist, because an exported course has no solutions.
    if (const auto over = fields.find("over")) speedup.over = read_inner_path(*over, over->text());
  } else {
    speedup.at_least = value.number();
  }
  if (speedup.at_least <= 1) value.fail("a speedup must be above 1; 2 means that the model answer is twice as fast");
  return speedup;
}

void read_graded_keys(const yaml::Fields& top, Lab& lab) {
  read_form(top, lab);
  if (const auto hooks = top.find("hooks")) read_hooks(*hooks, lab);
  read_arguments(top, lab);
  if (!lab.signature) read_program(top, lab);
  if (lab.signature && lab.signature->is_kernel) lab.launch = read_launch(top.at("launch"), lab);
  read_cases(top, lab);
  if (const auto speedup = top.find("speedup")) lab.speedup = read_speedup(*speedup);
  read_checks(top, lab);
  if (const auto findings = top.find("findings")) lab.finding_levels = read_finding_levels(*findings);
}

void read_parts(const yaml::Value& value, const yaml::Fields& top, Lab& lab) {
  if (!value.is_map() || value.entries().empty()) {
    value.fail("`parts` must map names to parts, as in `scan: {signature: ..., cases: ...}`");
  }
  const Lab shared = lab;
  for (const yaml::Value& entry : value.entries()) {
    if (!is_identifier(replaced("_" + entry.key(), "-", "_")) || entry.key().empty()) {
      entry.fail("a part's name may contain only letters, digits, `-` and `_`");
    }
    Lab& part = lab.parts.emplace_back(shared);
    part.part = entry.key();
    read_graded_keys(entry.fields(part_keys()).with_defaults(top), part);
    lab.cases.insert(lab.cases.end(), part.cases.begin(), part.cases.end());
    for (const CheckSpec& check : part.checks) lab.checks.emplace_back(check).id = part.qualified(check.id);
  }
}

/// What depends on all the cases of all the parts.
void finish_parts(Lab& lab) {
  std::vector<Lab*> parts;
  parts.reserve(lab.parts.size());
  for (Lab& part : lab.parts) parts.push_back(&part);
  if (parts.empty()) parts.push_back(&lab);
  gather_data(parts);
  std::vector<VerdictPlace> all;
  for (Lab* part : parts) {
    const std::vector<VerdictPlace> places = find_verdict_places(*part);
    if (!places.empty()) part->verdict_file = places.front().file;
    all.insert(all.end(), places.begin(), places.end());
  }
  for (Lab* part : parts) part->verdict_places = all;
}

void read_lab(const yaml::Value& document, Lab& lab) {
  yaml::require_format(document, kFormat);
  std::vector<std::string> keys = part_keys();
  keys.insert(keys.end(), {"format", "title", "order", "files", "provided", "flags", "build", "files_go_in",
                           "stub_compiles", "default_stream", "parts", "hints", "limits", "libraries", "gpus", "part"});
  const yaml::Fields top = document.fields(keys);
  top.at("format");
  lab.title = top.at("title").text();
  if (const auto order = top.find("order")) lab.order = order->number();
  if (const auto part = top.find("part")) {
    if (part->is_map()) part->fail("`part` names a part of the course, as in `part: Streams`; did you mean `parts`?");
    lab.course_part = trimmed(part->text());
  }
  read_build(top, lab);
  if (const auto stream = top.find("default_stream")) {
    lab.per_thread_default_stream = stream->word({"legacy", "per-thread"}) == "per-thread";
  }
  if (const auto libraries = top.find("libraries")) {
    const std::vector<std::string> known(kLibraryPrefixes.begin(), kLibraryPrefixes.end());
    for (const yaml::Value& item : libraries->items()) lab.libraries.push_back(item.word(known));
  }
  if (const auto gpus = top.find("gpus")) lab.gpus = static_cast<GpuId>(gpus->integer(1, kMostGpus));
  if (const auto limits = top.find("limits")) lab.limits = read_limits(*limits);
  if (const auto parts = top.find("parts")) {
    read_parts(*parts, top, lab);
  } else {
    read_graded_keys(top, lab);
  }
  finish_parts(lab);
  if (const auto hints = top.find("hints")) {
    for (const yaml::Value& item : hints->items()) lab.hints.push_back(read_hint(item, lab));
  }
}

}  // namespace

double Lab::max_score() const {
  double total = 0;
  for (const CheckSpec& check : checks) total += check.points;
  return total;
}

std::vector<const Lab*> Lab::graded_parts() const {
  if (parts.empty()) return {this};
  std::vector<const Lab*> all;
  all.reserve(parts.size());
  for (const Lab& each : parts) all.push_back(&each);
  return all;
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
