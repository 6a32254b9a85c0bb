#include "framework/emulator/gpu/libraries/placed_operand.hpp"

#include <cstring>

#include "framework/detectors/runtime/library_findings.hpp"
#include "framework/detectors/runtime/library_problems.hpp"
#include "framework/emulator/process/failure.hpp"
#include "framework/libraries/layout.hpp"

namespace cudalab::emulator {
namespace {

using protocol::Operand;
using protocol::Routine;

PlacedOperand::Piece find_piece(Buffers& buffers, Routine routine, const Operand& operand, std::string_view name) {
  const std::optional<libraries::Reach> reach = libraries::reach_of(operand.axes, operand.element);
  // With a negative increment, the pointer that the program passed is that of the lowest element, not the first.
  const std::uint64_t lowest = operand.address + (reach ? reach->begin : 0);
  if (lowest == 0) fail<problems::kOperandNull>(cudaErrorIllegalAddress, name);
  const bool in_windows = lowest >= memory::kDeviceWindow.begin && lowest < memory::kHostWindow.end;
  memory::Allocation* const allocation = in_windows ? buffers.space().nearest(lowest) : buffers.live(lowest);
  if (!allocation) {
    if (in_windows) fail<problems::kOperandInNoBuffer>(cudaErrorIllegalAddress, name);
    if (operand.element == protocol::Element::u64 && routine == Routine::multiply) {
      fail<problems::kPointerArrayOnHost>(cudaErrorIllegalAddress, name);
    }
    if (operand.overlap == Operand::always) fail<problems::kScalarOnHost>(cudaErrorIllegalAddress, name);
    fail<problems::kOperandOnHost>(cudaErrorIllegalAddress, name);
  }
  const Buffer& buffer = allocation->buffer;
  if (buffer.released) fail_on_buffer<problems::kOperandFreed>(buffer, name);
  if (!reach) fail_on_buffer<problems::kOperandFarOutOfBounds>(buffer, name);
  const auto begin = static_cast<std::int64_t>(lowest - buffer.address), end = begin + (reach->end - reach->begin);
  if (begin < 0 || end > static_cast<std::int64_t>(buffer.size)) {
    fail_on_buffer<problems::kOperandOutOfBounds>(buffer, name, begin, end - 1,
                                                  detectors::explain_size(routine, operand));
  }
  if (lowest % size_of(operand.element) != 0) {
    fail_on_buffer<problems::kOperandMisaligned>(buffer, name, begin, size_of(operand.element));
  }
  return {allocation, operand.address - buffer.address};
}

void place_by_pointers(Buffers& buffers, Routine routine, PlacedOperand& placed) {
  const Operand& operand = *placed.operand;
  const std::uint64_t batch = std::exchange(placed.axes.back(), {}).count;
  const std::string array_name = fmt::format("{}array", operand.label());
  Operand array{.address = operand.address, .axes = {{{batch, 1}}}, .element = protocol::Element::u64};
  array_name.copy(array.name.data(), array.name.size());
  const PlacedOperand::Piece pointers = find_piece(buffers, routine, array, array_name);
  Operand member = operand;
  member.axes = placed.axes;
  for (std::uint64_t i = 0, at = pointers.origin; i < batch; ++i, at += sizeof member.address) {
    const std::string name = fmt::format("{}[{}]", array_name, i);
    if (!pointers.allocation->unwritten({at, at + sizeof member.address}).empty()) {
      fail_on_buffer<problems::kPointerUnwritten>(pointers.allocation->buffer, name);
    }
    std::memcpy(&member.address, pointers.allocation->data + at, sizeof member.address);
    placed.pieces.push_back(find_piece(buffers, routine, member, name));
  }
  placed.pointer_bytes[pointers.allocation->id] = libraries::footprint_of(array.axes, array.element, pointers.origin);
}

/// Sets of bytes in several buffers, which are to be united.
class Footprints {
 public:
  void add(BufferId buffer, ByteSet bytes) { parts_[buffer].push_back(std::move(bytes)); }
  void add(const std::map<BufferId, ByteSet>& sets) {
    for (const auto& [buffer, bytes] : sets) add(buffer, bytes);
  }

  std::map<BufferId, ByteSet> united() && {
    std::map<BufferId, ByteSet> result;
    for (auto& [buffer, parts] : parts_) {
      std::vector<ByteRange> ranges;
      if (parts.size() > 1) {
        for (const ByteSet& part : parts) part.for_each([&](ByteRange range) { ranges.push_back(range); });
      }
      result[buffer] = parts.size() > 1 ? ByteSet::union_of(std::move(ranges)) : std::move(parts.front());
    }
    return result;
  }

 private:
  std::map<BufferId, std::vector<ByteSet>> parts_;
};

bool may_overlap(const Operand& input, const Operand& output) {
  if (input.overlap == Operand::always || output.overlap == Operand::always) return true;
  if (input.overlap == Operand::never || input.address != output.address) return false;
  return input.overlap == Operand::if_same_address || libraries::merged(input.axes) == libraries::merged(output.axes);
}

}  // namespace

PlacedOperand place(Buffers& buffers, Routine routine, const Operand& operand) {
  PlacedOperand placed{&operand, operand.axes};
  if (operand.place == Operand::immediate || libraries::element_count(operand.axes) == 0) return placed;
  if (operand.place == Operand::pointer_array) {
    place_by_pointers(buffers, routine, placed);
  } else {
    placed.pieces = {find_piece(buffers, routine, operand, operand.label())};
  }
  return placed;
}

void add_footprint(PlacedOperand& placed) {
  Footprints footprints;
  for (const PlacedOperand::Piece& piece : placed.pieces) {
    footprints.add(piece.allocation->id, libraries::footprint_of(placed.axes, placed.operand->element, piece.origin));
  }
  placed.bytes = std::move(footprints).united();
}

void check_overlaps(Buffers& buffers, const std::vector<PlacedOperand>& inputs,
                    const std::vector<PlacedOperand>& outputs) {
  for (const PlacedOperand& output : outputs) {
    const Operand& written = *output.operand;
    std::uint64_t distinct_bytes = 0;
    for (const auto& [buffer, bytes] : output.bytes) {
      distinct_bytes += bytes.size();
      for (const PlacedOperand& input : inputs) {
        const auto read = input.bytes.find(buffer);
        if (read == input.bytes.end() || may_overlap(*input.operand, written)) continue;
        if (!read->second.overlaps(bytes)) continue;
        fail_on_buffer<problems::kOutputOverlapsInput>(buffers.space().at(buffer).buffer, input.operand->label(),
                                                       written.label());
      }
    }
    if (distinct_bytes / size_of(written.element) <
        static_cast<std::uint64_t>(libraries::element_count(written.axes))) {
      fail_on_buffer<problems::kOutputOverlapsItself>(output.pieces.front().allocation->buffer, written.label());
    }
  }
}

std::vector<Access> accesses_of(const std::vector<PlacedOperand>& inputs, const std::vector<PlacedOperand>& outputs,
                                const SourceLine& at) {
  Footprints read, written;
  for (const PlacedOperand& input : inputs) {
    read.add(input.bytes);
    read.add(input.pointer_bytes);
  }
  for (const PlacedOperand& output : outputs) {
    written.add(output.bytes);
    read.add(output.pointer_bytes);
  }
  std::vector<Access> accesses;
  for (auto& [buffer, bytes] : std::move(read).united()) {
    accesses.push_back({.buffer = buffer, .mode = AccessMode::read, .bytes = std::move(bytes), .at = at});
  }
  for (auto& [buffer, bytes] : std::move(written).united()) {
    accesses.push_back({.buffer = buffer, .mode = AccessMode::write, .bytes = std::move(bytes), .at = at});
  }
  return accesses;
}

}  // namespace cudalab::emulator
