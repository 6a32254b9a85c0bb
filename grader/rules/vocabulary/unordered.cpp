#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "grader/rules/vocabulary.hpp"

namespace cudalab::rules {

namespace {

using Chains = std::map<std::uint32_t, std::vector<OpId>>;

bool has_unordered_partner(const Order& order, OpId id, const Chains& partners) {
  return std::any_of(partners.begin(), partners.end(), [&](const auto& chain) {
    const auto next = std::partition_point(chain.second.begin(), chain.second.end(),
                                           [&](OpId other) { return order.before_or_same(other, id); });
    return next != chain.second.end() && !order.before(id, *next);
  });
}

/// A pair that had no reason to be ordered: an operation that overlaps nothing, and the next partner that does not
/// read its results.
std::optional<OpPair> telling_pair(const Evidence& evidence, const std::vector<OpId>& alone,
                                   const std::vector<OpId>& partners) {
  for (const OpId id : alone) {
    const auto partner =
        std::find_if(std::upper_bound(partners.begin(), partners.end(), id), partners.end(), [&](OpId other) {
          const std::vector<OpId>& sources = evidence.flow.sources(other);
          return !std::binary_search(sources.begin(), sources.end(), id);
        });
    if (partner != partners.end()) return OpPair{id, *partner};
  }
  return std::nullopt;
}

}  // namespace

Rule unordered(Settings& settings) {
  const Work each = work_setting(settings, "each"), with = work_setting(settings, "with");
  const std::optional<expression::Expression> share = settings.expression("share"),
                                              count = settings.expression("count");
  if (share && count) settings.fail("it takes `share` or `count`, not both");
  return [=](const Evidence& evidence) -> std::optional<Breach> {
    const std::vector<OpId> subjects = evidence.useful(each), partners = evidence.useful(with);
    if (subjects.empty() || partners.empty()) {
      return no_useful(subjects.empty() ? each : with);
    }
    Chains chains;
    for (const OpId id : partners) chains[evidence.forced_order.chain_of(id)].push_back(id);
    std::vector<OpId> alone;
    std::copy_if(subjects.begin(), subjects.end(), std::back_inserter(alone),
                 [&](OpId id) { return !has_unordered_partner(evidence.forced_order, id, chains); });

    const std::size_t overlapping = subjects.size() - alone.size();
    constexpr double kRounding = 1e-9;  // 0.55 * 100 is a little over 55.
    const double needed = count ? evidence.value_of(*count)
                                : std::ceil((share ? evidence.value_of(*share) : 1) * subjects.size() - kRounding);
    if (overlapping >= needed) return std::nullopt;
    const std::string message =
        fmt::format("{} can run beside {} {}, and {} must", share_of(overlapping, subjects.size(), each),
                    each == with ? "another" : "any", noun_of(with), shown(needed));
    const std::optional<OpPair> pair = telling_pair(evidence, alone, partners);
    return pair ? evidence.needless_order(message, *pair) : evidence.breach(message, alone);
  };
}

}  // namespace cudalab::rules
