#pragma once

#include <span>

#include "framework/detectors/operations/analysis.hpp"

namespace cudalab::detectors {

FindingKind race_kind(const Analysis& analysis, const Conflict& race);

/// The access itself in host code; otherwise the call.
const SourceLine& line_of(const Analysis& analysis, const BufferUse& touch);

/// Explains the first of the races that one mistake caused, and lists the lines of the rest.
Finding report_race(const Analysis& analysis, std::span<const Conflict> races);

}  // namespace cudalab::detectors
