// How often an algorithm goes over its data. A limit on all launches cannot say that, because one pass may need any
// number of small launches beside it, as for a scan.
#include <fmt/format.h>

#include <map>

#include "grader/rules/keys.hpp"

namespace cudalab::rules {

Rule kernel_passes(Settings& settings) {
  const expression::Expression size = required_expression(settings, "size");
  const expression::Expression limit = required_expression(settings, "at_most");
  const Unit unit = unit_setting(settings);
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    std::map<std::string_view, std::vector<OpId>> passes;
    for (const OpId id : analysis.contributing(kKernels)) {
      const std::optional<KernelRecord>& kernel = analysis.op(id).kernel;
      if (kernel && unit.count_in(kernel->totals[Counter::global_store_bytes]) >= analysis.value_of(size))
        passes[kernel->name].push_back(id);
    }
    for (const auto& [name, launches] : passes) {
      if (launches.size() <= analysis.value_of(limit)) continue;
      return analysis.breach(
          fmt::format("`{}` makes {} passes; the limit is {}. A pass is a launch that stores at least {}", name,
                      launches.size(), shown_limit(limit, analysis), shown_limit(size, analysis, unit.name)),
          {launches.front()});
    }
    return std::nullopt;
  };
}

}  // namespace cudalab::rules
