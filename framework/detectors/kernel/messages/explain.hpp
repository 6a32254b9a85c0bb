#pragma once

#include <optional>
#include <span>
#include <vector>

#include "framework/detectors/kernel/evidence.hpp"
#include "framework/detectors/kernel/messages/scene.hpp"

namespace cudalab::detectors {

/// One finding for each mistake, root causes first. `spinning_at` is given if the launch ended while it spun.
std::vector<Finding> explain(const Evidence& evidence, const Scene& scene, std::optional<ptx::Site> spinning_at);

/// Words for races, or faults of one kind, that are one mistake. There must be at least one.
Finding explain_races(std::span<const Race> races, const Evidence& evidence, const Scene& scene);
Finding explain_faults(std::span<const ptx::Fault> faults, const Scene& scene);
Finding explain_endless_wait(ptx::Site site, const Scene& scene);
Finding explain_overflow(const Scene& scene);

}  // namespace cudalab::detectors
