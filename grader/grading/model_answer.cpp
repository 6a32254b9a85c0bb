#include "grader/grading/model_answer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/digest.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/installation.hpp"
#include "framework/timing/profile.hpp"
#include "grader/grading/machine.hpp"
#include "grader/grading/timeline_file.hpp"
#include "grader/lab/code/lab_code.hpp"

namespace cudalab::grading {
namespace fs = std::filesystem;
namespace {

/// Everything that the run depends on. Our own programs, and data that may be large, count by their dates.
std::string model_run_key(const lab::Lab& lab, const lab::CaseSpec& spec, const compile::Build& build,
                          const Machine& machine) {
  Digest digest;
  digest.add(build.key).add(lab.id).add(spec.name).add(std::to_string(machine.options().seed)).add(spec.input);
  digest.add(read_file(lab.definition_file())).add(read_file(machine.profile()));
  std::vector<fs::path> dated{helper_program("cudalab-emulator"), helper_program("cudalab-host"), lab.hooks_file()};
  dated.insert(dated.end(), spec.data.begin(), spec.data.end());
  for (const auto& input : spec.values) dated.push_back(input.second.file);
  for (const fs::path& file : dated) {
    std::error_code absent;
    digest.add(std::to_string(fs::last_write_time(file, absent).time_since_epoch().count()));
  }
  return digest.hex();
}

std::optional<Trace> cached_timeline(const fs::path& file) {
  try {
    return parse_timeline(read_file(file), file).trace;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<Trace> run_model_answer(const lab::Submission& model, const lab::CaseSpec& spec, const Machine& machine) {
  const lab::Lab& lab = *model.lab;
  const compile::Build build = machine.build(model, compile::Target::emulator);
  if (!build.succeeded) return std::nullopt;
  const fs::path cached = cache_folder() / "model-runs" / (model_run_key(lab, spec, build, machine) + ".json");
  if (auto trace = cached_timeline(cached)) return trace;
  const lab::CaseData data = lab::LabCode(lab).prepare(spec, machine.options().seed);
  const backends::RunOutcome outcome = machine.run(lab, build, data, compile::Target::emulator);
  if (outcome.ending != backends::Ending::returned) return std::nullopt;
  const std::string json = timeline_json(spec.name, outcome.trace);
  write_file(cached, json);
  return parse_timeline(json, cached).trace;
}

std::optional<Trace> stored_model_run(const lab::Lab& lab, const lab::CaseSpec& spec, const Machine& machine) {
  if (!fs::exists(lab.model_run_file())) return std::nullopt;
  Timeline stored = parse_timeline(read_file(lab.model_run_file()), lab.model_run_file());
  if (stored.case_name != spec.name || stored.trace.device != timing::load_profile(machine.profile()).name) {
    return std::nullopt;
  }
  return std::move(stored.trace);
}

}  // namespace

void store_model_run(const lab::Lab& lab, const fs::path& file) {
  if (!lab.fault.empty()) throw Error(lab.fault);
  const Options options;
  const auto trace = model_timeline(lab, *lab.find_case(lab.timed_case), Machine(options));
  if (!trace) {
    throw Error(fmt::format("{0} has no model answer that runs; see `cudalab validate {0}`", lab.id));
  }
  write_file(file, timeline_json(lab.timed_case, *trace));
}

std::shared_ptr<const Trace> model_timeline(const lab::Lab& lab, const lab::CaseSpec& spec, const Machine& machine) {
  const lab::Submission model = lab::submission_in(lab, lab.solutions_folder);
  std::optional<Trace> trace = model.state == lab::Submission::State::found ? run_model_answer(model, spec, machine)
                                                                            : stored_model_run(lab, spec, machine);
  return trace ? std::make_shared<const Trace>(std::move(*trace)) : nullptr;
}

}  // namespace cudalab::grading
