#include "grader/rules/keys.hpp"

namespace cudalab::rules {

Rule no_findings(Settings& settings) {
  const std::vector<std::string> kinds = settings.words("kinds", finding_kind_names());
  if (kinds.empty()) settings.fail("it needs `kinds`");
  return [=](const RunAnalysis& analysis) { return analysis.findings_of(kinds); };
}

}  // namespace cudalab::rules
