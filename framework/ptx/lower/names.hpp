#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "framework/ptx/lower/fixed_registers.hpp"
#include "framework/ptx/lower/program.hpp"
#include "framework/ptx/lower/symbols.hpp"

namespace cudalab::ptx {

/// What the functions of one program share while they are lowered.
struct Lowering {
  const Symbols& symbols;
  const Reachable& reach;
  Program& program;
  FixedRegisters fixed{program};
};

/// A register plus a constant.
struct Address {
  Register base;
  std::uint64_t displacement = 0;
};

/// What the names in one function mean, and its frame. Lookups throw a Failure for what is unsupported.
class Names {
 public:
  Names(Lowering& lowering, const syntax::Function& function, Routine& routine);

  void enter(std::uint32_t scope) { scope_ = scope; }

  /// A declared register. One of 128 bits is two wide ones, and this is the low one; the high one is numbered next.
  std::optional<Register> find_register(std::string_view name);
  Register temporary(OperandType type);
  std::uint32_t register_count() const { return next_register_; }

  /// Of a variable or a function, in its own state space.
  std::optional<Address> find_address(std::string_view name);
  /// Of the variable that starts `offset` bytes into the compiler's local depot, if one does.
  std::optional<Address> depot_object(std::uint64_t offset);
  std::optional<Parameter> kernel_parameter(std::string_view name) const;
  Parameter call_slot(std::string_view name) const;

  /// The number of the statement that follows the label.
  std::uint32_t label(std::string_view name) const;
  const std::vector<std::string_view>& branch_targets(std::string_view name) const;

 private:
  struct Binding {
    const syntax::Declaration* declaration = nullptr;
    Parameter slot;
  };

  std::vector<Parameter> bind(std::uint32_t scope, const std::vector<syntax::Declaration>& declarations,
                              std::uint32_t& end);
  void lay_out_frame();
  void split_depot();
  const Binding* find_binding(std::string_view name) const;
  template <class Table>
  const typename Table::mapped_type& find_in_scopes(Table syntax::Scope::*table, std::string_view name) const;
  Address local_address(Parameter slot);
  Address variable_address(const syntax::Declaration& variable);

  Lowering& lowering_;
  const syntax::Function& function_;
  Routine& routine_;
  std::uint32_t scope_ = 0;
  std::uint32_t next_register_ = 1;
  std::map<std::pair<std::uint32_t, std::string_view>, Binding> bindings_;
  std::map<std::string_view, Parameter> kernel_parameters_;
  std::map<std::pair<const syntax::Declaration*, std::string_view>, Register> registers_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> local_objects_;
  Parameter depot_;
  std::set<std::uint64_t> depot_starts_;
};

/// For `add %rd, %SPL, K`, which is how the compiler takes the address of a local variable, K.
std::optional<std::uint64_t> depot_offset(const syntax::Statement& statement);

OperandType operand_type(syntax::Type type);

[[noreturn]] void throw_unsupported(std::string_view what);

}  // namespace cudalab::ptx
