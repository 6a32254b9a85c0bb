#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framework/backends/run.hpp"
#include "framework/trace/buffer.hpp"
#include "framework/trace/finding_kind.hpp"
#include "grader/expression/expression.hpp"
#include "grader/lab/limit_changes.hpp"
#include "grader/lab/signature.hpp"
#include "grader/rules/rule.hpp"

/// The contents of a lab.yaml, after they have been checked. docs/lab-yaml.md gives the meaning of each key.
namespace cudalab::lab {

/// Where a variable's value, or an array's contents, come from.
struct Generator {
  enum class Kind : std::uint8_t {
    formula,      ///< One operand, which in an array may use `i`, `row` and `column`.
    uniform,      ///< Two operands: the lowest value and the highest.
    integers,     ///< The same, but whole numbers in any type.
    sorted,       ///< As uniform, ascending.
    normal,       ///< The mean and the standard deviation.
    permutation,  ///< Of the indices.
    list,         ///< Every element.
    text_file,
    binary_file,
    hook,  ///< The lab's `inputs` hook provides it.
  };

  Kind kind = Kind::formula;
  std::vector<expression::Expression> operands;
  std::filesystem::path file;
  std::string location;  ///< In lab.yaml, as "FILE:LINE".

  /// Whether it brings its own elements, and so decides how many there are.
  bool decides_size() const {
    return kind == Kind::list || kind == Kind::text_file || kind == Kind::binary_file || kind == Kind::hook;
  }
};

/// A value is right within absolute + relative * |expected|. Either may be absent.
struct Tolerance {
  std::optional<expression::Expression> absolute, relative;
  /// Of the default tolerance: `absolute` is `relative` times the typical size of the array's expected values. A sum
  /// that is near 0 has the rounding errors of its terms, which no relative tolerance covers.
  bool scales_with_output = false;
};

enum class Direction : std::uint8_t { in, out, inout, scratch };

struct ArraySpec {
  std::string name;
  ElementType element = ElementType::i32;
  Direction direction = Direction::in;
  MemoryKind memory = MemoryKind::pinned;
  std::vector<expression::Expression> size;     ///< The elements, or the rows and the columns.
  std::optional<expression::Expression> pitch;  ///< Bytes from one row to the next.
  std::optional<Generator> values;
  Tolerance tolerance;
  std::size_t parameter = 0;  ///< Its index among the signature's parameters.

  bool is_input() const { return direction == Direction::in || direction == Direction::inout; }
  bool is_output() const { return direction == Direction::out || direction == Direction::inout; }
};

struct CaseSpec {
  std::string name;
  std::string location;  ///< In lab.yaml, as "FILE:LINE".
  bool hidden = false;
  bool gpu_only = false;
  std::map<std::string, Generator> variables;  ///< With the lab's defaults.
  std::map<std::string, Generator> values;     ///< Of each input array.

  // Of a whole program.
  std::vector<std::string> arguments;
  std::string input;
  std::optional<std::string> output;              ///< The expected output. Without it, reference.cpp prints that.
  std::filesystem::path input_file, output_file;  ///< Where those two were read from, if from a file.
  std::vector<std::filesystem::path> data_paths;  ///< The files and folders that `data` lists.
  std::vector<backends::RunFile> data;            ///< What the program gets of them.
  std::vector<std::string> variables_in_paths;

  /// Whether every copy of the course has it, and runs it on the emulator.
  bool is_visible() const { return !hidden && !gpu_only; }
};

/// Which part of a whole program's work is compared with the expected output.
enum class Match : std::uint8_t { all, last_line, pattern, file };

/// A position in a string of a provided file. See programs/verdict_marks.hpp.
struct VerdictPlace {
  std::filesystem::path file;
  std::size_t offset = 0;

  auto operator<=>(const VerdictPlace&) const = default;
};

/// Times as multiples of the model answer's: all points up to `full`, falling evenly to none at `none`.
struct SpeedSpec {
  enum class Measure : std::uint8_t {
    all,      ///< From the call until the device is idle.
    kernels,  ///< The time during which at least one kernel runs.
  };

  double full = 1, none = 1;
  Measure of = Measure::all;
};

/// What makes a lab one about speed: on the timed case, its model answer clearly beats a slow answer.
struct SpeedupSpec {
  double at_least = 1;
  bool kernels_only = false;   ///< Otherwise the time is that of all the GPU's work, without set-up.
  std::filesystem::path over;  ///< The slow answer, in the lab's solutions. Empty for the stub.
};

/// A limit on a counter in one case, as a multiple of the same counter in another case.
struct RatioSpec {
  Counter counter = Counter::instructions;
  std::string on_case, to_case;
  double at_most = 1;
};

struct CheckSpec {
  enum class Kind : std::uint8_t { output, findings, rules, speed, ratio };

  std::string id;
  Kind kind = Kind::rules;
  std::string title, help;
  double points = 1;
  double penalty = 0;      ///< Failing it takes this many points from the other checks.
  bool essential = false;  ///< Failing it leaves the lab no points.
  bool optional = false;   ///< Failing it costs its points, but the lab can pass.
  bool partial = false;    ///< It earns a share of its points for each case on which it passes.
  std::optional<expression::Expression> when;
  std::vector<std::string> needs;  ///< The ids of checks that come before this one.
  std::vector<rules::Rule> rules;
  std::string hook;  ///< A rule in hooks.cpp.
  SpeedSpec speed;
  bool reversed_order = false;  ///< The output must also be right when the threads run in descending order.
  RatioSpec ratio;
};

/// The id of the built-in check that kernels, and not host code, compute the output.
inline constexpr std::string_view kOnDeviceCheck = "on-device";

/// What `findings:` can make of a kind of finding.
enum class FindingLevel : std::uint8_t { error, warning, ignored };

struct Hint {
  std::string text;
  std::vector<std::string> topics;  ///< The check ids and finding kinds that it helps with; none for a general step.
};

struct Launch {
  std::vector<expression::Expression> grid, block;  ///< One to three extents each.
  std::optional<expression::Expression> shared_bytes;
};

struct Lab {
  std::string id;  ///< The folder's name.
  std::string title;
  double order = 0;
  std::string course_part;                 ///< The key `part`: the heading under which the lab is listed.
  std::filesystem::path folder;            ///< Holds lab.yaml, README.md, the stub and reference.cpp.
  std::filesystem::path solutions_folder;  ///< Need not exist.
  /// Why lab.yaml could not be read. Then only the fields above and `files` mean anything.
  std::string fault;

  std::vector<std::string> files;     ///< The student's, in `folder`. The first is a .cu.
  std::vector<std::string> provided;  ///< The instructor's sources and headers, built with the student's.
  std::vector<Hint> hints;
  bool stub_compiles = true;
  std::vector<std::string> flags;            ///< For nvcc.
  std::string build;                         ///< A shell script. Empty when cudalab compiles the files itself.
  std::filesystem::path files_go_in;         ///< The folder in which that script finds the student's files.
  std::vector<VerdictPlace> verdict_places;  ///< Of all parts, so that one build serves them all.

  /// Each is graded as a lab of its own, with the same files. Of the fields below, a lab that has parts uses only
  /// `cases`, `checks` and `limits`. It lists the cases and checks of all its parts, with their qualified names.
  std::vector<Lab> parts;
  std::string part;  ///< The name, if this is one of those.

  std::optional<Signature> signature;  ///< None for a whole program.
  std::optional<Launch> launch;        ///< Of a kernel.
  std::vector<ArraySpec> arrays;       ///< In the signature's order.
  std::vector<std::string> variables;  ///< The scalar parameters first.
  bool compares_result = true;
  Tolerance tolerance;                     ///< Of the function's result, or of the numbers that a program prints.
  std::vector<std::string> ignored_lines;  ///< A printed line that contains one of these is not compared.
  std::vector<std::string> libraries;      ///< Of kLibraryPrefixes: those that may make the output.
  bool per_thread_default_stream = false;
  GpuId gpus = 1;
  std::string inputs_hook, compare_hook;
  std::vector<std::string> run;  ///< A whole program's name and first arguments, which may have variables; or empty.
  Match match = Match::all;
  std::filesystem::path matched_file;  ///< In the program's working folder.
  std::filesystem::path verdict_file;  ///< If it is not empty, the expected line counts only when this file prints it.

  std::vector<CaseSpec> cases;
  std::string timed_case;         ///< The case whose time and timeline the reports show.
  std::vector<CheckSpec> checks;  ///< `output` is the first, and `findings` is the second.
  std::map<FindingKind, FindingLevel> finding_levels;
  LimitChanges limits;
  std::optional<SpeedupSpec> speedup;

  double max_score() const;
  /// Its parts, or else the lab itself.
  std::vector<const Lab*> graded_parts() const;
  /// "scan/output" for the check or the case "output" of the part "scan".
  std::string qualified(const std::string& name) const { return part.empty() ? name : part + "/" + name; }
  /// Null when there is none of that name.
  const CaseSpec* find_case(const std::string& name) const;
  std::filesystem::path definition_file() const { return folder / "lab.yaml"; }
  std::filesystem::path reference_file() const { return folder / "reference.cpp"; }
  std::filesystem::path hooks_file() const { return folder / "hooks.cpp"; }
  /// The model answer's modelled run, stored for a course that has no solutions.
  std::filesystem::path model_run_file() const {
    return folder / (part.empty() ? "model-answer.json" : "model-answer-" + part + ".json");
  }
};

/// "the case `large`", or "a hidden case", whose name is secret.
std::string describe(const CaseSpec& spec);

/// Reads labs/ID/lab.yaml. A mistake in it is not thrown: the Lab's `fault` then gives the file, line and cause.
Lab load_lab(const std::filesystem::path& folder);

}  // namespace cudalab::lab
