#include "grader/rules/provenance.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>

namespace cudalab::rules {
namespace {

std::uint64_t element_bits(std::span<const std::byte> bytes, std::size_t index, std::size_t size) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data() + index * size, std::min(size, sizeof bits));
  return bits;
}

/// The delivered values, as elements of one size. The caller asks for an output's elements from the last to the first.
/// Equal values are matched with different delivered elements, the latest first. So every kernel that made a part of
/// the output is found, and a warm-up that made the same values earlier is not.
class DeliveredValues {
 public:
  DeliveredValues(const std::vector<Delivery>& deliveries, std::size_t size) {
    for (const Delivery& delivery : deliveries) {
      for (std::size_t i = 0; i < delivery.values.size() / size; ++i) {
        elements_.push_back({element_bits(delivery.values, i, size), &delivery});
      }
    }
    cursor_ = elements_.size();
  }

  const Delivery* take(std::uint64_t bits) {
    const bool follows_on = cursor_ > 0 && elements_[cursor_ - 1].bits == bits && !elements_[cursor_ - 1].taken;
    if (follows_on) {
      --cursor_;
    } else if (const std::optional<std::size_t> place = look_up(bits)) {
      cursor_ = *place;
    } else {
      return nullptr;
    }
    elements_[cursor_].taken = true;
    return elements_[cursor_].delivery;
  }

 private:
  struct Element {
    std::uint64_t bits;
    const Delivery* delivery;
    bool taken = false;
  };

  std::optional<std::size_t> look_up(std::uint64_t bits) {
    if (places_.empty()) {
      for (std::size_t i = 0; i < elements_.size(); ++i) places_[elements_[i].bits].push_back(i);
    }
    const auto found = places_.find(bits);
    if (found == places_.end()) return std::nullopt;
    std::vector<std::size_t>& places = found->second;
    while (places.size() > 1 && elements_[places.back()].taken) places.pop_back();
    return places.back();
  }

  std::vector<Element> elements_;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> places_;
  std::size_t cursor_ = 0;
};

class ProvenanceFinder {
 public:
  ProvenanceFinder(const CaseRun& run, const DataFlow& flow)
      : run_(run), trace_(run.outcome.trace), flow_(flow), found_{std::vector<bool>(trace_.operations.size())} {}

  Provenance find() && {
    bool has_output = false;
    for (const Array& array : run_.arrays) {
      if (array.is_output) trace_back(array);
      has_output |= array.is_output;
    }
    if (!has_output) {
      for (const Delivery& delivery : flow_.deliveries()) credit(delivery.delivered_by, delivery.producer);
    }
    // Step 3 of the overview in provenance.hpp.
    for (OpId id = trace_.operations.size(); id-- > 0;) {
      if (!found_.contributes[id]) continue;
      for (const OpId source : flow_.sources(id)) found_.contributes[source] = true;
      const Operation& op = trace_.operations[id];
      if (op.is_upload() && op.copy.from == MemoryKind::pageable) follow_round_trip(id);
    }
    for (const OpId id : deliverers_) found_.contributes[id] = true;
    return std::move(found_);
  }

 private:
  struct Stretch {
    ByteRange bytes;
    std::optional<OpId> writer;
  };

  void credit(OpId delivered_by, OpId producer) {
    found_.contributes[producer] = true;
    if (deliverers_.empty() || deliverers_.back() != delivered_by) deliverers_.push_back(delivered_by);
  }

  /// Credits the kernels whose results were downloaded to pageable memory, and which this upload sends back unchanged.
  void follow_round_trip(OpId upload) {
    const std::vector<Delivery>& deliveries = flow_.deliveries();
    if (deliveries.empty() || deliveries.front().delivered_by > upload) return;
    const auto is_zero = [](std::span<const std::byte> bytes) {
      return std::all_of(bytes.begin(), bytes.end(), [](std::byte byte) { return byte == std::byte{0}; });
    };
    for (const Access& access : trace_.operations[upload].accesses) {
      const auto is_input = [&](const Array& array) { return holds_bytes(array.before, access.values); };
      if (is_zero(access.values) || std::any_of(run_.arrays.begin(), run_.arrays.end(), is_input)) continue;
      std::size_t unexplained = access.values.size();
      for (auto delivery = deliveries.rbegin(); delivery != deliveries.rend() && unexplained > 0; ++delivery) {
        if (delivery->delivered_by > upload || is_zero(delivery->values)) continue;
        if (!holds_bytes(delivery->values, access.values) && !holds_bytes(access.values, delivery->values)) continue;
        credit(delivery->delivered_by, delivery->producer);
        unexplained -= std::min(unexplained, delivery->values.size());
      }
    }
  }

  void trace_back(const Array& array) {
    const ByteRange whole{0, array.after.size()};
    std::vector<Stretch> unexplained;
    const std::optional<BufferId> buffer = buffer_of(trace_, array.name);
    if (buffer) {
      const std::vector<std::byte> recorded = as_recorded(*buffer, array.after);
      flow_.histories(*buffer).read(whole, [&](ByteRange bytes, const ByteHistory& history) {
        const bool is_intact = std::memcmp(&recorded[bytes.begin], &array.after[bytes.begin], bytes.size()) == 0;
        const std::optional<OpId> writer = history.writer(), producer = history.producer();
        if (writer && producer && is_intact) return credit(*writer, *producer);
        if (writer) unexplained.push_back({bytes, is_intact ? writer : std::nullopt});
      });
    } else {
      unexplained.push_back({whole, std::nullopt});
    }
    if (!unexplained.empty()) match_by_value(array, buffer, unexplained);
  }

  /// What the buffer would hold if the trace showed every write. It differs from `after` where host code hid a write.
  std::vector<std::byte> as_recorded(BufferId buffer, std::span<const std::byte> after) const {
    std::vector<std::byte> bytes(after.begin(), after.end());
    for (const Operation& op : trace_.operations) {
      for (const Access& access : op.accesses) {
        if (access.buffer != buffer || !writes(access.mode)) continue;
        // A download keeps its values on the access that reads them, which comes first.
        std::span<const std::byte> values = op.is_download() ? op.accesses.front().values : access.values;
        access.bytes.for_each([&](ByteRange range) {
          if (range.end > bytes.size()) return;
          const bool is_kept = values.size() >= range.size();
          std::memcpy(&bytes[range.begin], is_kept ? values.data() : &after[range.begin], range.size());
          if (is_kept) values = values.subspan(range.size());
        });
      }
    }
    return bytes;
  }

  void match_by_value(const Array& array, std::optional<BufferId> buffer, const std::vector<Stretch>& stretches) {
    const std::size_t size = array.element_size;
    DeliveredValues delivered(flow_.deliveries(), size);
    HostMade made{array.name};
    std::optional<OpId> writer;
    for (auto stretch = stretches.rbegin(); stretch != stretches.rend(); ++stretch) {
      for (std::size_t i = (stretch->bytes.end + size - 1) / size; i-- > stretch->bytes.begin / size;) {
        if (const Delivery* delivery = delivered.take(element_bits(array.after, i, size))) {
          credit(delivery->delivered_by, delivery->producer);
        } else if (needs_computing(array, i)) {
          made.first = i;
          ++made.count;
          writer = stretch->writer;
        }
      }
    }
    if (made.count == 0 || found_.host_made) return;
    if (writer && buffer) made.at = line_that_wrote(*writer, *buffer, made.first * size);
    found_.host_made = made;
  }

  /// The host may write a zero (an empty bin) or pass an input's element through (an image's border) without a kernel.
  bool needs_computing(const Array& array, std::size_t index) const {
    const std::size_t size = array.element_size;
    const std::uint64_t bits = element_bits(array.after, index, size);
    return bits != 0 && std::none_of(run_.arrays.begin(), run_.arrays.end(), [&](const Array& other) {
             return other.element_size == size && index < other.before.size() / size &&
                    element_bits(other.before, index, size) == bits;
           });
  }

  SourceLine line_that_wrote(OpId id, BufferId buffer, std::uint64_t offset) const {
    const Operation& op = trace_.operations[id];
    const ByteSet byte({offset, offset + 1});
    for (const Access& access : op.accesses) {
      const bool wrote_it = access.buffer == buffer && writes(access.mode) && byte.overlaps(access.bytes);
      if (op.runs_on_host() && wrote_it) return access.at;
    }
    return op.at;
  }

  const CaseRun& run_;
  const Trace& trace_;
  const DataFlow& flow_;
  Provenance found_;
  std::vector<OpId> deliverers_;
};

}  // namespace

bool holds_bytes(std::span<const std::byte> whole, std::span<const std::byte> part) {
  return !whole.empty() && memmem(whole.data(), whole.size(), part.data(), part.size()) != nullptr;
}

std::optional<BufferId> buffer_of(const Trace& trace, const std::string& argument) {
  for (BufferId id = 0; id < trace.buffers.size(); ++id) {
    if (trace.buffers[id].provided && trace.buffers[id].name == argument) return id;
  }
  return std::nullopt;
}

Provenance find_provenance(const CaseRun& run, const DataFlow& flow) { return ProvenanceFinder(run, flow).find(); }

}  // namespace cudalab::rules
