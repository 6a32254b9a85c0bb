#include "framework/debugger/expression/value.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "framework/support/error.hpp"
#include "framework/support/half.hpp"
#include "framework/support/text.hpp"

namespace cudalab::debugger {
namespace {

std::uint64_t extend_bits(std::uint64_t bits, unsigned count, bool is_signed) {
  if (count == 0 || count >= 64) return bits;
  const unsigned unused = 64 - count;
  return is_signed ? static_cast<std::int64_t>(bits << unused) >> unused : bits << unused >> unused;
}

std::string why_unreadable(std::uint64_t address, const Type& type, Environment& environment) {
  constexpr std::uint64_t kNullPage = 4096;
  const auto pointee = environment.pointee(address);
  if (!pointee) {
    return address < kNullPage ? "the pointer is null"
                               : fmt::format("{:#x} is not an address in the GPU's memory", address);
  }
  const std::string name = !pointee->name.empty()                ? fmt::format("`{}`", pointee->name)
                           : pointee->space == ptx::Space::local ? "the local variable"
                                                                 : "the buffer";
  if (pointee->released) return name + " has been freed";
  const auto size = static_cast<std::int64_t>(type.size);
  return fmt::format("index {} is outside {}, which has {}", pointee->offset / size, name,
                     counted(pointee->size / type.size, "element"));
}

/// Visits the named members, with the offsets of the unnamed ones around them added.
template <class Visit>
void for_each_named_member(const Type& type, Visit visit) {
  constexpr std::size_t kMostParts = 256;  // Debug information that is not nvcc's could nest a type in itself.
  std::vector<std::pair<const Type*, std::uint64_t>> parts{{&type, 0}};
  for (std::size_t i = 0; i < parts.size() && i < kMostParts; ++i) {
    for (Member member : parts[i].first->members) {
      member.offset += parts[i].second;
      if (member.name.empty()) {
        parts.emplace_back(member.type, member.offset);
      } else {
        visit(member);
      }
    }
  }
}

}  // namespace

Value Value::of_bits(const Type& type, std::uint64_t bits, State state) {
  Value value{.type = &type, .state = state};
  std::memcpy(value.bytes.data(), &bits, sizeof bits);
  return value;
}

Value Value::of_float(const Type& type, double number, State state) {
  if (type.size == sizeof(double)) return of_bits(type, std::bit_cast<std::uint64_t>(number), state);
  return of_bits(kFloat, std::bit_cast<std::uint32_t>(static_cast<float>(number)), state);
}

std::uint64_t Value::bits() const {
  std::uint64_t raw = 0;
  std::memcpy(&raw, bytes.data(), sizeof raw);
  return extend_bits(raw, 8 * type->size, type->is_signed());
}

double Value::as_double() const {
  if (type->is_signed()) return static_cast<double>(static_cast<std::int64_t>(bits()));
  if (!type->is_float()) return static_cast<double>(bits());
  if (type->kind == Type::Kind::brain_float) return std::bit_cast<float>(static_cast<std::uint32_t>(bits() << 16));
  if (type->size == 2) return value_of_half(bits());
  return type->size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits())) : std::bit_cast<double>(bits());
}

Value referred_to(const Value& value, Environment& environment) {
  if (value.type->kind != Type::Kind::reference) return value;
  Value pointer = value;
  pointer.type = &kUnsignedLong;
  pointer = loaded(pointer, environment);
  if (!pointer.known()) return {.type = value.type->target, .state = pointer.state};
  return {.type = value.type->target, .address = pointer.bits()};
}

Value loaded(const Value& value, Environment& environment) {
  const Type& type = *value.type;
  if (type.kind == Type::Kind::array && (value.address || !value.known())) {
    return Value::of_bits(environment.types().pointer_to(*type.target), value.address.value_or(0), value.state);
  }
  if (!type.is_number() && type.kind != Type::Kind::pointer) {
    throw Error(fmt::format("a value of type `{}` cannot be used here, because it is not a number", name_of(type)));
  }
  if (!value.address) return value;
  Value result{.type = &type};
  using Contents = ptx::ProbedWarp::Contents;
  const Contents contents = environment.read(*value.address, std::span(result.bytes).first(type.size));
  if (contents == Contents::out_of_bounds) throw Error(why_unreadable(*value.address, type, environment));
  if (contents == Contents::unwritten) result.state = Value::State::unwritten;
  return result;
}

Value part_of(const Value& whole, const Type& type, std::uint64_t offset) {
  Value part{.type = &type, .state = whole.state};
  if (whole.address) {
    part.address = *whole.address + offset;
  } else if (offset < whole.bytes.size()) {
    std::memcpy(part.bytes.data(), whole.bytes.data() + offset, whole.bytes.size() - offset);
  }
  return part;
}

Value member_of(const Value& whole, const Member& member, Environment& environment) {
  const Value part = referred_to(part_of(whole, *member.type, member.offset), environment);
  if (member.bit_count == 0) return part;
  const Value unit = loaded(part, environment);
  // Other fields of the unit may be unwritten, so that says nothing about this one.
  return Value::of_bits(*member.type,
                        extend_bits(unit.bits() >> member.bit_shift, member.bit_count, member.type->is_signed()),
                        whole.state);
}

std::optional<Value> find_member(const Value& whole, std::string_view name, Environment& environment) {
  for (const Member& member : whole.type->members) {
    if (member.name == name) return member_of(whole, member, environment);
  }
  std::optional<Value> found;
  for_each_named_member(*whole.type, [&](const Member& member) {
    if (!found && member.name == name) found = member_of(whole, member, environment);
  });
  return found;
}

std::vector<std::string> member_names(const Type& type) {
  std::vector<std::string> names;
  for_each_named_member(type, [&](const Member& member) { names.push_back(member.name); });
  return names;
}

std::uint64_t element_count(const Value& array, Environment& environment) {
  const Type& type = *array.type;
  if (type.count != 0 || type.target->size == 0 || !array.address) return type.count;
  const auto pointee = environment.pointee(*array.address);
  if (!pointee || static_cast<std::uint64_t>(pointee->offset) > pointee->size) return 0;
  return (pointee->size - pointee->offset) / type.target->size;
}

}  // namespace cudalab::debugger
