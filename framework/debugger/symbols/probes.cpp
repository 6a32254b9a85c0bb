#include "framework/debugger/symbols/probes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/ptx/lower/addresses.hpp"
#include "framework/ptx/parse/parser.hpp"
#include "framework/ptx/probe.hpp"

namespace cudalab::debugger {
namespace {

namespace syntax = ptx::syntax;
using PlaceKind = VariablePlace::Kind;

/// What all functions of one file share while they get their probes.
struct ProbedFile {
  std::string_view text;
  const SourceNames& source;
  syntax::Module module = ptx::parse_module(text);
  std::map<std::uint32_t, std::string> own_files;
  std::map<SourceLine, std::uint32_t> line_numbers;
  std::multimap<CodeOffset, std::string> insertions;
  ProbedCode code;

  /// Of a view of the text.
  CodeOffset offset_of(std::string_view part) const { return part.data() - text.data(); }

  SourceLine own_line(const syntax::Statement& statement) const {
    const syntax::Location& location = module.locations[statement.location];
    const auto file = own_files.find(location.file);
    // Column 0 marks the code that sets a function up, before its parameters have their values.
    if (file == own_files.end() || location.column == 0) return {};
    return {file->second, static_cast<int>(location.line)};
  }
};

class FunctionProber {
 public:
  FunctionProber(ProbedFile& file, const syntax::Function& function, Scope& scope)
      : file_(file), function_(function), scope_(scope), number_(file.code.functions.size() - 1) {
    find_known_symbols();
    number_variables(scope);
    for (const syntax::Scope& braces : function.scopes) {
      for (const auto& [name, statement] : braces.labels) labels_.emplace(file.offset_of(name), name);
    }
  }

  void run() {
    add_updates(start_of(function_.statements.front()), Probe::Kind::enter, updates_at_entry());
    for (std::size_t i = 0; i < function_.statements.size(); ++i) probe_statement(i);
  }

 private:
  using Update = std::pair<std::uint32_t, VariablePlace>;  ///< A slot, and what it gets.

  CodeOffset start_of(const syntax::Statement& statement) const {
    return statement.guard.empty() ? file_.offset_of(statement.opcode)
                                   : file_.text.rfind('@', file_.offset_of(statement.guard));
  }
  CodeOffset past(char symbol, std::string_view from) const {
    return file_.text.find(symbol, file_.offset_of(from)) + 1;
  }

  /// A probe may name only these. Naming another shared array would make it a part of the kernel.
  void find_known_symbols() {
    for (const syntax::Declaration& parameter : function_.parameters) symbols_.insert(parameter.name);
    for (const syntax::Declaration& declared : function_.scopes.front().declarations) symbols_.insert(declared.name);
    for (const syntax::Statement& statement : function_.statements) {
      for (const syntax::Operand& operand : statement.operands) {
        (statement.opcode.starts_with("bra") ? branch_targets_ : symbols_).insert(operand.name);
      }
    }
    for (const auto& [name, targets] : function_.scopes.front().branch_targets) {
      branch_targets_.insert(targets.begin(), targets.end());
    }
  }

  std::uint32_t new_slot() { return file_.code.functions.back().slots++; }

  void number_variables(Scope& scope) {
    for (Variable& variable : scope.variables) {
      variable.slot = new_slot();
      std::erase_if(variable.places, [&](const VariablePlace& place) {
        return place.kind == PlaceKind::in_memory
                   ? !symbols_.contains(place.name)
                   : place.kind == PlaceKind::in_register && !place.name.starts_with('%');
      });
      for (const VariablePlace& place : variable.places) {
        by_start_.emplace(place.range.begin, Update{variable.slot, place});
        if (place.kind == PlaceKind::in_register) by_register_.emplace(place.name, Update{variable.slot, place});
      }
    }
    for (Scope* child : scope.children) number_variables(*child);
  }

  std::vector<Update> updates_at_entry() const {
    std::vector<Update> updates;
    for (const auto& [start, update] : by_start_) {
      const bool from_the_start = start <= start_of(function_.statements.front());
      if (from_the_start && update.second.kind != PlaceKind::in_register) updates.push_back(update);
    }
    return updates;
  }

  void add(CodeOffset at, Probe probe, const std::string& operands = {}, const std::string& guard = {}) {
    file_.insertions.emplace(at,
                             fmt::format(" {}{} {}{}; ", guard, ptx::kProbeOpcode, file_.code.probes.size(), operands));
    probe.function = number_;
    file_.code.probes.push_back(std::move(probe));
  }

  void add_updates(CodeOffset at, Probe::Kind kind, const std::vector<Update>& updates) {
    if (kind == Probe::Kind::update && updates.empty()) return;
    Probe probe{.kind = kind};
    std::string operands;
    std::uint32_t count = 0;
    for (const auto& [slot, place] : updates) {
      probe.updates.push_back({slot, place.kind, count, place.value + (place.shared ? ptx::address::kShared : 0)});
      if (place.kind == PlaceKind::constant) continue;
      operands += ", " + place.name;
      ++count;
    }
    add(at, std::move(probe), operands);
  }

  /// Handles the labels before a statement. Returns whether a branch can go to one of them.
  bool pass_labels(CodeOffset end, bool is_first) {
    bool is_target = false;
    for (; !labels_.empty() && labels_.begin()->first < end; labels_.erase(labels_.begin())) {
      const auto& [offset, name] = *labels_.begin();
      is_target |= branch_targets_.contains(name);
      std::vector<Update> updates;
      for (auto [next, last] = by_start_.equal_range(offset); next != last; ++next) updates.push_back(next->second);
      if (!is_first) add_updates(past(':', name), Probe::Kind::update, updates);
    }
    return is_target;
  }

  bool same_position(const syntax::Statement& a, const syntax::Statement& b) const {
    const syntax::Location &x = file_.module.locations[a.location], &y = file_.module.locations[b.location];
    return x.file == y.file && x.line == y.line && x.column == y.column;
  }

  void probe_statement(std::size_t index) {
    const syntax::Statement& statement = function_.statements[index];
    const CodeOffset start = start_of(statement);
    const bool is_target = pass_labels(start, index == 0);
    const syntax::Statement* previous = index == 0 ? nullptr : &function_.statements[index - 1];
    const bool can_stop = is_target || previous == nullptr || !same_position(*previous, statement) ||
                          previous->opcode.starts_with("call") || previous->opcode.starts_with("bar");
    if (const SourceLine at = file_.own_line(statement); at.known() && can_stop) add_statement_probe(start, at);
    if (statement.opcode.starts_with("ret") || statement.opcode == "exit") {
      const bool returns = !function_.is_kernel && statement.opcode != "exit";
      const std::string guard(file_.text.substr(start, file_.offset_of(statement.opcode) - start));
      add(start, {.kind = returns ? Probe::Kind::leave : Probe::Kind::exit}, {}, guard);
    }
    std::vector<Update> updates = updates_after(statement);
    if (const auto update = update_of_bool(index)) updates.push_back(*update);
    add_updates(past(';', statement.opcode), Probe::Kind::update, updates);
  }

  void add_statement_probe(CodeOffset start, const SourceLine& at) {
    Probe probe{.kind = Probe::Kind::statement,
                .at = at,
                .line_number = file_.line_numbers.try_emplace(at, file_.line_numbers.size()).first->second,
                .scope = &scope_.innermost_at(start)};
    // The arguments of an inlined call into the toolkit have the student's line, but may have the callee's scope.
    while (!probe.scope->own && probe.scope->parent != nullptr) probe.scope = probe.scope->parent;
    for (const Scope* scope = probe.scope; scope->parent != nullptr; scope = scope->parent) {
      probe.inline_depth += scope->own && !scope->function.empty() ? 1 : 0;
    }
    add(start, std::move(probe));
  }

  std::vector<Update> updates_after(const syntax::Statement& statement) const {
    std::vector<Update> updates;
    if (statement.operands.empty() || statement.operands.front().kind == syntax::Operand::Kind::address) return updates;
    const auto add_for = [&](const syntax::Operand& written) {
      for (auto [next, last] = by_register_.equal_range(written.name); next != last; ++next) {
        if (next->second.second.range.holds(file_.offset_of(statement.opcode))) updates.push_back(next->second);
      }
    };
    add_for(statement.operands.front());
    std::for_each(statement.operands.front().items.begin(), statement.operands.front().items.end(), add_for);
    return updates;
  }

  /// nvcc says nothing about a `bool` that gets the result of a comparison. Such a statement has one `selp.u16 r, 1, 0`
  /// after all else but copies, and the source text gives the name.
  std::optional<Update> update_of_bool(std::size_t index) {
    const std::vector<syntax::Statement>& code = function_.statements;
    const syntax::Statement& statement = code[index];
    if (statement.opcode != "selp.u16" || statement.operands.size() != 4) return std::nullopt;
    for (std::size_t i = index + 1; i < code.size() && same_position(code[i], statement); ++i) {
      if (!code[i].opcode.starts_with("mov.") && !code[i].opcode.starts_with("bra")) return std::nullopt;
    }
    const SourceLine at = file_.own_line(statement);
    const auto assignment = file_.source.assignment_at(at, file_.module.locations[statement.location].column);
    if (!assignment) return std::nullopt;
    const VariablePlace place{.kind = PlaceKind::in_register, .name = std::string(statement.operands.front().name)};
    Scope& innermost = scope_.innermost_at(start_of(statement));
    for (const Scope* scope = &innermost; scope != nullptr; scope = scope->outer_in_function()) {
      for (const Variable& variable : scope->variables) {
        if (variable.name != assignment->name || (assignment->declares && variable.line != at.line)) continue;
        const bool in_memory = !variable.places.empty() && variable.places.front().kind == PlaceKind::in_memory;
        if (variable.type->kind != Type::Kind::boolean || in_memory) return std::nullopt;
        return Update{variable.slot, place};
      }
    }
    if (!assignment->declares) return std::nullopt;
    innermost.variables.push_back(
        {.name = assignment->name, .type = &kBool, .line = at.line, .places = {place}, .slot = new_slot()});
    return Update{innermost.variables.back().slot, place};
  }

  ProbedFile& file_;
  const syntax::Function& function_;
  Scope& scope_;
  std::uint32_t number_;
  std::set<std::string_view> symbols_, branch_targets_;
  std::map<CodeOffset, std::string_view> labels_;  ///< Those not passed yet.
  std::multimap<CodeOffset, Update> by_start_;
  std::multimap<std::string, Update, std::less<>> by_register_;
};

ProbedFunction calls_of(const syntax::Function& function) {
  ProbedFunction calls{.symbol = std::string(function.name)};
  for (const syntax::Statement& statement : function.statements) {
    if (!statement.opcode.starts_with("call")) continue;
    for (const syntax::Operand& operand : statement.operands) {
      calls.calls_pointer |= operand.name.starts_with('%');
      calls.callees.emplace(operand.name);
    }
  }
  return calls;
}

void probe_function(ProbedFile& file, const syntax::Function& function) {
  file.code.functions.push_back(calls_of(function));
  const auto is_own = [&](const syntax::Statement& statement) { return file.own_line(statement).known(); };
  if (std::none_of(function.statements.begin(), function.statements.end(), is_own)) return;
  const auto scope = file.code.info.functions.lower_bound(file.offset_of(function.name));
  if (scope == file.code.info.functions.end() || scope->first > file.offset_of(function.statements.back().opcode))
    return;
  FunctionProber(file, function, *scope->second).run();
}

}  // namespace

std::vector<bool> ProbedCode::reachable_from(std::string_view kernel) const {
  std::map<std::string_view, std::size_t> unreached;
  for (std::size_t i = 0; i < functions.size(); ++i) unreached[functions[i].symbol] = i;
  std::vector<bool> reached(functions.size());
  for (std::vector<std::string_view> pending{kernel}; !pending.empty();) {
    const auto entry = unreached.extract(pending.back());
    pending.pop_back();
    if (entry.empty()) continue;
    const ProbedFunction& function = functions[entry.mapped()];
    if (function.calls_pointer) reached.assign(functions.size(), true);
    reached[entry.mapped()] = true;
    pending.insert(pending.end(), function.callees.begin(), function.callees.end());
  }
  return reached;
}

ProbedCode add_probes(const std::string& ptx, const ptx::OwnFile& own_file, const SourceNames& source, Types& types) {
  ProbedFile file{.text = ptx, .source = source};
  for (const auto& [number, path] : file.module.files) {
    if (auto own = own_file(path)) file.own_files[number] = std::move(*own);
  }
  std::map<std::string_view, CodeOffset> labels;
  for (const syntax::Function& function : file.module.functions) {
    for (const syntax::Scope& scope : function.scopes) {
      for (const auto& [name, statement] : scope.labels) labels[name] = file.offset_of(name);
    }
  }
  file.code.info = read_debug_info(assemble_sections(ptx, labels), file.own_files, types);
  for (const syntax::Function& function : file.module.functions) probe_function(file, function);

  CodeOffset copied = 0;
  for (const auto& [offset, text] : file.insertions) {
    file.code.ptx.append(ptx, copied, offset - copied).append(text);
    copied = offset;
  }
  file.code.ptx.append(ptx, copied);
  return std::move(file.code);
}

}  // namespace cudalab::debugger
