#pragma once

#include <optional>
#include <vector>

#include "framework/detectors/kernel/evidence.hpp"
#include "framework/detectors/kernel/messages/diagnostic_context.hpp"

namespace cudalab::detectors {

/// One finding for each mistake, root causes first. `spinning_at` is given if the launch ended while it spun.
std::vector<Finding> launch_findings(const Evidence& evidence, const DiagnosticContext& context,
                                     std::optional<ptx::Site> spinning_at);

}  // namespace cudalab::detectors
