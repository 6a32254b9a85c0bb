#pragma once

#include <span>
#include <string>

#include "framework/detectors/kernel/evidence.hpp"
#include "framework/detectors/kernel/messages/diagnostic_context.hpp"

namespace cudalab::detectors {

/// Unordered races that come from one mistake.
struct RaceGroup {
  const Race& race;  ///< The one that says most about the mistake.
  std::span<const Race> races;
  const Evidence& evidence;
  const DiagnosticContext& context;

  int line(ptx::Site site) const { return context.line_of(site).line; }
  bool is_on_one_line(const Race& one) const {
    return context.on_one_line(one.earlier.record.site, one.later.record.site);
  }
  /// Whether threads read, change and write back one element, as in `total += x`.
  bool loses_updates() const;
};

struct Advice {
  std::string why;  ///< Why nothing orders the two accesses.
  std::string help;
};

Advice advice_for(const RaceGroup& group);

/// Whether both sides are atomics, and race only because one has block scope.
bool has_narrow_atomic(const Race& race);

/// "`__threadfence()`" between blocks, and "`__threadfence_block()`" inside one.
std::string_view fence_for(const Race& race);

}  // namespace cudalab::detectors
