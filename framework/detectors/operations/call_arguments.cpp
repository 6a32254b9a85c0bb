// Calls that succeed, but whose arguments show that the program meant something else.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "framework/detectors/operations/analysis.hpp"

namespace cudalab::detectors {
namespace {

struct DirectionRow {
  CopyDirection direction;
  std::string_view name;
  bool from_host, to_host;
};

constexpr std::array kDirections{
    DirectionRow{CopyDirection::host_to_host, "cudaMemcpyHostToHost", true, true},
    DirectionRow{CopyDirection::host_to_device, "cudaMemcpyHostToDevice", true, false},
    DirectionRow{CopyDirection::device_to_host, "cudaMemcpyDeviceToHost", false, true},
    DirectionRow{CopyDirection::device_to_device, "cudaMemcpyDeviceToDevice", false, false},
};

/// Only memory that the host cannot reach contradicts a direction. Managed memory is on both sides, and so is pinned
/// memory, because kernels can use it too.
bool contradicts(const DirectionRow& stated, const CopyRecord& copy) {
  const auto is_device_only = [](MemoryKind kind) { return !on_host(kind) && kind != MemoryKind::managed; };
  return (stated.from_host && is_device_only(copy.from)) || (stated.to_host && is_device_only(copy.to));
}

std::optional<Finding> check_direction(const Operation& op) {
  const auto* const stated = std::ranges::find(kDirections, op.copy.stated, &DirectionRow::direction);
  if (op.kind != OpKind::copy || stated == kDirections.end() || !contradicts(*stated, op.copy)) return std::nullopt;
  const DirectionRow& actual = *std::ranges::find_if(kDirections, [&](const DirectionRow& row) {
    return row.from_host == on_host(op.copy.from) && row.to_host == on_host(op.copy.to);
  });
  const auto side = [](bool host) { return host ? "the host" : "the device"; };
  const bool swapped = stated->from_host == actual.to_host && stated->to_host == actual.from_host;
  return Finding{.kind = FindingKind::copy_direction,
                 .message = fmt::format("the direction is {}, but the pointers make this a copy from {} to {}",
                                        stated->name, side(actual.from_host), side(actual.to_host)),
                 .locations = located(op.at, "copies from the second pointer to the first"),
                 .help = fmt::format("if you want this copy, write {}; if not, {}", actual.name,
                                     swapped ? "swap the two pointers, because the destination comes first"
                                             : "check that you passed the right pointers")};
}

std::optional<Finding> check_memset_value(const Operation& op) {
  const auto byte = static_cast<std::uint8_t>(op.memset_value);
  const auto stored = static_cast<std::int32_t>(byte * 0x0101'0101U);
  const bool is_byte = op.memset_value >= INT8_MIN && op.memset_value <= UINT8_MAX;
  const bool is_byte_twice = op.memset_value == byte * 0x0101;  // Right for 16-bit elements.
  if (op.kind != OpKind::fill || is_byte || is_byte_twice || stored == op.memset_value) return std::nullopt;
  return Finding{
      .kind = FindingKind::memset_value,
      .message = fmt::format("{} sets single bytes, and the value {} does not fit in a byte", op.call, op.memset_value),
      .locations = located(op.at, fmt::format("sets every byte to {:#04x}, so an `int` becomes {}", byte, stored)),
      .help = "set the elements with a small kernel, or fill an array on the host and copy it with cudaMemcpy"};
}

}  // namespace

std::vector<Finding> check_call_arguments(const Analysis& analysis) {
  std::vector<Finding> findings;
  std::set<SourceLine> reported;
  for (OpId id = 0; id < analysis.size(); ++id) {
    const Operation& op = analysis.op(id);
    if (op.in_toolkit || !op.is_work() || reported.contains(op.at)) continue;
    std::optional<Finding> finding = op.kind == OpKind::copy ? check_direction(op) : check_memset_value(op);
    if (!finding) continue;
    finding->operations = {id};
    reported.insert(op.at);
    findings.push_back(std::move(*finding));
  }
  return findings;
}

}  // namespace cudalab::detectors
