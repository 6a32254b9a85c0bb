#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "framework/trace/buffer.hpp"
#include "grader/expression/expression.hpp"
#include "grader/lab/limit_changes.hpp"
#include "grader/lab/signature.hpp"
#include "grader/rules/rule.hpp"

/// A lab.yaml, checked. docs/writing-labs.md gives the meaning of each key.
namespace cudalab::lab {

/// Where a variable's value, or an array's contents, come from.
struct Generator {
  enum class Kind : std::uint8_t {
    formula,      ///< One operand, which in an array may use `i`, `row` and `column`.
    uniform,      ///< The least and the greatest.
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
  std::string place;  ///< "FILE:LINE".

  /// Whether it says itself how many elements there are.
  bool decides_size() const { return kind >= Kind::list; }
};

/// A value is right within absolute + relative * |expected|. Either may be absent.
struct Tolerance {
  std::optional<expression::Expression> absolute, relative;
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
  std::size_t parameter = 0;  ///< Its place in the signature.

  bool is_input() const { return direction == Direction::in || direction == Direction::inout; }
  bool is_output() const { return direction == Direction::out || direction == Direction::inout; }
};

struct CaseSpec {
  std::string name;
  std::string place;  ///< "FILE:LINE".
  bool hidden = false;
  bool gpu_only = false;
  std::map<std::string, Generator> variables;  ///< With the lab's defaults.
  std::map<std::string, Generator> values;     ///< Of each input array.

  // Of a whole program.
  std::vector<std::string> arguments;
  std::string input;
  std::optional<std::string> output;  ///< Else reference.cpp prints it.
  std::vector<std::filesystem::path> data;
};

/// Times as multiples of the model answer's: all points up to `full`, falling evenly to none at `none`.
struct SpeedSpec {
  double full = 1, none = 1;
};

struct CheckSpec {
  enum class Kind : std::uint8_t { output, findings, rules, speed };

  std::string id;
  Kind kind = Kind::rules;
  std::string title, help;
  double points = 1;
  bool essential = false;  ///< Failing it leaves the lab no points.
  bool optional = false;   ///< Failing it costs its points, but the lab can pass.
  bool partial = false;    ///< It earns its share for each case on which it holds.
  std::optional<expression::Expression> when;
  std::vector<std::string> needs;  ///< Each stands earlier among the checks.
  std::vector<rules::Rule> rules;
  std::string hook;  ///< A rule in hooks.cpp.
  SpeedSpec speed;
};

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
  std::filesystem::path folder;            ///< Holds lab.yaml, README.md, the stub and reference.cpp.
  std::filesystem::path solutions_folder;  ///< Need not exist.
  /// Why lab.yaml could not be read. Then only the fields above and `files` mean anything.
  std::string fault;

  std::vector<std::string> files;     ///< The student's, in `folder`. The first is a .cu.
  std::vector<std::string> provided;  ///< The instructor's sources and headers, built with the student's.
  std::vector<Hint> hints;

  std::optional<Signature> signature;  ///< None for a whole program.
  std::optional<Launch> launch;        ///< Of a kernel.
  std::vector<ArraySpec> arrays;       ///< In the signature's order.
  std::vector<std::string> variables;  ///< The scalar parameters first.
  bool compares_result = true;
  Tolerance tolerance;  ///< Of the function's result, or of the numbers that a program prints.
  bool per_thread_default_stream = false;
  std::string inputs_hook, compare_hook;

  std::vector<CaseSpec> cases;
  std::string timed_case;  ///< The one that reports time and draw.
  std::vector<CheckSpec> checks;
  LimitChanges limits;

  double max_score() const;
  /// Null when there is none of that name.
  const CaseSpec* find_case(const std::string& name) const;
  std::filesystem::path definition_file() const { return folder / "lab.yaml"; }
  std::filesystem::path reference_file() const { return folder / "reference.cpp"; }
  std::filesystem::path hooks_file() const { return folder / "hooks.cpp"; }
  /// The model answer's modelled run, stored for a course that has no solutions.
  std::filesystem::path model_run_file() const { return folder / "model-answer.json"; }
};

/// Reads labs/ID/lab.yaml. A mistake in it gives a Lab with a `fault`: file, line and cause.
Lab load_lab(const std::filesystem::path& folder);

}  // namespace cudalab::lab
