#include "framework/trace/data_flow.hpp"

#include <algorithm>

namespace cudalab {
namespace {

const Access* access_in_mode(const Operation& op, AccessMode mode) {
  const auto found =
      std::find_if(op.accesses.begin(), op.accesses.end(), [&](const Access& access) { return access.mode == mode; });
  return found == op.accesses.end() ? nullptr : &*found;
}

std::span<const std::byte> values_within(const Access& access, ByteRange part) {
  if (part.end > access.values.size()) return {};
  return std::span(access.values).subspan(part.begin, part.size());
}

}  // namespace

DataFlow::DataFlow(const Trace& trace) : sources_(trace.operations.size()), histories_(trace.buffers.size()) {
  for (OpId id = 0; id < trace.operations.size(); ++id) {
    const Operation& op = trace.operations[id];
    note_sources(id, op);
    if (op.kind == OpKind::copy) {
      follow_copy(id, op);
    } else {
      note_writes(id, op, trace);
    }
  }
}

void DataFlow::note_sources(OpId id, const Operation& op) {
  std::vector<OpId>& sources = sources_[id];
  for (const Access& access : op.accesses) {
    if (access.mode == AccessMode::write) continue;
    access.bytes.for_each([&](ByteRange range) {
      histories_[access.buffer].read(range, [&](ByteRange, const ByteHistory& history) {
        if (history.writer && (sources.empty() || sources.back() != *history.writer))
          sources.push_back(*history.writer);
      });
    });
  }
  std::sort(sources.begin(), sources.end());
  sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
}

void DataFlow::follow_copy(OpId id, const Operation& copy) {
  // The producers of the bytes in transit, by their offset in the copy. Pageable memory has no access, and so no
  // producer.
  IntervalMap<std::optional<OpId>> producers;
  std::uint64_t moved = 0;
  if (const Access* from = access_in_mode(copy, AccessMode::read)) {
    from->bytes.for_each([&](ByteRange range) {
      histories_[from->buffer].read(range, [&](ByteRange stretch, const ByteHistory& history) {
        const ByteRange part{moved, moved + stretch.size()};
        moved = part.end;
        producers.assign(part, history.producer);
        if (history.producer && copy.is_download())
          deliveries_.push_back({id, *history.producer, values_within(*from, part)});
      });
    });
  }
  const Access* to = access_in_mode(copy, AccessMode::write);
  if (to == nullptr) return;
  moved = 0;
  to->bytes.for_each([&](ByteRange range) {
    producers.read({moved, moved + range.size()}, [&](ByteRange part, std::optional<OpId> producer) {
      histories_[to->buffer].assign({range.begin + part.begin - moved, range.begin + part.end - moved}, {id, producer});
    });
    moved += range.size();
  });
}

void DataFlow::note_writes(OpId id, const Operation& op, const Trace& trace) {
  const std::optional<OpId> producer = op.is_work() ? std::optional(id) : std::nullopt;
  for (const Access& access : op.accesses) {
    if (!writes(access.mode)) continue;
    access.bytes.for_each([&](ByteRange range) { histories_[access.buffer].assign(range, {id, producer}); });
    if (op.kernel && seen_by_both(trace.buffers[access.buffer].kind)) deliveries_.push_back({id, id, access.values});
  }
}

}  // namespace cudalab
