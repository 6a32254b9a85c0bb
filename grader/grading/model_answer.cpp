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

/// A digest of everything that the run depends on. For cudalab's own programs, and for data files, which may be large,
/// it uses the time of the last change in place of the contents.
std::string model_run_key(const lab::Lab& lab, const lab::CaseSpec& spec, const compile::Build& build,
                          const Machine& machine) {
  Digest digest;
  digest.add(build.key).add(lab.id).add(spec.name).add(std::to_string(machine.options().seed)).add(spec.input);
  digest.add(read_file(lab.definition_file())).add(read_file(machine.profile()));
  digest.add(std::to_string(machine.gpus_for(lab)));
  for (const auto& [name, value] : machine.options().limits) digest.add(name).add(std::to_string(value));
  std::vector<fs::path> dated{helper_program("cudalab-emulator"), helper_program("cudalab-host"), lab.hooks_file()};
  for (const backends::RunFile& file : spec.data) dated.push_back(file.source);
  for (const auto& input : spec.values) dated.push_back(input.second.file);
  for (const fs::path& file : dated) {
    std::error_code absent;
    digest.add(std::to_string(fs::last_write_time(file, absent).time_since_epoch().count()));
  }
  return digest.hex();
}

std::optional<Timeline> cached_timeline(const fs::path& file) {
  try {
    return parse_timeline(read_file(file), file);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<Timeline> run_model_answer(const lab::Submission& model, const lab::CaseSpec& spec,
                                         const Machine& machine) {
  const lab::Lab& lab = *model.lab;
  const std::uint64_t seed = machine.options().seed;
  const compile::Build build = machine.build(model, compile::Target::emulator);
  if (!build.succeeded) return std::nullopt;
  const fs::path cached = cache_folder() / "model-runs" / (model_run_key(lab, spec, build, machine) + ".json");
  std::optional<Timeline> timeline = cached_timeline(cached);
  if (!timeline) {
    const lab::CaseData data = lab::LabCode(lab).prepare(spec, seed, machine.limits_for(lab));
    backends::RunOutcome outcome = machine.run(lab, build, data);
    if (outcome.ending != backends::Ending::returned) return std::nullopt;
    // The seed may be secret, so it stays out of the cache's files.
    const std::string json = timeline_json({.case_name = spec.name, .trace = std::move(outcome.trace)});
    write_file(cached, json);
    timeline = parse_timeline(json, cached);
  }
  timeline->seed = seed;
  return timeline;
}

std::optional<Timeline> stored_model_run(const lab::Lab& lab, const lab::CaseSpec& spec, const Machine& machine) {
  if (!fs::exists(lab.model_run_file()) || machine.gpus_for(lab) != lab.gpus) return std::nullopt;
  Timeline stored = parse_timeline(read_file(lab.model_run_file()), lab.model_run_file());
  if (stored.case_name != spec.name || stored.trace.device != timing::load_profile(machine.profile()).name) {
    return std::nullopt;
  }
  return stored;
}

}  // namespace

void store_model_run(const lab::Lab& lab, const fs::path& file) {
  if (!lab.fault.empty()) throw Error(lab.fault);
  const Options options;
  const std::optional<ModelRun> run = find_model_run(lab, *lab.find_case(lab.timed_case), Machine(options));
  if (!run) {
    throw Error(fmt::format("{0} has no model answer that runs; `cudalab validate {0}` shows the cause", lab.id));
  }
  write_file(file, timeline_json({.case_name = lab.timed_case, .trace = *run->trace, .seed = run->seed}));
}

std::optional<ModelRun> find_model_run(const lab::Lab& lab, const lab::CaseSpec& spec, const Machine& machine) {
  const std::optional<lab::Submission> model = lab::model_answer_of(lab);
  std::optional<Timeline> timeline =
      model ? run_model_answer(*model, spec, machine) : stored_model_run(lab, spec, machine);
  if (!timeline) return std::nullopt;
  return ModelRun{.trace = std::make_shared<const Trace>(std::move(timeline->trace)), .seed = timeline->seed};
}

}  // namespace cudalab::grading
