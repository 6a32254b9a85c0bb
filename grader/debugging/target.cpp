#include "grader/debugging/target.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/error.hpp"
#include "framework/support/parallel.hpp"
#include "framework/support/text.hpp"
#include "grader/report/text/text_diagnostics.hpp"

namespace cudalab::debugging {
namespace {

void require_success(const compile::Build& build, std::string_view problem) {
  if (build.succeeded) return;
  report::Page page({});
  report::show_compilation(page, compilation_of(build));
  throw Error(fmt::format("{}:\n{}", problem, trimmed(page.text())));
}

/// Checks the builds, and reads their sources.
Target with_sources(Target target) {
  require_success(target.build, "the code does not compile");
  require_success(target.debug_build, "the code does not compile with debug information (`nvcc -G`)");
  target.sources = sources_of(target.debug_build);
  return target;
}

std::string verdict_text(const grading::CaseVerdict& verdict) {
  using State = grading::Judgement::State;
  const grading::Judgement& output = verdict.output();
  if (output.state == State::holds) return "The output of this case is right.";
  return output.state == State::fails ? "The output is wrong: " + output.breach.message : "";
}

/// The first file that defines a kernel, or else the first.
std::string main_file_of(const std::vector<std::filesystem::path>& files, const Target& target) {
  const auto has_kernel = [](const auto& source) { return source.second.find("__global__") != std::string::npos; };
  for (const std::filesystem::path& file : files) {
    const auto source = target.sources.find(target.source_named(file));
    if (has_kernel(*source)) return source->first;
  }
  const auto header = std::ranges::find_if(target.sources, has_kernel);
  return header != target.sources.end() ? header->first : target.source_named(files.front());
}

}  // namespace

std::string Target::source_named(const std::string& name) const {
  std::vector<std::string> all, matches;
  for (const auto& [file, text] : sources) {
    std::error_code absent;
    if (file == name || std::filesystem::equivalent(file, name, absent)) return file;
    all.push_back(file);
    if (file.ends_with("/" + name)) matches.push_back(file);
  }
  if (matches.size() == 1) return matches.front();
  if (!matches.empty())
    throw Error(fmt::format("`{}` can mean {}; write more of its path", name, listed(matches, "or")));
  throw Error(fmt::format("`{}` is not a file of this program, which has {}", name, listed(all)));
}

Target lab_target(const lab::Submission& submission, const grading::CaseChoice& choice,
                  const grading::Options& options) {
  const grading::Machine machine(options);
  // Each part of a lab has a build of its own, and the chosen case decides which part is debugged.
  const bool has_parts = !submission.lab->parts.empty();
  Target target;
  side_by_side(
      {[&] { target.chosen = std::make_shared<grading::ChosenCase>(choose_case(submission, choice, machine)); },
       [&] {
         if (!has_parts && submission.lab->fault.empty() && submission.state == lab::Submission::State::found) {
           target.debug_build = machine.build_for_debugger(submission);
         }
       }});
  const grading::ChosenCase& chosen = *target.chosen;
  if (has_parts) target.debug_build = machine.build_for_debugger(chosen.submission);
  const std::string& name = chosen.data.spec->name;
  target.title = fmt::format("{}, {}{}", chosen.lab->id, choice.settings.empty() ? "case " + name : "your own case",
                             chosen.verdict.numbers.empty() ? "" : " (" + chosen.verdict.numbers + ")");
  target.verdict = verdict_text(chosen.verdict);
  target.build = chosen.build;
  target.request = machine.request_for(*chosen.lab, chosen.data);
  target = with_sources(std::move(target));
  target.main_file = main_file_of(submission.files, target);
  return target;
}

Target program_target(running::ProgramRequest request, std::string input) {
  if (request.build.relocatable) {
    throw Error(
        "the debugger cannot read a program that is built with -rdc=true; put a kernel and the device functions that "
        "it calls in one file, or in its headers");
  }
  request.uses_gpu = false;
  running::ProgramRequest with_symbols = request;
  with_symbols.build.flags.emplace_back("-G");
  Target target{.defines = request.build.defines};
  side_by_side({[&] {
                  const running::Program program(request);
                  target.build = program.emulator_build();
                  target.request = program.run_request();
                },
                [&] { target.debug_build = running::Program(with_symbols).emulator_build(); }});
  target.request.input = std::move(input);
  target = with_sources(std::move(target));
  target.title = request.build.sources.front();
  target.main_file = main_file_of(request.build.sources, target);
  return target;
}

}  // namespace cudalab::debugging
