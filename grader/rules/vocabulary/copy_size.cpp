#include <fmt/format.h>

#include <algorithm>

#include "grader/rules/vocabulary.hpp"

namespace cudalab::rules {

namespace {

/// Whether a copy of more than `most` bytes has more than that of any one array. Through a staging buffer, it may hold
/// a piece of each.
bool moves_too_much(const Evidence& evidence, const Operation& copy, std::uint64_t most) {
  const auto is_argument = [&](const Access& access) { return evidence.trace.buffers[access.buffer].provided; };
  if (std::any_of(copy.accesses.begin(), copy.accesses.end(), is_argument)) return true;

  std::uint64_t allowed = 0;
  for (const Array& array : evidence.run.arrays) {
    if (copy.is_download() && !array.is_output) continue;
    allowed += most;
    const std::size_t too_many = most + array.element_size;
    for (const Access& access : copy.accesses) {
      const std::span<const std::byte> values = access.values;
      if (values.size() >= too_many &&
          holds_bytes(copy.is_download() ? array.after : array.before, values.first(too_many)))
        return true;
    }
  }
  return copy.bytes > allowed;
}

}  // namespace

Rule copy_size(Settings& settings) {
  const Work work = work_setting(settings, "for", Work::copies);
  const expression::Expression limit = required_expression(settings, "at_most");
  return [=](const Evidence& evidence) -> std::optional<Breach> {
    const auto most = static_cast<std::uint64_t>(std::max(0.0, evidence.value_of(limit)));
    for (const OpId id : evidence.useful(work)) {
      if (evidence.op(id).bytes <= most || !moves_too_much(evidence, evidence.op(id), most)) continue;
      return evidence.breach(fmt::format("{} moves {} bytes; the most for one array is {}", evidence.named(id),
                                         evidence.op(id).bytes, most),
                             {id});
    }
    return std::nullopt;
  };
}

}  // namespace cudalab::rules
