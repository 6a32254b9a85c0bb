#include "framework/detectors/kernel/messages/diagnostic_context.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/text.hpp"

namespace cudalab::detectors {
namespace {

std::string coordinates(std::uint64_t index, Dim3 shape) {
  const auto [x, y, z] = shape.index_of(index);
  if (shape.z > 1) return fmt::format("({}, {}, {})", x, y, z);
  return shape.y > 1 ? fmt::format("({}, {})", x, y) : std::to_string(x);
}

std::string extent(Dim3 shape, std::string_view noun) {
  if (shape.z > 1) return fmt::format("{}x{}x{} {}s", shape.x, shape.y, shape.z, noun);
  return shape.y > 1 ? fmt::format("{}x{} {}s", shape.x, shape.y, noun) : counted(shape.x, noun);
}

}  // namespace

std::string DiagnosticContext::thread_name(std::uint64_t block_index, std::uint32_t thread) const {
  return fmt::format("thread {} of block {}", coordinates(thread, block), coordinates(block_index, grid));
}

const ptx::Object* DiagnosticContext::shared_object_at(std::uint64_t offset) const {
  for (const ptx::Object& object : shared_objects) {
    if (offset >= object.offset && offset < object.offset + object.size) return &object;
  }
  return nullptr;
}

bool DiagnosticContext::on_one_line(ptx::Site a, ptx::Site b) const {
  if (a == b) return true;
  const SourceLine line = line_of(a);
  return line.known() && line == line_of(b);
}

void DiagnosticContext::locate(Finding& finding, ptx::Site site, std::string note) const {
  add_new_location(finding, {line_of(site), std::move(note)});
}

Finding DiagnosticContext::with_launch_line(Finding finding) const {
  constexpr std::size_t kMostLocations = 12;
  if (finding.locations.size() > kMostLocations) {
    finding.notes.push_back(
        fmt::format("the same problem is also on {}", counted(finding.locations.size() - kMostLocations, "more line")));
    finding.locations.resize(kMostLocations);
  }
  if (!launched_at.known()) return finding;
  std::string note = fmt::format("launches {} of {}", extent(grid, "block"), extent(block, "thread"));
  if (dynamic_shared_bytes != 0)
    note += fmt::format(", with {} of shared memory", counted(dynamic_shared_bytes, "byte"));
  finding.locations.push_back({launched_at, std::move(note)});
  return finding;
}

std::string short_kernel_name(const std::string& name) {
  constexpr std::size_t kLongestName = 80;
  const std::size_t arguments = name.size() > kLongestName ? name.find('<') : std::string::npos;
  return arguments == std::string::npos ? name : name.substr(0, arguments) + "<...>";
}

std::string_view verb_for(ptx::AccessKind kind) {
  if (kind == ptx::AccessKind::atomic) return "atomically updates";
  return kind == ptx::AccessKind::load ? "reads" : "writes";
}

std::string_view space_name(ptx::Space space) {
  switch (space) {
    case ptx::Space::shared:
      return "shared";
    case ptx::Space::local:
      return "local";
    case ptx::Space::constant:
      return "constant";
    case ptx::Space::global:
      break;
  }
  return "global";
}

std::string element_at(std::int64_t offset, std::uint32_t width) {
  const std::int64_t size = width;
  if (size <= 1) return fmt::format("byte {}", offset);
  const std::string bytes = fmt::format("bytes {}..{}", offset, offset + size - 1);
  // A wider access is usually several elements that the compiler merged.
  return size > 8 || offset % size != 0 ? bytes : fmt::format("index {} ({})", offset / size, bytes);
}

std::string object_name(const ptx::Object& object, ptx::Space space) {
  const std::string_view kind = space == ptx::Space::shared ? "shared" : "local";
  if (object.name.empty()) return fmt::format("a {} array", kind);
  return fmt::format("the {} {} `{}`", kind, object.size == 0 || object.size > 8 ? "array" : "variable", object.name);
}

}  // namespace cudalab::detectors
