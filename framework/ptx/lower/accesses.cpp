#include <algorithm>
#include <bit>

#include "framework/ptx/lower/statements.hpp"

namespace cudalab::ptx {
namespace {

constexpr unsigned kWidestAccess = 32;

Scope scope_of(const Mnemonic& mnemonic) {
  return mnemonic
      .choose<Scope>(
          {{"cta", Scope::block}, {"cluster", Scope::block}, {"sys", Scope::system}, {"volatile", Scope::system}})
      .value_or(Scope::device);
}

void qualify(MemoryOperation& operation, const Mnemonic& mnemonic, Ordering usual) {
  const auto ordering = mnemonic.choose<Ordering>({{"volatile", Ordering::volatile_access},
                                                   {"relaxed", Ordering::relaxed},
                                                   {"acquire", Ordering::acquire},
                                                   {"release", Ordering::release},
                                                   {"acq_rel", Ordering::acquire_release}});
  operation.ordering = ordering.value_or(usual);
  operation.scope = scope_of(mnemonic);
  operation.parameter = mnemonic.has("param");
  operation.local = operation.parameter || mnemonic.has("local");
  operation.caching =
      mnemonic.choose<Caching>({{"nc", Caching::read_only}, {"cg", Caching::bypass}, {"cv", Caching::bypass}})
          .value_or(Caching::normal);
  if (const auto type = mnemonic.type()) {
    operation.is_signed = type->kind == syntax::Type::Kind::signed_integer;
    operation.is_float = mnemonic.is_float();
  }
}

/// A load fills the whole of a register that is wider than its type.
std::vector<Register> loaded_registers(Emitter& emitter, OperandType type) {
  if (type.bits == 128) return halves_of(emitter, emitter.operand(0));
  std::vector<Register> elements;
  for (const syntax::Operand& item : emitter.items(0)) {
    const auto declared = emitter.names.find_register(item.name);
    elements.push_back(emitter.destination(item, declared && declared->storage == Storage::wide ? kWideType : type));
  }
  return elements;
}

unsigned element_bytes_of(OperandType type) { return std::min(type.bits / 8, 8); }

/// A kernel's parameter is the same for every thread, so it is a fixed register.
bool load_kernel_parameter(Emitter& emitter, const std::vector<Register>& elements, OperandType type) {
  const syntax::Operand& from = emitter.operand(1);
  const auto parameter = emitter.names.kernel_parameter(from.name);
  const unsigned bytes = element_bytes_of(type);
  if (!parameter || from.literal.value >= parameter->size || bytes == 0) return false;
  std::uint32_t offset = parameter->offset + from.literal.value;
  for (const Register& element : elements) {
    emitter.copy(element, emitter.lowering.fixed.parameter(element.storage, offset, bytes, type.is_signed));
    offset += bytes;
  }
  return true;
}

}  // namespace

MemoryOperation& add_access(Emitter& emitter, AccessKind kind, const Address& address, bool shared,
                            const std::vector<Register>& elements, unsigned element_bytes) {
  const std::size_t width = elements.size() * element_bytes;
  if (!std::has_single_bit(width) || width > kWidestAccess || elements.size() > 8) emitter.reject();
  for (const Register& element : elements) {
    if (bytes_of(element.storage) < element_bytes * kWarpSize) emitter.reject();
  }
  Instruction& instruction = emitter.add(kind == AccessKind::load ? Op::load : Op::store, {}, {address.base});
  auto& operands = kind == AccessKind::load ? instruction.destinations : instruction.sources;
  operands.insert(operands.end(), elements.begin(), elements.end());
  instruction.memory = {.displacement = address.displacement,
                        .kind = kind,
                        .element_bytes = static_cast<std::uint8_t>(element_bytes),
                        .width = static_cast<std::uint8_t>(width),
                        .used_bytes = static_cast<std::uint32_t>((1ULL << width) - 1),
                        .shared = shared};
  return instruction.memory;
}

Instruction& add_atomic(Emitter& emitter, const Address& address, bool shared, const Atomic& atomic, Register old,
                        const std::vector<Register>& values) {
  add_access(emitter, AccessKind::atomic, address, shared, {values.front()}, atomic.type.bits / 8);
  Instruction& instruction = emitter.code.back();
  instruction.op = Op::atomic;
  instruction.destinations = {old};
  instruction.sources.push_back(values.back());
  instruction.memory.in_global = atomic.in_global;
  instruction.memory.in_shared = atomic.in_shared;
  return instruction;
}

void lower_load(Emitter& emitter, const Mnemonic& mnemonic) {
  const OperandType type = operand_type(emitter.type(mnemonic));
  const std::vector<Register> elements = loaded_registers(emitter, type);
  if (load_kernel_parameter(emitter, elements, type)) return;
  const Address from = emitter.address(emitter.operand(1));
  qualify(add_access(emitter, AccessKind::load, from, mnemonic.has("shared"), elements, element_bytes_of(type)),
          mnemonic, Ordering::weak);
}

void lower_store(Emitter& emitter, const Mnemonic& mnemonic) {
  if (mnemonic.has("async") || mnemonic.has("bulk")) emitter.reject();
  const OperandType type = operand_type(emitter.type(mnemonic));
  std::vector<Register> elements;
  if (type.bits == 128) {
    elements = halves_of(emitter, emitter.operand(1));
  } else {
    for (const syntax::Operand& item : emitter.items(1)) elements.push_back(emitter.source(item, type));
  }
  const Address to = emitter.address(emitter.operand(0));
  qualify(add_access(emitter, AccessKind::store, to, mnemonic.has("shared"), elements, element_bytes_of(type)),
          mnemonic, Ordering::weak);
}

/// A vector's elements are atomic each on its own.
void lower_atomic(Emitter& emitter, const Mnemonic& mnemonic) {
  const Atomic atomic = emitter.require(find_atomic(mnemonic.text()));
  const std::size_t first = mnemonic.name() == "atom" ? 1 : 0;
  const auto operands = emitter.items(first + 1), results = emitter.items(0);
  if (mnemonic.has("async") || (first == 1 && results.size() != operands.size())) emitter.reject();
  Address at = emitter.address(emitter.operand(first));
  for (std::size_t i = 0; i < operands.size(); ++i, at.displacement += atomic.type.bits / 8) {
    std::vector values{emitter.source(operands[i], atomic.type)};
    if (atomic.sources == 2) values.push_back(emitter.source(first + 2, atomic.type));
    const Register old =
        first == 1 ? emitter.destination(results[i], atomic.type) : emitter.names.temporary(atomic.type);
    MemoryOperation& operation = add_atomic(emitter, at, mnemonic.has("shared"), atomic, old, values).memory;
    qualify(operation, mnemonic, Ordering::relaxed);
    operation.exchanges = mnemonic.has("exch");
    operation.compares = mnemonic.has("cas");
    operation.counts = mnemonic.has("add") || mnemonic.has("inc") || mnemonic.has("dec");
  }
}

void lower_fence(Emitter& emitter, const Mnemonic& mnemonic) {
  if (!mnemonic.has("proxy")) emitter.add(Service::fence).memory.scope = scope_of(mnemonic);
}

void lower_stack(Emitter& emitter, const Mnemonic& mnemonic) {
  if (mnemonic.name() == "stackrestore") {
    emitter.add(Service::stack_restore, {}, {emitter.source(0, kWideType)});
  } else if (mnemonic.name() == "stacksave") {
    emitter.add(Service::stack_save, {emitter.destination(0, kWideType)});
  } else {
    const Register size = emitter.source(1, kWideType);
    const Register alignment = emitter.operand_count() > 2 ? emitter.source(2, kNarrowType) : emitter.narrow(8);
    emitter.add(Service::stack_allocate, {emitter.destination(0, kWideType)}, {size, alignment});
  }
}

}  // namespace cudalab::ptx
