#include "grader/grading/output/written_elements.hpp"

#include <algorithm>
#include <optional>

namespace cudalab::grading {
namespace {

/// A computed value equals this many bytes of poison only once in four billion times.
constexpr std::size_t kConvincingPoisonBytes = 4;

std::optional<BufferId> traced_buffer(const lab::ArrayData& array, const Trace& trace) {
  const auto buffer = std::ranges::find_if(
      trace.buffers, [&](const Buffer& each) { return each.provided && each.name == array.spec->name; });
  if (buffer == trace.buffers.end()) return std::nullopt;
  return static_cast<BufferId>(buffer - trace.buffers.begin());
}

void clear_written_bytes(BufferId buffer, const Trace& trace, std::vector<bool>& is_unwritten) {
  for (const Operation& operation : trace.operations) {
    for (const Access& access : operation.accesses) {
      if (access.buffer != buffer || !writes(access.mode)) continue;
      access.bytes.for_each([&](ByteRange range) {
        const auto end = static_cast<std::ptrdiff_t>(std::min<std::uint64_t>(range.end, is_unwritten.size()));
        const auto begin = std::min(static_cast<std::ptrdiff_t>(range.begin), end);
        std::fill(is_unwritten.begin() + begin, is_unwritten.begin() + end, false);
      });
    }
  }
}

bool was_poison_uploaded(const lab::ArrayData& array, const Trace& trace) {
  const std::size_t length = std::max(kConvincingPoisonBytes, lab::size_of(array.spec->element));
  if (array.before.size() < length) return false;
  const auto holds_poison = [&](const Access& access) {
    const lab::Bytes& values = access.values;
    return std::search(values.begin(), values.end(), array.before.data(), array.before.data() + length) != values.end();
  };
  return std::ranges::any_of(trace.operations, [&](const Operation& operation) {
    return operation.is_upload() && std::ranges::any_of(operation.accesses, holds_poison);
  });
}

void clear_short_runs(std::vector<bool>& is_unwritten) {
  for (auto run = is_unwritten.begin(); (run = std::find(run, is_unwritten.end(), true)) != is_unwritten.end();) {
    const auto end = std::find(run, is_unwritten.end(), false);
    if (static_cast<std::size_t>(end - run) < kConvincingPoisonBytes) std::fill(run, end, false);
    run = end;
  }
}

}  // namespace

std::vector<bool> unwritten_elements(const lab::ArrayData& array, const lab::Bytes& got, const Trace& trace) {
  std::vector<bool> elements(array.count());
  const std::optional<BufferId> buffer = traced_buffer(array, trace);
  if (array.spec->is_input() || (!buffer && was_poison_uploaded(array, trace))) return elements;
  std::vector<bool> bytes(got.size());
  for (std::size_t i = 0; i < got.size(); ++i) bytes[i] = got[i] == array.before[i];
  if (buffer) {
    clear_written_bytes(*buffer, trace, bytes);
  } else {
    clear_short_runs(bytes);
  }
  const auto size = static_cast<std::ptrdiff_t>(lab::size_of(array.spec->element));
  for (std::size_t i = 0; i < elements.size(); ++i) {
    const auto first = bytes.begin() + static_cast<std::ptrdiff_t>(array.offset(i));
    elements[i] = std::find(first, first + size, false) == first + size;
  }
  return elements;
}

}  // namespace cudalab::grading
