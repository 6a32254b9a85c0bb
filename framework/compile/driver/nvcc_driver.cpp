#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "framework/compile/driver/cuda_unit.hpp"
#include "framework/compile/driver/steps.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"

namespace cudalab::compile {
namespace {

namespace fs = std::filesystem;

/// What `nvcc --dryrun` printed: each line that starts with "#$ " sets a variable or is a step.
struct Plan {
  Arguments settings, steps;
  std::string messages;
};

Plan plan_in(const std::string& output) {
  Plan plan;
  for (const std::string_view line : lines_of(output)) {
    if (!line.starts_with("#$ ")) {
      plan.messages.append(line).append("\n");
      continue;
    }
    const std::string_view text = line.substr(3);
    (is_identifier(text.substr(0, text.find('='))) ? plan.settings : plan.steps).emplace_back(text);
  }
  return plan;
}

/// CMake finds the toolkit by the line TOP, and the linker by the last step. Both must lead to us.
std::string verbose_text(const Plan& plan, const Tools& tools) {
  const std::string real =
      fmt::format("\"{}\"/{} ", tools.host_compiler.parent_path().string(), tools.host_compiler.filename().string());
  std::string text = fmt::format("#$ TOP={}\n", tools.folder.string());
  for (const std::string& line : plan.settings + plan.steps) {
    if (line.starts_with("TOP=")) continue;
    text += "#$ " + replaced(line, real, fmt::format("\"{}\" ", (tools.folder / "bin/g++").string())) + "\n";
  }
  return text;
}

Arguments step_words(const std::string& step) {
  Arguments words = words_of(step);
  if (const char* folder = std::getenv("CICC_PATH")) words.front() = replaced(words.front(), "$CICC_PATH", folder);
  return words;
}

std::string value_with_prefix(const Arguments& words, std::string_view prefix) {
  const auto found = std::ranges::find_if(words, [&](const std::string& word) { return word.starts_with(prefix); });
  return found == words.end() ? std::string() : found->substr(prefix.size());
}

bool runs_host_compiler(const Arguments& step, const Tools& tools) {
  return fs::path(step.front()).parent_path() == tools.host_compiler.parent_path() && step.back() != step.front() &&
         contains(step, "-o");
}

/// Otherwise the user wants something like --version, -E or -ptx, in which the runtime has no part.
bool makes_host_code(const Plan& plan, const Tools& tools) {
  return std::ranges::any_of(plan.steps, [&](const std::string& step) {
    const Arguments words = words_of(step);
    return runs_host_compiler(words, tools) && !contains(words, "-E");
  });
}

int run_plan(const Plan& plan, const NvccArguments& arguments, const Tools& tools, const fs::path& scratch) {
  constexpr std::string_view kRuleStep = "-- Filter Dependencies -- > ";
  UnitSteps unit;
  for (const std::string& step : plan.steps) {
    const Arguments words = step_words(step);
    const std::string program = fs::path(words.front()).filename();
    int status = 0;
    if (step.starts_with(kRuleStep)) {
      unit.rule_file = trimmed(step.substr(kRuleStep.size()));
    } else if (program == "cudafe++") {
      unit.split_off_host_code = words;
    } else if (program == "cicc") {
      unit.write_ptx = words;
    } else if (program == "ptxas") {
      unit.check_ptx = words;
    } else if (program == "fatbinary") {
      unit.embedded_file = value_with_prefix(words, "--embedded-fatbin=");
    } else if (program == "nvlink" || program == "rm") {
      continue;
    } else if (!runs_host_compiler(words, tools)) {
      status = show(run_step({"/bin/sh", "-c", step}));  // The archiver for -lib, or the program for -run.
    } else if (contains(words, "-E")) {
      (value_with_prefix(words, "-D__CUDA_ARCH__=").empty() ? unit.preprocess_for_host : unit.preprocess_for_device) =
          words;
    } else if (!value_with_prefix(words, "-DREGISTERLINKBINARYFILE=").empty()) {
      status = show(run_step(
          {words.front(), "-c", "-x", "assembler", "-Wa,--noexecstack", "/dev/null", "-o", word_after(words, "-o")}));
    } else if (contains(words, "-c")) {
      unit.compile_host_code = words;
      status = compile_unit(std::exchange(unit, {}), arguments, tools, scratch);
    } else {
      status = act_as_host_compiler(tools, words, scratch);
    }
    if (status != 0) return status;
  }
  return 0;
}

/// The real nvcc would add these to its command line by itself, after we have read it.
Arguments take_from_environment(const char* variable) {
  Arguments words = words_of(environment_setting(variable));
  unsetenv(variable);
  return words;
}

}  // namespace

int act_as_nvcc(const Tools& tools, const Arguments& words, const fs::path& scratch) {
  const NvccArguments arguments = read_nvcc_arguments(
      take_from_environment("NVCC_PREPEND_FLAGS") + words + take_from_environment("NVCC_APPEND_FLAGS"), tools);
  const Arguments real = Arguments{tools.nvcc} + arguments.words;
  setenv("TMPDIR", scratch.c_str(), 1);
  const StepResult planned = run_step(arguments.dry_run ? real : real + Arguments{"--dryrun"});
  const Plan plan = plan_in(planned.said);
  if (arguments.verbose || arguments.dry_run) show({0, verbose_text(plan, tools)});
  if (planned.status != 0 || plan.steps.empty() || arguments.dry_run) return show({planned.status, plan.messages});
  if (!makes_host_code(plan, tools)) return show(run_step(real));
  show({0, plan.messages});
  for (const std::string& setting : plan.settings) {
    const std::size_t equals = setting.find('=');
    setenv(setting.substr(0, equals).c_str(), setting.c_str() + equals + 1, 1);
  }
  return run_plan(plan, arguments, tools, scratch);
}

}  // namespace cudalab::compile
