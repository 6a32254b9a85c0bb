#include "framework/lineage/writers.hpp"

#include <algorithm>
#include <ranges>

#include "framework/protocol/regions.hpp"

namespace cudalab::lineage {

Writers::Writers(const Trace& trace, const History& history, const Arrays& arrays)
    : trace_(trace), history_(history), arrays_(arrays) {
  for (OpId id = 0; id < trace.operations.size(); ++id) {
    const Operation& operation = trace.operations[id];
    for (const Access& access : operation.accesses) {
      if (!writes(access.mode) || access.bytes.empty()) continue;
      writers_[&arrays.of(access.buffer)].push_back({id, access.bytes, access.at.known() ? access.at : operation.at});
    }
    const auto sides = arrays.copies().find(id);
    if (sides == arrays.copies().end() || sides->second.to->buffer) continue;
    const protocol::Copy& copy = history.copies().at(id);
    const std::uint64_t start = copy.to.address - sides->second.to->addresses.begin;
    ByteSet bytes;
    for_each_row(copy.to, copy.extent, [&](std::uint64_t row, std::uint64_t) {
      bytes.append({start + row, start + row + copy.extent.width});
    });
    writers_[sides->second.to].push_back({id, bytes, operation.at});
  }
}

const Writers::Writer* Writers::last(const Place& place, OpId end) const {
  const auto found = writers_.find(place.array);
  if (found == writers_.end()) return nullptr;
  const std::vector<Writer>& writers = found->second;
  const ByteSet wanted(place.bytes);
  for (auto writer = std::ranges::lower_bound(writers, end, {}, &Writer::operation); writer != writers.begin();) {
    const ByteRange bounds = (--writer)->bytes.bounds();
    if (bounds.begin < place.bytes.end && place.bytes.begin < bounds.end && writer->bytes.overlaps(wanted))
      return &*writer;
  }
  return nullptr;
}

std::vector<Place> Writers::neighbours(const Place& place, OpId end, std::optional<OpKind> kind) const {
  const auto found = writers_.find(place.array);
  if (found == writers_.end()) return {};
  std::optional<std::uint64_t> below, above;
  for (const Writer& writer : found->second) {
    if (writer.operation >= end || (kind && trace_.operations[writer.operation].kind != *kind)) continue;
    writer.bytes.for_each([&](ByteRange range) {
      if (range.begin < place.bytes.begin)
        below = std::max(below.value_or(0), std::min(range.end, place.bytes.begin) - 1);
      if (range.end > place.bytes.end)
        above = std::min(above.value_or(range.end), std::max(range.begin, place.bytes.end));
    });
  }
  std::vector<Place> places;
  for (const std::optional<std::uint64_t>& offset : {below, above}) {
    if (offset && *offset < place.array->addresses.size()) places.push_back(place_at(*place.array, *offset));
  }
  return places;
}

std::optional<Place> Writers::source_of(const Place& place, OpId copy) const {
  const auto sides = arrays_.copies().find(copy);
  if (sides == arrays_.copies().end()) return std::nullopt;
  const protocol::Copy& request = history_.copies().at(copy);
  std::uint64_t rest =
      std::max(place.array->addresses.begin + place.bytes.begin, request.to.address) - request.to.address;
  std::uint64_t address = request.from.address;
  if (request.extent.depth > 1) {
    address += rest / request.to.slice_pitch * request.from.slice_pitch;
    rest %= request.to.slice_pitch;
  }
  if (request.extent.height > 1) {
    address += rest / request.to.pitch * request.from.pitch;
    rest %= request.to.pitch;
  }
  const Array& from = *sides->second.from;
  const std::uint64_t offset = address + rest - from.addresses.begin;
  return offset < from.addresses.size() ? std::optional(place_at(from, offset)) : std::nullopt;
}

}  // namespace cudalab::lineage
