#include "framework/ptx/lower/names.hpp"

#include <algorithm>

#include "framework/ptx/lower/addresses.hpp"

namespace cudalab::ptx {

using syntax::StateSpace;

void throw_unsupported(std::string_view what) {
  throw Failure{FaultKind::unsupported, std::string(what.substr(0, 200))};
}

OperandType operand_type(syntax::Type type) {
  using enum syntax::Type::Kind;
  const Storage storage = type.kind == predicate ? Storage::predicate
                          : type.bits > 32       ? Storage::wide
                                                 : Storage::narrow;
  return {storage, type.bits, type.kind == floating, type.kind == signed_integer};
}

std::optional<std::uint64_t> depot_offset(const syntax::Statement& statement) {
  const auto& operands = statement.operands;
  const bool matches = statement.opcode == "add.u64" && operands.size() == 3 &&
                       (operands[1].name == "%SP" || operands[1].name == "%SPL") &&
                       operands[2].kind == syntax::Operand::Kind::literal;
  return matches ? std::optional(operands[2].literal.value) : std::nullopt;
}

Names::Names(Lowering& lowering, const syntax::Function& function, Routine& routine)
    : lowering_(lowering), function_(function), routine_(routine) {
  routine.frame = function.is_kernel ? lowering.fixed.constant(Storage::wide, 0) : temporary(kWideType);
  lay_out_frame();
  split_depot();
  routine.local_bytes = depot_.size;
}

std::vector<Parameter> Names::bind(std::uint32_t scope, const std::vector<syntax::Declaration>& declarations,
                                   std::uint32_t& end) {
  std::vector<Parameter> slots = lay_out(declarations, end);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const syntax::Declaration& declaration = declarations[i];
    bindings_[{scope, declaration.name}] = {&declaration, slots[i]};
    if (slots[i].size != 0) routine_.frame_alignment = std::max(routine_.frame_alignment, declaration.alignment);
    if (declaration.name.starts_with("__local_depot")) depot_ = slots[i];
  }
  routine_.frame_bytes = std::max(routine_.frame_bytes, end);
  return slots;
}

void Names::lay_out_frame() {
  std::vector<std::uint32_t> ends(function_.scopes.size());
  if (function_.is_kernel) {
    std::uint32_t end = 0;
    const std::vector<Parameter> slots = lay_out(function_.parameters, end);
    for (std::size_t i = 0; i < slots.size(); ++i) kernel_parameters_[function_.parameters[i].name] = slots[i];
  } else {
    routine_.signature.results = bind(0, function_.results, ends[0]);
    routine_.signature.parameters = bind(0, function_.parameters, ends[0]);
  }
  for (std::uint32_t scope = 0; scope < ends.size(); ++scope) {
    ends[scope] = ends[function_.scopes[scope].parent];
    bind(scope, function_.scopes[scope].declarations, ends[scope]);
  }
}

void Names::split_depot() {
  depot_starts_.insert(depot_.size);
  for (const syntax::Statement& statement : function_.statements) {
    const auto offset = depot_offset(statement);
    if (offset && *offset < depot_.size) depot_starts_.insert(*offset);
  }
}

const Names::Binding* Names::find_binding(std::string_view name) const {
  const std::string_view prefix = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (std::uint32_t scope = scope_;; scope = function_.scopes[scope].parent) {
    for (const std::string_view key : {name, prefix}) {
      const auto found = bindings_.find({scope, key});
      if (found != bindings_.end() && found->second.declaration->numbered == (key != name)) return &found->second;
    }
    if (scope == 0) return nullptr;
  }
}

template <class Table>
const typename Table::mapped_type& Names::find_in_scopes(Table syntax::Scope::*table, std::string_view name) const {
  for (std::uint32_t scope = scope_;; scope = function_.scopes[scope].parent) {
    const Table& entries = function_.scopes[scope].*table;
    if (const auto found = entries.find(name); found != entries.end()) return found->second;
    if (scope == 0) throw_unsupported(name);
  }
}

std::uint32_t Names::label(std::string_view name) const { return find_in_scopes(&syntax::Scope::labels, name); }

const std::vector<std::string_view>& Names::branch_targets(std::string_view name) const {
  return find_in_scopes(&syntax::Scope::branch_targets, name);
}

Register Names::temporary(OperandType type) { return {next_register_++, 0, type.storage, type.bits}; }

std::optional<Register> Names::find_register(std::string_view name) {
  const Binding* binding = find_binding(name);
  if (!binding || binding->declaration->space != StateSpace::reg) return std::nullopt;
  const auto [entry, added] = registers_.try_emplace({binding->declaration, name});
  if (added) {
    entry->second = temporary(operand_type(binding->declaration->type));
    if (entry->second.bits == 128) temporary(kWideType);
  }
  return entry->second;
}

Address Names::local_address(Parameter slot) {
  auto& objects = lowering_.program.local_objects;
  if (objects.size() >= address::kMostLocalObjects) throw Failure{FaultKind::limit, "too many local variables"};
  const auto [entry, added] = local_objects_.try_emplace({slot.offset, slot.size}, objects.size());
  if (added) objects.push_back({.offset = slot.offset, .size = slot.size});
  return {routine_.frame, address::local(entry->second, slot.offset)};
}

std::optional<Address> Names::depot_object(std::uint64_t offset) {
  if (offset >= depot_.size) return std::nullopt;
  const auto size = static_cast<std::uint32_t>(*depot_starts_.upper_bound(offset) - offset);
  return local_address({static_cast<std::uint32_t>(depot_.offset + offset), size});
}

Address Names::variable_address(const syntax::Declaration& variable) {
  const Register zero = lowering_.fixed.constant(Storage::wide, 0);
  const auto& shared = lowering_.reach.shared_object_of;
  if (const auto found = shared.find(&variable); found != shared.end()) {
    return {zero, address::shared(found->second, lowering_.reach.shared_objects[found->second].offset)};
  }
  if (variable.space != StateSpace::global && variable.space != StateSpace::constant) throw_unsupported(variable.name);
  const memory::Allocation* allocation = lowering_.symbols.allocation_of(variable);
  if (!allocation) throw Failure{FaultKind::limit, "a device variable does not fit in device memory"};
  return {zero, allocation->buffer.address};
}

std::optional<Address> Names::find_address(std::string_view name) {
  if (const Binding* binding = find_binding(name)) {
    const StateSpace space = binding->declaration->space;
    if (space == StateSpace::local) return local_address(binding->slot);
    // Only the compiler addresses parameters, so it is enough to check against the whole frame.
    if (space == StateSpace::param) {
      Address whole = local_address({0, static_cast<std::uint32_t>(address::aligned(routine_.frame_bytes, 16))});
      return Address{whole.base, whole.displacement + binding->slot.offset};
    }
    return variable_address(*binding->declaration);
  }
  const Register zero = lowering_.fixed.constant(Storage::wide, 0);
  if (const auto parameter = kernel_parameter(name)) return Address{zero, address::kParameter + parameter->offset};
  if (const syntax::Declaration* variable = lowering_.symbols.find_variable(name)) return variable_address(*variable);
  if (const auto function = lowering_.symbols.function_address(name)) return Address{zero, *function};
  return std::nullopt;
}

std::optional<Parameter> Names::kernel_parameter(std::string_view name) const {
  const auto found = kernel_parameters_.find(name);
  return found == kernel_parameters_.end() ? std::nullopt : std::optional(found->second);
}

Parameter Names::call_slot(std::string_view name) const {
  const Binding* binding = find_binding(name);
  if (!binding || binding->declaration->space != StateSpace::param) throw_unsupported("a call that passes registers");
  return binding->slot;
}

}  // namespace cudalab::ptx
