#pragma once

#include <span>
#include <vector>

#include "framework/detectors/kernel/evidence.hpp"
#include "framework/detectors/kernel/messages/diagnostic_context.hpp"

namespace cudalab::detectors {

/// The races that are worth a finding. It leaves out those that are harmless, those inside NVIDIA's libraries that the
/// caller did not cause, those that follow from another, and those that repeat another in an unrolled loop.
std::vector<Race> students_races(const Evidence& evidence, const DiagnosticContext& context);

/// One finding for each mistake, and only a few in all.
std::vector<Finding> race_findings(std::span<const Race> races, const Evidence& evidence,
                                   const DiagnosticContext& context);

}  // namespace cudalab::detectors
