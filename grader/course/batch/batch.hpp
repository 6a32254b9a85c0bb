#pragma once

#include <functional>
#include <optional>
#include <string>

#include "grader/course/batch/planning.hpp"
#include "grader/course/batch/publishing/publishing.hpp"
#include "grader/course/batch/slurm.hpp"

/// `cudalab batch` has three steps. Planning reads the class, and finds the work that has no current grade. Grading
/// stores a record for each such task, here or in a Slurm job array. Publishing makes every sheet and page from the
/// records. Each step stores what it has done, so a batch can be stopped at any moment and run again.
namespace cudalab::course {

/// All three must be set.
struct BatchListener {
  std::function<void(std::size_t tasks)> on_planned;
  /// Called from any thread, one call at a time.
  std::function<void(const GradeRecord& record, std::size_t done, std::size_t tasks)> on_graded;
  std::function<void(const std::string& job_array)> on_queued;
};

struct BatchOutcome {
  std::optional<Published> published;  ///< None if Slurm is still at work.
  std::filesystem::path merge_log;     ///< Of the Slurm job that publishes, if there is one.
};

/// Throws Error when it cannot grade the class, or cannot write a result.
BatchOutcome run_batch(const lab::Course& course, const BatchRequest& request, const std::filesystem::path& out,
                       const std::optional<SlurmOptions>& slurm, const BatchListener& listener);

/// One task of a Slurm job array of `parts` tasks: it grades its share of the plan in `out`.
void run_array_task(const std::filesystem::path& out, std::size_t parts, const BatchListener& listener);

/// The Slurm job that follows the array.
Published run_merge_job(const std::filesystem::path& out);

}  // namespace cudalab::course
