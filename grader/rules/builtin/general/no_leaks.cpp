#include "grader/rules/keys.hpp"

namespace cudalab::rules {

Rule no_leaks(Settings& /*settings*/) {
  return [](const RunAnalysis& analysis) { return analysis.findings_of({std::string(name_of(FindingKind::leak))}); };
}

}  // namespace cudalab::rules
