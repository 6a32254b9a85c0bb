// The counters of loads cannot tell a kernel that goes through a whole array from one whose threads all read the same
// element. The footprint can, because in one launch each byte counts once.
#include <fmt/format.h>

#include <map>

#include "grader/rules/keys.hpp"

namespace cudalab::rules {
namespace {

/// A copy counts once, and not for both its source and its target.
std::uint64_t footprint_bytes(const Operation& op) {
  if (op.kind != OpKind::kernel) return op.bytes;
  std::map<BufferId, ByteSet> touched;
  for (const Access& access : op.accesses) touched[access.buffer] = touched[access.buffer].united(access.bytes);
  std::uint64_t bytes = 0;
  for (const auto& [buffer, set] : touched) bytes += set.size();
  return bytes;
}

}  // namespace

Rule footprint(Settings& settings) {
  const WorkKind work = work_setting(settings, "for", kKernels);
  const expression::Expression limit = required_expression(settings, "at_most");
  const Unit unit = unit_setting(settings);
  const bool unused_too = settings.flag("unused_too").value_or(false);
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    std::vector<OpId> ids;
    for (OpId id = 0; id < analysis.trace.operations.size(); ++id) {
      if (work.includes(analysis.op(id)) && (unused_too || analysis.provenance.contributes[id])) ids.push_back(id);
    }
    std::map<SourceLine, std::uint64_t> by_line;
    std::uint64_t total = 0, of_busiest_line = 0;
    OpId culprit = 0;
    for (const OpId id : ids) {
      const std::uint64_t bytes = footprint_bytes(analysis.op(id));
      total += bytes;
      const std::uint64_t of_line = by_line[analysis.op(id).at] += bytes;
      if (of_line < of_busiest_line) continue;
      of_busiest_line = of_line;
      culprit = id;
    }
    if (ids.empty() || unit.count_in(total) <= analysis.value_of(limit)) return std::nullopt;
    const std::string subject = ids.size() == 1 ? fmt::format("your {} touches", work.singular)
                                                : fmt::format("your {} {} together touch", ids.size(), work.plural);
    return analysis.breach(
        fmt::format("{} {} {} of memory; the limit is {}. Look at {}", subject, shown(unit.count_in(total)), unit.name,
                    shown_limit(limit, analysis, unit.name), analysis.named(culprit)),
        {culprit});
  };
}

}  // namespace cudalab::rules
