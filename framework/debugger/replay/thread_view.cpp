#include "framework/debugger/replay/thread_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "framework/debugger/expression/evaluate.hpp"
#include "framework/ptx/lower/addresses.hpp"
#include "framework/support/error.hpp"
#include "framework/support/text.hpp"

namespace cudalab::debugger {
namespace {

SourceFrame frame_of(const Thread& thread, std::size_t number) {
  std::vector<SourceFrame> frames = thread.frames();
  if (number >= frames.size()) throw Error("the thread is not in this function now");
  return std::move(frames[number]);
}

Value dim3_value(const Dim3& size) {
  Value value{.type = &kDim3};
  const std::array parts{size.x, size.y, size.z};
  std::memcpy(value.bytes.data(), parts.data(), sizeof parts);
  return value;
}

}  // namespace

ThreadView::ThreadView(DebugProgram& program, const Replay& replay, std::uint64_t block, std::uint32_t thread,
                       std::size_t frame)
    : program_(program),
      replay_(replay),
      block_(block),
      number_(thread),
      thread_(replay.thread(block, thread)),
      warp_(replay.warp_of(block, thread)),
      frame_(frame_of(thread_, frame)) {}

ptx::ProbedWarp::Contents ThreadView::read(std::uint64_t address, std::span<std::byte> bytes) {
  return warp_.read(number_ % ptx::kWarpSize, address, bytes);
}

std::uint64_t ThreadView::row_bytes(std::string_view buffer) {
  const auto found = program_.setup.row_bytes.find(std::string(buffer));
  return found == program_.setup.row_bytes.end() ? 0 : found->second;
}

/// A variable that is declared further down does not hide an outer one yet.
const Variable* ThreadView::find_local(const std::string& name) const {
  const Variable* later = nullptr;
  for (const Scope* scope = frame_.scope; scope != nullptr; scope = scope->outer_in_function()) {
    for (const Variable& variable : scope->variables) {
      if (variable.name != name) continue;
      if (variable.is_parameter || variable.line <= frame_.at.line) return &variable;
      if (later == nullptr) later = &variable;
    }
  }
  return later;
}

std::vector<const Variable*> ThreadView::variables() const {
  std::vector<const Variable*> variables;
  for (const Scope* scope = frame_.scope; scope != nullptr; scope = scope->outer_in_function()) {
    for (const Variable& variable : scope->variables) {
      const bool is_declared = variable.is_parameter || variable.line <= frame_.at.line;
      if (is_declared && is_identifier(variable.name) && find_local(variable.name) == &variable)
        variables.push_back(&variable);
    }
  }
  std::stable_sort(variables.begin(), variables.end(),
                   [](const Variable* a, const Variable* b) { return a->line < b->line; });
  return variables;
}

std::vector<const Variable*> ThreadView::globals() const {
  std::vector<const Variable*> variables;
  for (const Variable& variable : replay_.kernel().code->info.globals) {
    const auto value = global_value(variable);
    if (value && value->address && is_identifier(variable.name) && find_local(variable.name) == nullptr) {
      variables.push_back(&variable);
    }
  }
  return variables;
}

Value ThreadView::local_value(const Call& call, const Variable& variable) const {
  const Slot& slot = thread_.slot(call, variable);
  if (slot.holds == Slot::Holds::address) return {.type = variable.type, .address = slot.bits};
  if (slot.holds == Slot::Holds::nothing) return {.type = variable.type, .state = Value::State::unassigned};
  return Value::of_bits(*variable.type, slot.bits,
                        slot.holds == Slot::Holds::value ? Value::State::known : Value::State::unwritten);
}

std::optional<Value> ThreadView::global_value(const Variable& variable) const {
  if (variable.places.empty()) return std::nullopt;
  const VariablePlace& place = variable.places.front();
  if (place.kind == VariablePlace::Kind::constant) return Value::of_bits(*variable.type, place.value);
  if (!place.shared) {
    const memory::Allocation* allocation = replay_.kernel().module->find_variable(place.name);
    if (allocation == nullptr) return std::nullopt;
    return Value{.type = variable.type, .address = allocation->buffer.address + place.value};
  }
  const std::span<const ptx::Object> objects = replay_.execution().shared_objects();
  const std::span<const std::string> dynamic = replay_.execution().extern_shared_names();
  const auto object = std::ranges::count(dynamic, variable.name) > 0
                          ? objects.end() - 1
                          : std::ranges::find(objects, variable.name, &ptx::Object::name);
  if (object == objects.end()) return std::nullopt;
  return Value{.type = variable.type,
               .address = ptx::address::kShared + ptx::address::shared(object - objects.begin(), object->offset)};
}

std::optional<Value> ThreadView::member_of_this(const std::string& name) {
  const Variable* self = find_local("this");
  if (self == nullptr || self->type->kind != Type::Kind::pointer) return std::nullopt;
  const Value pointer = loaded(local_value(*frame_.call, *self), *this);
  return find_member({.type = self->type->target, .address = pointer.bits(), .state = pointer.state}, name, *this);
}

std::optional<Value> ThreadView::built_in(const std::string& name) const {
  const protocol::LaunchSetting& launch = replay_.launch().setting;
  if (name == "threadIdx") return dim3_value(launch.block.index_of(number_));
  if (name == "blockIdx") return dim3_value(launch.grid.index_of(block_));
  if (name == "blockDim") return dim3_value(launch.block);
  if (name == "gridDim") return dim3_value(launch.grid);
  if (name == "warpSize") return Value::of_bits(kInt, ptx::kWarpSize);
  return std::nullopt;
}

std::optional<Value> ThreadView::from_source(const std::string& name) {
  const Scope& function = frame_.scope->enclosing_function();
  std::optional<std::string> text = program_.source.template_argument(name, function.function, function.declared_at);
  if (const std::string* constant = program_.source.constant(name); !text && constant != nullptr) text = *constant;
  if (!text || contains(open_constants_, name)) return std::nullopt;
  open_constants_.push_back(name);
  const Value value = evaluate(parse_expression(*text, program_.source.macros()), *this);
  open_constants_.pop_back();
  return value;
}

/// A buffer under the name that host code has for it. Its type is that of a kernel's argument that points into it.
std::optional<Value> ThreadView::named_buffer(const std::string& name) {
  const auto is_meant = [&](const BufferImage& image) { return image.buffer.name == name && !image.buffer.released; };
  const std::vector<BufferImage>& buffers = replay_.launch().buffers;
  if (std::ranges::count_if(buffers, is_meant) != 1) return std::nullopt;
  const Buffer& buffer = std::ranges::find_if(buffers, is_meant)->buffer;
  const SourceFrame kernel = thread_.frames().back();
  for (const Variable& parameter : kernel.scope->enclosing_function().variables) {
    if (parameter.type->kind != Type::Kind::pointer) continue;
    const Value pointer = loaded(local_value(*kernel.call, parameter), *this);
    if (pointer.bits() - buffer.address < buffer.size) return Value::of_bits(*parameter.type, buffer.address);
  }
  return Value::of_bits(types().pointer_to(kVoid), buffer.address);
}

Value ThreadView::value_of(const std::string& name) {
  if (const Variable* local = find_local(name)) return local_value(*frame_.call, *local);
  if (const auto value = built_in(name)) return *value;
  if (const auto value = member_of_this(name)) return *value;
  const std::string plain = without_scope(name);
  for (const Variable& variable : replay_.kernel().code->info.globals) {
    if (variable.name != plain) continue;
    if (const auto value = global_value(variable)) return *value;
  }
  if (const auto value = from_source(plain)) return *value;
  if (const auto value = named_buffer(name)) return *value;
  program_.refuse_name(name, program_.names_in_scope(*frame_.scope, *replay_.kernel().code),
                       fmt::format("at line {}", frame_.at.line));
}

}  // namespace cudalab::debugger
