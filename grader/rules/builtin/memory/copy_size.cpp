#include <fmt/format.h>

#include <algorithm>

#include "grader/rules/keys.hpp"

namespace cudalab::rules {

namespace {

/// Whether a copy that is larger than `most` bytes moves more than `most` bytes of any one array. A copy from or to a
/// staging buffer may be larger, because it can hold a piece of each array.
bool moves_too_much(const RunAnalysis& analysis, const Operation& copy, std::uint64_t most) {
  const auto is_argument = [&](const Access& access) { return analysis.trace.buffers[access.buffer].provided; };
  if (std::any_of(copy.accesses.begin(), copy.accesses.end(), is_argument)) return true;

  std::uint64_t allowed = 0;
  for (const Array& array : analysis.run.arrays) {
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
  const WorkKind work = work_setting(settings, "for", kCopies);
  const expression::Expression limit = required_expression(settings, "at_most");
  const Unit unit = unit_setting(settings);
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    const auto most = static_cast<std::uint64_t>(std::max(0.0, analysis.value_of(limit) * unit.bytes));
    for (const OpId id : analysis.contributing(work)) {
      if (analysis.op(id).bytes <= most || !moves_too_much(analysis, analysis.op(id), most)) continue;
      return analysis.breach(
          fmt::format("{} moves {} {}; the limit for one copy of one array is {}", analysis.named(id),
                      shown(unit.count_in(analysis.op(id).bytes)), unit.name, shown_limit(limit, analysis, unit.name)),
          {id});
    }
    return std::nullopt;
  };
}

}  // namespace cudalab::rules
