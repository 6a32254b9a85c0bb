#include <fmt/format.h>

#include <algorithm>

#include "framework/support/text.hpp"
#include "grader/lab/reading/reading.hpp"

namespace cudalab::lab {
namespace {

MemoryKind read_memory(const yaml::Value& value, const Lab& lab) {
  const std::string& word = value.word({"pageable", "pinned", "managed", "device"});
  if (word == "pinned") return MemoryKind::pinned;
  if (word == "managed") return MemoryKind::managed;
  if (word == "device") return MemoryKind::device;
  if (lab.signature && lab.signature->is_kernel)
    value.fail("a kernel cannot use pageable memory; choose `device`, `managed` or `pinned`");
  return MemoryKind::pageable;
}

Direction read_direction(const yaml::Value& value) {
  const std::string& word = value.word({"in", "out", "inout", "scratch"});
  if (word == "in") return Direction::in;
  if (word == "out") return Direction::out;
  return word == "inout" ? Direction::inout : Direction::scratch;
}

Tolerance read_tolerance(const yaml::Value& value, const Lab& lab) {
  const yaml::Fields fields = value.fields({"absolute", "relative"});
  Tolerance tolerance;
  if (const auto absolute = fields.find("absolute")) tolerance.absolute = read_expression(*absolute, lab.variables);
  if (const auto relative = fields.find("relative")) tolerance.relative = read_expression(*relative, lab.variables);
  return tolerance;
}

Generator default_values(ElementType element, const std::string& location) {
  const expression::Expression low(can_hold(element, -100) ? "-100" : "0", {});
  const expression::Expression high(can_hold(element, 100) ? "100" : "1", {});
  return {.kind = Generator::Kind::uniform, .operands = {low, high}, .location = location};
}

void read_array_keys(const yaml::Value& value, const Parameter& parameter, const Lab& lab, ArraySpec& array) {
  const yaml::Fields fields = value.fields({"size", "pitch", "values", "direction", "memory", "tolerance"});
  array.size = read_extents(fields.at("size"), 2, lab);
  if (const auto pitch = fields.find("pitch")) {
    if (array.size.size() != 2) pitch->fail("`pitch` needs `size: [ROWS, COLUMNS]`");
    array.pitch = read_expression(*pitch, lab.variables);
  }
  if (const auto values = fields.find("values")) {
    array.values = read_array_values(*values, lab);
    if (!parameter.is_const) array.direction = Direction::inout;
  }
  if (const auto direction = fields.find("direction")) {
    array.direction = read_direction(*direction);
    if (parameter.is_const && array.direction != Direction::in) {
      direction->fail(fmt::format("`{}` is const, so its direction can only be `in`", array.name));
    }
    if (array.values && !array.is_input())
      direction->fail("an array with `values` must have the direction `in` or `inout`");
  }
  if (const auto memory = fields.find("memory")) array.memory = read_memory(*memory, lab);
  if (const auto tolerance = fields.find("tolerance")) {
    if (!array.is_output())
      tolerance->fail(fmt::format("`{}` is not an output, so it cannot have a tolerance", array.name));
    array.tolerance = read_tolerance(*tolerance, lab);
  }
}

ArraySpec read_array(const yaml::Value& value, const Parameter& parameter, MemoryKind memory, const Lab& lab) {
  ArraySpec array{parameter.name, parameter.element, parameter.is_const ? Direction::in : Direction::out, memory};
  if (is_floating(array.element)) array.tolerance = lab.tolerance;
  if (value.is_map()) {
    read_array_keys(value, parameter, lab, array);
  } else {
    array.size = read_extents(value, 2, lab);
  }
  if (array.is_input() && !array.values) array.values = default_values(array.element, value.location());
  return array;
}

std::vector<std::string> parameter_names(const Lab& lab, Parameter::Kind kind) {
  std::vector<std::string> names;
  if (!lab.signature) return names;
  for (const Parameter& parameter : lab.signature->parameters) {
    if (parameter.kind == kind) names.push_back(parameter.name);
  }
  return names;
}

void declare_variables(const yaml::Value& variables, const std::vector<std::string>& arrays, Lab& lab) {
  for (const yaml::Value& entry : variables.entries()) {
    if (!is_identifier(entry.key())) entry.fail("a variable's name may contain only letters, digits and `_`");
    if (contains(arrays, entry.key()))
      entry.fail(fmt::format("`{}` is an array, so it cannot be a variable too", entry.key()));
    if (!contains(lab.variables, entry.key())) lab.variables.push_back(entry.key());
  }
}

/// The lab's tolerance is for floating-point outputs. If it has none, an absolute one can only mean its integers.
void share_tolerance_with_integers(Lab& lab) {
  const auto is_floating_output = [](const ArraySpec& array) {
    return array.is_output() && is_floating(array.element);
  };
  const bool returns_floating = lab.signature && is_floating(lab.signature->returns.value_or(ElementType::i32));
  if (std::ranges::any_of(lab.arrays, is_floating_output) || (returns_floating && lab.compares_result)) return;
  for (ArraySpec& array : lab.arrays) {
    const bool has_own = array.tolerance.absolute || array.tolerance.relative;
    if (array.is_output() && !has_own && array.element != ElementType::boolean)
      array.tolerance.absolute = lab.tolerance.absolute;
  }
}

}  // namespace

void read_arguments(const yaml::Fields& top, Lab& lab) {
  const std::vector<std::string> array_names = parameter_names(lab, Parameter::Kind::array);
  lab.variables = parameter_names(lab, Parameter::Kind::scalar);
  if (const auto variables = top.find("variables")) declare_variables(*variables, array_names, lab);

  lab.tolerance = {.relative = expression::Expression("1e-5", {}), .scales_with_output = true};
  if (const auto tolerance = top.find("tolerance")) lab.tolerance = read_tolerance(*tolerance, lab);

  if (!lab.signature || (array_names.empty() && !top.find("arrays"))) return;
  MemoryKind memory = lab.signature->is_kernel ? MemoryKind::device : MemoryKind::pinned;
  if (const auto chosen = top.find("memory")) memory = read_memory(*chosen, lab);
  const yaml::Fields arrays = top.at("arrays").fields(array_names);
  for (const Parameter& parameter : lab.signature->parameters) {
    if (parameter.kind != Parameter::Kind::array) continue;
    lab.arrays.push_back(read_array(arrays.at(parameter.name), parameter, memory, lab));
    lab.arrays.back().parameter = &parameter - lab.signature->parameters.data();
  }
  share_tolerance_with_integers(lab);
}

}  // namespace cudalab::lab
