#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "framework/compile/build.hpp"
#include "framework/protocol/lineage.hpp"
#include "framework/trace/trace.hpp"

namespace cudalab {

enum class LabStatus : std::uint8_t {
  pass,
  fail,
  unsupported,  ///< It reached a CUDA feature that we lack, so a human must grade it.
  missing,      ///< Nothing was handed in.
  error,        ///< We failed, or the lab is faulty; `LabResult::problem` says how.
};

/// Where a wrong element came from.
struct Trail {
  std::vector<FindingLocation> steps;
  std::string command;  ///< The one that tells more.
};

struct Check {
  std::string id;
  std::string title;  ///< What holds when it passes: "output is right".
  bool passed = false;
  /// Not judged: a check that it needs failed, the code did not run to its end, or no case tests it. `message` says
  /// which. It has not passed.
  bool skipped = false;
  double score = 0, max_score = 0;
  std::string message;  ///< Why it failed, on the smallest failing case; may be several lines.
  std::string help;     ///< What to do next.
  std::vector<SourceLine> lines;
  bool optional = false;  ///< Failing it costs its points, but the lab can pass.
  Trail trail;
};

struct CaseResult {
  std::string name;
  bool hidden = false;  ///< Then nothing but the verdict is kept, here or in any message.
  bool passed = false;
  std::string printed;        ///< By the student's host and device code.
  bool is_explained = false;  ///< It is the case that the first failed check speaks of.
};

/// How long any copy, or any kernel, was running on one of several GPUs.
struct GpuTiming {
  double copies_ms = 0, kernels_ms = 0;
};

/// The time that the busiest part of the hardware needs for an answer's work. See timing::LeastTime.
struct HardwareLimit {
  Limiter limiter = Limiter::memory;
  double ms = 0;
};

/// The time that a lab about speed shows. It leaves out set-up, such as cudaMalloc, which would hide the lesson.
struct WorkTime {
  bool kernels_only = false;
  double student_ms = 0;  ///< Above 0.
  std::optional<double> solution_ms;
  std::optional<HardwareLimit> limit;  ///< Only of a modelled time.
  /// The best earlier pass, or `student_ms` at the first. It is set only when a pass is stored as the student's
  /// progress.
  std::optional<double> best_ms;
};

struct Timing {
  std::string case_name;
  std::string program;  ///< Only with `exec`.
  ClockKind clock = ClockKind::modelled;
  std::string device;
  double student_ms = 0;
  std::optional<double> solution_ms;
  double copies_ms = 0, kernels_ms = 0;    ///< The student's: how long any copy, or any kernel, was running.
  std::vector<GpuTiming> gpus;             ///< Empty if there is one GPU.
  std::optional<double> spread_ms;         ///< Of a measured time: the interquartile range.
  std::optional<double> cpu_reference_ms;  ///< Measured, so kept out of reports that must be reproducible.
  /// Kept for the one case of each clock that reports draw.
  std::shared_ptr<const Trace> student_trace, solution_trace;
  std::vector<std::string> notes;  ///< About a GPU's run, such as why it has no timeline.
  std::optional<WorkTime> work;
};

/// What the compiler had to say.
struct Compilation {
  bool succeeded = true;
  std::string output;
  std::vector<compile::Diagnostic> diagnostics;
  std::vector<std::string> notes;
};

/// The text of the student's files, by the names that lines give them.
using Sources = std::map<std::string, std::string>;

Compilation compilation_of(const compile::Build& build);

/// The build's own files. One that is gone, such as a file that a lab's `build` command generated, is left out.
Sources sources_of(const compile::Build& build);

/// A rectangle of one output array on one case, row by row. An array of one dimension is cut into rows of `width`.
struct OutputPicture {
  enum class State : std::uint8_t { right, wrong, unwritten };

  struct Cell {
    State state = State::right;
    std::string value, expected;         ///< The second only if it is not right.
    std::vector<FindingLocation> steps;  ///< Only some cells have them.
  };

  std::string case_name, array;
  bool has_rows = false;
  bool is_judged = true;                        ///< False if only a hook of the lab knows which values are right.
  std::size_t count = 0, wrong = 0, width = 0;  ///< Of the whole array.
  std::size_t first_row = 0, first_column = 0, rows = 0, columns = 0;
  std::vector<Cell> cells;
  std::string command;  ///< Of `why`, with {} in place of the element.
};

struct LabResult {
  std::string id;
  std::string title;
  LabStatus status = LabStatus::missing;
  double score = 0, max_score = 0;
  std::string problem;  ///< Why the status is missing, unsupported or error, or that it is the unchanged stub.
  Compilation compilation;
  std::vector<Check> checks;
  std::vector<CaseResult> cases;
  /// Of all cases, each mistake once. Their `operations` mean nothing here; see a trace's own findings.
  std::vector<Finding> findings;
  std::vector<Timing> timing;
  Sources sources;
  std::optional<OutputPicture> picture;
};

/// What `grade` found. Reports render it and decide nothing.
struct Result {
  std::uint64_t seed = 0;
  std::vector<LabResult> labs;
  std::string visibility = "visible";  ///< When Gradescope may show it to the student, in Gradescope's words.
};

/// What `why` found.
struct WhyResult {
  std::string case_name, numbers;  ///< Of a lab, like `expected`.
  std::string expected;
  protocol::Explanation explanation;  ///< It has one lineage.
  std::vector<Finding> findings;
  Sources sources;
};

/// One that the file of --accepted lists.
struct AcceptedFinding {
  Finding finding;
  std::string reason;
};

/// What `run` or `exec` found.
struct ProgramResult {
  Compilation compilation;
  int exit_code = 0;
  std::vector<Finding> findings;
  std::vector<std::shared_ptr<const Trace>> traces;  ///< The emulator's, then a GPU's.
  Sources sources;
  std::vector<std::string> notes;  ///< Such as about a GPU's run.
  /// Only with `exec`: for each trace, the path and arguments of its program. `exit_code` is then the command's.
  std::optional<std::vector<std::string>> programs;
  std::vector<AcceptedFinding> accepted;  ///< These are not among `findings`.
  bool stopped = false;                   ///< A finding ended a program early.
};

}  // namespace cudalab
