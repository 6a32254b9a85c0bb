#include "framework/detectors/kernel/messages/row_padding.hpp"

#include <optional>

namespace cudalab::detectors {
namespace {

struct Rows {
  std::uint64_t width = 0, pitch = 0, count = 0;
};

/// The buffer's rows, if the fault is in their padding.
std::optional<Rows> rows_around(const ptx::Fault& fault) {
  constexpr std::uint64_t kPitchAlignment = 512;
  if (fault.allocation == nullptr || fault.allocation->buffer.released) return std::nullopt;
  const std::uint64_t size = fault.allocation->buffer.size;
  const ByteSet unwritten = fault.allocation->unwritten({0, size});
  std::optional<ByteRange> gap;
  unwritten.for_each([&](ByteRange range) { gap = gap.value_or(range); });
  if (!gap || gap->begin == 0 || gap->size() >= kPitchAlignment || gap->end % kPitchAlignment != 0) return std::nullopt;
  const Rows rows{.width = gap->begin, .pitch = gap->end, .count = size / gap->end};
  const bool regular = rows.count > 1 && size % rows.pitch == 0 && unwritten.size() == rows.count * gap->size();
  return regular && fault.offset % rows.pitch + fault.width > rows.width ? std::optional(rows) : std::nullopt;
}

}  // namespace

bool is_in_row_padding(const ptx::Fault& fault) { return rows_around(fault).has_value(); }

bool ignores_pitch(const ptx::Fault& fault) {
  const std::optional<Rows> rows = fault.stored_as ? rows_around(fault) : std::nullopt;
  if (!rows) return false;
  const std::uint64_t end = rows->width * rows->count, column = (end - 1) % rows->pitch;
  const std::uint64_t last_padding = column >= rows->width ? end - 1 : end - column - 2;
  return fault.allocation->first_read({last_padding, last_padding + 1}) != nullptr &&
         fault.allocation->first_read({end, fault.allocation->buffer.size}) == nullptr;
}

}  // namespace cudalab::detectors
