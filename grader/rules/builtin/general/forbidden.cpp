#include <fmt/format.h>

#include <algorithm>

#include "grader/rules/keys.hpp"

namespace cudalab::rules {

namespace {

/// The first of `names` that begins with one of `prefixes`.
std::optional<std::string> first_with_prefix(const std::vector<std::string>& names,
                                             const std::vector<std::string>& prefixes) {
  for (const std::string& name : names) {
    if (std::any_of(prefixes.begin(), prefixes.end(),
                    [&](const std::string& prefix) { return name.starts_with(prefix); }))
      return name;
  }
  return std::nullopt;
}

}  // namespace

Rule forbidden(Settings& settings) {
  const std::vector<std::string> headers = settings.words("headers", {}), functions = settings.words("functions", {});
  if (headers.empty() && functions.empty()) settings.fail("it needs `headers` or `functions`");
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    if (const std::optional<std::string> header = first_with_prefix(analysis.run.build.included, headers)) {
      return Breach{fmt::format("your code includes <{}>, which this lab does not allow", *header)};
    }
    const std::optional<std::string> function = first_with_prefix(analysis.run.build.imported, functions);
    if (!function) return std::nullopt;
    std::vector<OpId> calls;
    for (OpId id = 0; id < analysis.trace.operations.size(); ++id) {
      if (analysis.op(id).call == *function) calls.push_back(id);
    }
    return analysis.breach(fmt::format("your code uses {}, which this lab does not allow", *function), calls);
  };
}

}  // namespace cudalab::rules
