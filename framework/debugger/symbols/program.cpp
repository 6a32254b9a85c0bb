#include "framework/debugger/symbols/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "framework/debugger/expression/value.hpp"
#include "framework/support/error.hpp"
#include "framework/support/text.hpp"

namespace cudalab::debugger {
namespace {

constexpr std::string_view kOnlyDeviceCode =
    "The debugger steps through kernels and device functions; host code needs gdb (see debugging.md in the manual)";

template <class Visit>
void for_each_statement(const std::deque<ProbedCode>& files, Visit visit) {
  for (const ProbedCode& code : files) {
    for (const Probe& probe : code.probes) {
      if (probe.kind == Probe::Kind::statement) visit(probe, code);
    }
  }
}

}  // namespace

DebugProgram::DebugProgram(protocol::debug::Setup given)
    : setup(std::move(given)), source(setup.sources, setup.defines) {
  for (const std::string& ptx : setup.ptx) files.push_back(add_probes(ptx, own_file(), source, types));
}

ptx::OwnFile DebugProgram::own_file() const {
  return [this](std::string_view name) -> std::optional<std::string> {
    const auto found = setup.own_files.find(std::filesystem::path(name).lexically_normal());
    return found == setup.own_files.end() ? std::nullopt : std::optional(found->second);
  };
}

SourceLine DebugProgram::line_with_code(const SourceLine& at) const {
  std::optional<SourceLine> nearest;
  for_each_statement(files, [&](const Probe& probe, const ProbedCode&) {
    const SourceLine& start = probe.scope->enclosing_function().declared_at;
    const bool is_inside =
        probe.at == at || (start.file == at.file && start.line <= at.line && at.line < probe.at.line);
    if (probe.at.file == at.file && is_inside && (!nearest || probe.at < *nearest)) nearest = probe.at;
  });
  if (nearest) return *nearest;
  throw Error(fmt::format("line {} of {} has no device code. {}", at.line, at.file, kOnlyDeviceCode));
}

std::vector<SourceLine> DebugProgram::first_lines_of(const std::string& function) const {
  std::set<const Scope*> seen;
  std::set<SourceLine> lines;
  std::vector<std::string> names;
  for_each_statement(files, [&](const Probe& probe, const ProbedCode&) {
    const Scope& scope = probe.scope->enclosing_function();
    if (!seen.insert(&scope).second) return;
    names.push_back(scope.function.substr(0, scope.function.find('<')));
    if (names.back() == without_scope(function) || scope.function == function) lines.insert(probe.at);
  });
  if (!lines.empty()) return {lines.begin(), lines.end()};
  const auto nearest = nearest_word(function, names);
  throw Error(
      fmt::format("there is no kernel or device function `{}`{}", function,
                  nearest ? fmt::format("; did you mean `{}`?", *nearest) : ". " + std::string(kOnlyDeviceCode)));
}

std::vector<std::string> DebugProgram::names_in_scope(const Scope& scope, const ProbedCode& code) const {
  std::vector<std::string> names;
  for (const Scope* next = &scope; next != nullptr; next = next->outer_in_function()) {
    for (const Variable& variable : next->variables) {
      names.push_back(variable.name);
      if (variable.name != "this" || variable.type->target == nullptr) continue;
      for (std::string& member : member_names(*variable.type->target)) names.push_back(std::move(member));
    }
  }
  for (const Variable& variable : code.info.globals) names.push_back(variable.name);
  names.insert(names.end(), kBuiltInNames.begin(), kBuiltInNames.end());
  return names;
}

void DebugProgram::require_names(const std::vector<std::string>& names, const std::vector<SourceLine>& lines) const {
  std::vector<std::string> known;
  for_each_statement(files, [&](const Probe& probe, const ProbedCode& code) {
    if (std::ranges::find(lines, probe.at) == lines.end()) return;
    for (std::string& name : names_in_scope(*probe.scope, code)) known.push_back(std::move(name));
    const Scope& function = probe.scope->enclosing_function();
    for (const std::string& name : names) {
      if (source.template_argument(name, function.function, function.declared_at)) known.push_back(name);
    }
  });
  for (const std::string& name : names) {
    if (contains(known, without_scope(name)) || source.constant(without_scope(name)) != nullptr) continue;
    refuse_name(name, known, fmt::format("at line {}", lines.front().line));
  }
}

bool DebugProgram::is_word_of_source(const std::string& name) const {
  for (const auto& [file, text] : setup.sources) {
    for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
      if ((at == 0 || !in_identifier(text[at - 1])) && !in_identifier(text[at + name.size()])) return true;
    }
  }
  return false;
}

void DebugProgram::require_words(const std::vector<std::string>& names) const {
  for (const std::string& name : names) {
    if (contains(kBuiltInNames, name) || is_word_of_source(without_scope(name))) continue;
    std::vector<std::string> known;
    for (const ProbedCode& code : files) {
      for (const Scope& scope : code.info.scopes) {
        for (const Variable& variable : scope.variables) known.push_back(variable.name);
      }
    }
    refuse_name(name, known, "in the program");
  }
}

void DebugProgram::refuse_name(const std::string& name, const std::vector<std::string>& known,
                               const std::string& where) const {
  std::string message = fmt::format("there is no variable `{}` {}", name, where);
  std::set<int> lines;
  for (const ProbedCode& code : files) {
    for (const Scope& scope : code.info.scopes) {
      for (const Variable& variable : scope.variables) {
        if (variable.name == name) lines.insert(variable.line);
      }
    }
  }
  if (!lines.empty()) {
    std::vector<std::string> numbers;
    std::ranges::transform(lines, std::back_inserter(numbers), [](int line) { return std::to_string(line); });
    message += fmt::format("; it belongs to the loop, braces or function of line {}", listed(numbers, "or"));
  } else if (is_word_of_source(name)) {
    message += "; it is in host code, or the compiler has left it out because it is never used";
  } else if (const auto nearest = nearest_word(name, known)) {
    message += fmt::format("; did you mean `{}`?", *nearest);
  }
  throw Error(message);
}

}  // namespace cudalab::debugger
