#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "grader/rules/keys.hpp"

namespace cudalab::rules {

namespace {

using Chains = std::map<std::uint32_t, std::vector<OpId>>;

/// In each chain, the operations before `id` come first and those after it come last. So only the first operation that
/// is not before `id` needs a test.
bool has_unordered_partner(const Order& order, OpId id, const Chains& partners) {
  return std::any_of(partners.begin(), partners.end(), [&](const auto& chain) {
    const auto next = std::partition_point(chain.second.begin(), chain.second.end(),
                                           [&](OpId other) { return order.before_or_same(other, id); });
    return next != chain.second.end() && !order.before(id, *next);
  });
}

/// An example for the message: an operation that overlaps nothing, and the next partner that does not read its results.
template <class IsPartnerOf>
std::optional<OpPair> example_pair(const RunAnalysis& analysis, const std::vector<OpId>& alone,
                                   const std::vector<OpId>& partners, IsPartnerOf is_partner_of) {
  for (const OpId id : alone) {
    const auto partner =
        std::find_if(std::upper_bound(partners.begin(), partners.end(), id), partners.end(), [&](OpId other) {
          const std::vector<OpId>& sources = analysis.flow.sources(other);
          return is_partner_of(other, id) && !std::binary_search(sources.begin(), sources.end(), id);
        });
    if (partner != partners.end()) return OpPair{id, *partner};
  }
  return std::nullopt;
}

/// The bytes that an operation moves. For a library's call, those that it touches.
std::uint64_t work_bytes(const Operation& op) {
  if (!op.kernel) return op.bytes;
  if (!op.kernel->library) return op.kernel->global_bytes;
  std::uint64_t bytes = 0;
  for (const Access& access : op.accesses) bytes += access.bytes.size();
  return bytes;
}

std::uint64_t work_bytes(const RunAnalysis& analysis, const std::vector<OpId>& ids) {
  std::uint64_t bytes = 0;
  for (const OpId id : ids) bytes += work_bytes(analysis.op(id));
  return bytes;
}

}  // namespace

Rule unordered(Settings& settings) {
  const WorkKind each = work_setting(settings, "each"), with = work_setting(settings, "with");
  const std::optional<expression::Expression> share = settings.expression("share"),
                                              count = settings.expression("count");
  const bool on_other_gpu = settings.flag("other_gpu").value_or(false);
  const bool by_work = word_setting(settings, "of", {"operations", "work"}, "operations") == "work";
  const bool only_if_any = settings.flag("if_any").value_or(false);
  if (by_work && count) settings.fail("`of: work` goes with `share`, not with `count`");
  if (share && count) settings.fail("it takes `share` or `count`, not both");
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    const std::vector<OpId> subjects = analysis.contributing(each), partners = analysis.contributing(with);
    if (subjects.empty() && only_if_any) return std::nullopt;
    if (subjects.empty() || partners.empty()) {
      return none_contributes(subjects.empty() ? each : with);
    }
    const auto is_partner_of = [&](OpId partner, OpId subject) {
      return !on_other_gpu || analysis.gpu_of(partner) != analysis.gpu_of(subject);
    };
    std::map<GpuId, Chains> partners_for_gpu;
    std::vector<OpId> alone;
    for (const OpId id : subjects) {
      const auto [entry, is_new] = partners_for_gpu.try_emplace(analysis.gpu_of(id));
      Chains& chains = entry->second;
      if (is_new) {
        for (const OpId partner : partners) {
          if (is_partner_of(partner, id)) chains[analysis.forced_order.chain_of(partner)].push_back(partner);
        }
      }
      if (!has_unordered_partner(analysis.forced_order, id, chains)) alone.push_back(id);
    }

    const std::uint64_t whole = by_work ? work_bytes(analysis, subjects) : subjects.size();
    const std::uint64_t overlapping = whole - (by_work ? work_bytes(analysis, alone) : alone.size());
    const double least_share = share ? analysis.value_of(*share) : 1;
    const double needed = count ? analysis.value_of(*count) : least_part(least_share, whole);
    if (overlapping >= needed) return std::nullopt;
    const std::string message = fmt::format(
        "{} can run at the same time as {} {}{}; the lower limit is {}",
        by_work ? fmt::format("{}% of the work of your {}", 100 * overlapping / whole, each.plural)
                : part_of(overlapping, whole, each),
        each.name == with.name && !on_other_gpu ? "another" : "any", with.singular,
        on_other_gpu ? " of another GPU" : "", by_work ? fmt::format("{:.3g}%", 100 * least_share) : shown(needed));
    const std::optional<OpPair> pair = example_pair(analysis, alone, partners, is_partner_of);
    return pair ? analysis.needless_order(message + ". For example", *pair) : analysis.breach(message, alone);
  };
}

}  // namespace cudalab::rules
