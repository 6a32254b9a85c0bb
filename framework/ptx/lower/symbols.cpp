#include "framework/ptx/lower/symbols.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "framework/ptx/lower/addresses.hpp"
#include "framework/support/names.hpp"

namespace cudalab::ptx {
namespace {

using syntax::Declaration;
using syntax::StateSpace;

/// From sm_80 on, cooperative groups keep their scratch in shared memory that the system reserves.
const Declaration kReservedShared{
    .space = StateSpace::shared, .name = "%reserved_smem_offset_1", .bytes = 384, .alignment = 128};

/// The toolkit keeps its intrinsics directly in include/ and include/crt/, and its libraries in folders of their own.
bool holds_intrinsics(std::string_view path) {
  const std::string_view folder = path.substr(0, path.rfind('/'));
  return (folder.ends_with("/include") || folder.ends_with("/crt")) && !path.ends_with("cooperative_groups.h");
}

Parameter slot_after(const Declaration& declaration, std::uint32_t& end) {
  constexpr std::uint64_t kCeiling = 1U << 31;
  const std::uint32_t offset = address::aligned(end, declaration.alignment);
  end = std::min(offset + declaration.bytes, kCeiling);
  return {offset, end - offset};
}

void lay_out_shared(const std::vector<const Declaration*>& variables, Reachable& reach) {
  std::uint32_t end = 0, dynamic_alignment = 16;
  Object dynamic;
  for (const Declaration* variable : variables) {
    if (variable->external || !reach.shared_object_of.emplace(variable, reach.shared_objects.size()).second) continue;
    const Parameter slot = slot_after(*variable, end);
    reach.shared_objects.push_back({variable_name(variable->name), slot.offset, slot.size});
  }
  for (const Declaration* variable : variables) {
    if (!variable->external) continue;
    if (!reach.shared_object_of.emplace(variable, reach.shared_objects.size()).second) continue;
    reach.extern_shared_symbols.push_back(variable->name);
    dynamic_alignment = std::max(dynamic_alignment, variable->alignment);
    if (dynamic.name.empty()) dynamic.name = variable_name(variable->name);
  }
  dynamic.offset = address::aligned(end, dynamic_alignment);
  reach.shared_objects.push_back(dynamic);
  reach.static_shared_bytes = end - (reach.shared_object_of.contains(&kReservedShared) ? kReservedShared.bytes : 0);
}

}  // namespace

std::string variable_name(std::string_view symbol) {
  const std::string name = demangled(symbol);
  const std::size_t scope = name.rfind("::", name.ends_with('>') ? name.find('<') : std::string::npos);
  return scope == std::string::npos ? name : name.substr(scope + 2);
}

std::vector<Parameter> lay_out(const std::vector<Declaration>& declarations, std::uint32_t& end) {
  std::vector<Parameter> slots;
  slots.reserve(declarations.size());
  for (const Declaration& declaration : declarations) {
    const bool in_frame = declaration.space == StateSpace::param || declaration.space == StateSpace::local;
    slots.push_back(in_frame ? slot_after(declaration, end) : Parameter{end, 0});
  }
  return slots;
}

Symbols::Symbols(syntax::Module module, const OwnFile& own_file, const AllocateVariable& allocate, SourceHints hints)
    : module_(std::move(module)), hints_(std::move(hints)) {
  variables_[kReservedShared.name] = &kReservedShared;
  for (const Declaration& variable : module_.variables) {
    if (!variable.external || variable.space == StateSpace::shared) variables_[variable.name] = &variable;
  }
  allocate_variables(module_.variables, allocate);
  for (const syntax::Function& function : module_.functions) {
    if (!function.is_kernel) functions_[function.name] = &function - module_.functions.data();
    for (const syntax::Scope& scope : function.scopes) allocate_variables(scope.declarations, allocate);
  }
  for (const auto& [variable, allocation] : allocations_) initialize(*variable, *allocation);
  for (const syntax::Function& function : module_.functions) uses_.push_back(uses_of(function));
  std::sort(pointed_at_.begin(), pointed_at_.end());
  find_own_locations(own_file);
}

void Symbols::allocate_variables(const std::vector<Declaration>& declarations, const AllocateVariable& allocate) {
  for (const Declaration& variable : declarations) {
    if (variable.external || (variable.space != StateSpace::global && variable.space != StateSpace::constant)) continue;
    const MemoryKind kind = variable.managed                         ? MemoryKind::managed
                            : variable.space == StateSpace::constant ? MemoryKind::constant
                                                                     : MemoryKind::variable;
    memory::Allocation* allocation =
        allocate({.kind = kind, .size = variable.bytes, .name = variable_name(variable.name)});
    if (allocation) allocations_[&variable] = allocation;
  }
}

void Symbols::initialize(const Declaration& variable, memory::Allocation& allocation) {
  allocation.mark_written({0, variable.bytes});
  std::byte* next = allocation.data;
  for (const syntax::Initializer& element : variable.initializers) {
    std::uint64_t value =
        element.literal.encode(variable.type.bits, variable.type.kind == syntax::Type::Kind::floating);
    if (const auto function = functions_.find(element.symbol); function != functions_.end()) {
      pointed_at_.push_back(function->second);
      value += address::kFunction + function->second;
    } else if (const auto target = allocations_.find(find_variable(element.symbol)); target != allocations_.end()) {
      value += target->second->buffer.address;
    }
    value >>= element.shift;
    std::memcpy(next, &value, std::min<std::size_t>(variable.type.bytes(), sizeof value));
    next += variable.type.bytes();
  }
}

Symbols::Uses Symbols::uses_of(const syntax::Function& function) {
  Uses uses;
  for (const syntax::Scope& scope : function.scopes) {
    for (const Declaration& declaration : scope.declarations) {
      if (declaration.space == StateSpace::shared) uses.shared.push_back(&declaration);
    }
  }
  for (const syntax::Statement& statement : function.statements) {
    const bool is_call = statement.opcode.starts_with("call");
    for (const syntax::Operand& operand : statement.operands) {
      if (const auto callee = functions_.find(operand.name); callee != functions_.end()) {
        (is_call ? uses.functions : pointed_at_).push_back(callee->second);
      } else if (const Declaration* variable = find_variable(operand.name)) {
        if (variable->space == StateSpace::shared) uses.shared.push_back(variable);
      } else if (is_call && operand.name.starts_with('%')) {
        uses.calls_pointer = true;
      }
    }
  }
  return uses;
}

void Symbols::find_own_locations(const OwnFile& own_file) {
  for (const auto& [number, path] : module_.files) {
    if (auto own = own_file(path)) own_files_[number] = std::move(*own);
  }
  own_locations_.resize(module_.locations.size());
  for (std::uint32_t i = 1; i < module_.locations.size(); ++i) {
    const syntax::Location& location = module_.locations[i];
    own_locations_[i] = location.line != 0 && !in_toolkit(i) ? i : own_locations_[location.inlined_at];
  }
}

const Declaration* Symbols::find_variable(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? nullptr : found->second;
}

memory::Allocation* Symbols::allocation_of(const Declaration& variable) const {
  const auto found = allocations_.find(&variable);
  return found == allocations_.end() ? nullptr : found->second;
}

std::optional<std::uint64_t> Symbols::function_address(std::string_view name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? std::nullopt : std::optional(address::kFunction + found->second);
}

SourceLine Symbols::own_line(std::uint32_t location) const {
  if (own_locations_[location] == 0) return {};
  const syntax::Location& own = module_.locations[own_locations_[location]];
  return {own_files_.at(own.file), static_cast<int>(own.line)};
}

std::vector<SourceLine> Symbols::own_lines(std::uint32_t location) const {
  std::vector<SourceLine> lines;
  for (std::uint32_t own = own_locations_[location]; own != 0;
       own = own_locations_[module_.locations[own].inlined_at]) {
    lines.push_back(own_line(own));
  }
  return lines;
}

bool Symbols::same_position(std::uint32_t a, std::uint32_t b) const {
  for (; a != 0 && b != 0; a = module_.locations[a].inlined_at, b = module_.locations[b].inlined_at) {
    const syntax::Location &x = module_.locations[a], &y = module_.locations[b];
    if (x.file != y.file || x.line != y.line || x.column != y.column || x.line == 0) return false;
  }
  return a == b;
}

std::string_view Symbols::file_of(std::uint32_t location) const {
  const auto file = module_.files.find(module_.locations[location].file);
  return file == module_.files.end() ? std::string_view() : file->second;
}

bool Symbols::in_toolkit(std::uint32_t location) const {
  return location != 0 && !own_files_.contains(module_.locations[location].file);
}

bool Symbols::in_library(std::uint32_t location) const {
  for (; in_toolkit(location); location = module_.locations[location].inlined_at) {
    if (!holds_intrinsics(file_of(location))) return true;
  }
  return false;
}

Reachable Symbols::reachable_from(const syntax::Function& kernel) const {
  Reachable reach{.functions = {&kernel}};
  std::set<std::uint32_t> seen;
  const auto add = [&](const std::vector<std::uint32_t>& functions) {
    for (const std::uint32_t index : functions) {
      if (seen.insert(index).second) reach.functions.push_back(&module_.functions[index]);
    }
  };
  std::vector<const Declaration*> shared;
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows in the loop.
  for (std::size_t next = 0; next < reach.functions.size(); ++next) {
    const syntax::Function& function = *reach.functions[next];
    const Uses& uses = uses_[&function - module_.functions.data()];
    add(uses.functions);
    if (uses.calls_pointer) add(pointed_at_);
    shared.insert(shared.end(), uses.shared.begin(), uses.shared.end());
  }
  lay_out_shared(shared, reach);
  return reach;
}

}  // namespace cudalab::ptx
