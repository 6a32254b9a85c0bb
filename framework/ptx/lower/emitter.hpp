#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "framework/ptx/lower/mnemonic.hpp"
#include "framework/ptx/lower/names.hpp"

namespace cudalab::ptx {

/// Turns one function's statements into instructions over virtual registers and labels. Whatever throws a Failure
/// makes the statement an instruction that fails when a thread reaches it.
class Emitter {
 public:
  Emitter(Lowering& shared, const syntax::Function& function, Routine& routine);

  /// Emits what `lower` adds under the statement's guard, and returns how many instructions that made.
  std::size_t emit_statement(const syntax::Statement& statement, const std::function<void()>& lower);

  // The statement being lowered.
  const syntax::Statement& statement() const { return *statement_; }
  std::size_t operand_count() const { return statement_->operands.size(); }
  const syntax::Operand& operand(std::size_t index) const;
  /// The items of a list, or else the operand alone.
  std::vector<syntax::Operand> items(std::size_t index) const;
  syntax::Type type(const Mnemonic& mnemonic) const { return require(mnemonic.type()); }
  [[noreturn]] void reject() const;
  template <class Value>
  Value require(const std::optional<Value>& value) const {
    if (!value) reject();
    return *value;
  }

  /// A register of the type's storage that holds the operand's value.
  Register source(const syntax::Operand& operand, OperandType type);
  Register source(std::size_t index, OperandType type) { return source(operand(index), type); }
  /// A register of the type's storage. If the operand has another, the value is moved there after the statement.
  Register destination(const syntax::Operand& operand, OperandType type);
  Register destination(std::size_t index, OperandType type) { return destination(operand(index), type); }
  Address address(const syntax::Operand& operand);
  Register value_of(const Address& address, Storage storage = Storage::wide);
  Register narrow(std::uint32_t value) { return lowering.fixed.constant(Storage::narrow, value); }
  Register wide(std::uint64_t value) { return lowering.fixed.constant(Storage::wide, value); }

  /// The reference holds until the next instruction is added.
  Instruction& add(Op op, std::vector<Register> destinations = {}, std::vector<Register> sources = {});
  Instruction& add(Service service, std::vector<Register> destinations = {}, std::vector<Register> sources = {});
  void add(Collective collective, std::vector<Register> destinations, std::vector<Register> sources);
  void add(std::string_view opcode, const Arithmetic& arithmetic, std::vector<Register> destinations,
           std::vector<Register> sources);
  /// Adds arithmetic that is not in the PTX, with its result in `result` or else a new register.
  Register compute(std::string_view opcode, std::vector<Register> sources, std::optional<Register> result = {});
  /// Truncates, or extends with zeros.
  void copy(Register to, Register from);
  void branch(std::uint32_t label, Register guard = kAlways, bool negated = false);
  std::uint32_t new_label() { return next_label_++; }
  void place_label(std::uint32_t label) { add(Op::label).target = label; }
  void fail(Failure failure);

  Lowering& lowering;
  Names names;
  const bool in_kernel;
  std::vector<Instruction> code;

 private:
  Register as_storage(Register value, Storage storage);
  Register literal_source(const syntax::Literal& literal, OperandType type);
  Register named_source(const syntax::Operand& operand, OperandType type);
  std::optional<Register> read_clock(std::string_view name);
  void emit_guarded(const std::function<void()>& lower);

  const syntax::Statement* statement_ = nullptr;
  std::uint32_t next_label_;
  std::vector<std::function<void()>> afterwards_;
};

}  // namespace cudalab::ptx
