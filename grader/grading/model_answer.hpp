#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "framework/trace/trace.hpp"
#include "grader/lab/lab.hpp"

namespace cudalab::grading {

class Machine;

/// Runs the model answer on the timed case and writes its time and timeline to `file`, with no source text or data in
/// it. As Lab::model_run_file() of a course with no solutions/, the file stands in for the model answer. Throws Error.
void store_model_run(const lab::Lab& lab, const std::filesystem::path& file);

/// The model answer's modelled timeline on one case.
struct ModelRun {
  std::shared_ptr<const Trace> trace;
  std::uint64_t seed = 1;  ///< Of its inputs. For a stored run this can differ from the seed of the options.
};

/// From the cache or from a new run. In a course with no model answer it is the stored run, if that is for this case
/// and device. Nothing when there is none, or when the model answer does not compile or return.
std::optional<ModelRun> find_model_run(const lab::Lab& lab, const lab::CaseSpec& spec, const Machine& machine);

}  // namespace cudalab::grading
