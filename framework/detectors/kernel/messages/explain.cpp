#include "framework/detectors/kernel/messages/explain.hpp"

#include <algorithm>

namespace cudalab::detectors {
namespace {

using ptx::Fault;
using ptx::FaultKind;

bool on_one_line(const Scene& scene, ptx::Site a, ptx::Site b) {
  if (a == b) return true;
  const SourceLine line = scene.line_of(a);
  return line.known() && line == scene.line_of(b);
}

bool takes_part(const Scene& scene, const Race& race, ptx::Site site) {
  return on_one_line(scene, race.earlier.actor.site, site) || on_one_line(scene, race.later.actor.site, site);
}

/// A race in a kernel of the toolkit is its own affair. So is one on its shared storage, unless a second call needed a
/// barrier for the block: the toolkit knows when it may count on the lanes of a warp.
bool is_toolkits(const Scene& scene, const Race& race) {
  const ptx::Site a = race.earlier.actor.site;
  const ptx::Site b = race.later.actor.site;
  if (!scene.line_of(a).known() && !scene.line_of(b).known()) return true;
  if (!is_shared(race.place) || !scene.in_toolkit(a) || !scene.in_toolkit(b)) return false;
  return on_one_line(scene, a, b) || !race.across_warps();
}

bool is_peek(const Evidence& evidence, const Scene& scene, const Actor& load, const Actor& atomic) {
  if (load.kind != ptx::AccessKind::load || atomic.kind != ptx::AccessKind::atomic || atomic.counts) return false;
  return std::any_of(evidence.peeks.begin(), evidence.peeks.end(),
                     [&](ptx::Site peek) { return on_one_line(scene, peek, load.site); });
}

/// The student's races, without those that only repeat another in an unrolled copy of its lines.
std::vector<Race> students_races(const Evidence& evidence, const Scene& scene) {
  std::set<std::tuple<SourceLine, SourceLine, ptx::AccessKind, ptx::AccessKind, Place, bool, bool>> known;
  std::vector<Race> races;
  for (const Race& race : evidence.races.races()) {
    const Actor& a = race.earlier.actor;
    const Actor& b = race.later.actor;
    if (is_toolkits(scene, race) || is_peek(evidence, scene, a, b) || is_peek(evidence, scene, b, a)) continue;
    const auto entry = known.emplace(scene.line_of(a.site), scene.line_of(b.site), a.kind, b.kind,
                                     race.place >> kOffsetBits, race.across_blocks(), race.across_warps());
    if (entry.second) races.push_back(race);
  }
  return races;
}

bool same_target(const Fault& a, const Fault& b) {
  if (a.object != nullptr && b.object != nullptr) return a.space == b.space && a.object->offset == b.object->offset;
  return a.allocation != nullptr && a.allocation == b.allocation;
}

/// An index made of unwritten bytes leads anywhere.
bool address_was_unwritten(const Evidence& evidence, ptx::Site site) {
  return std::any_of(evidence.faults.begin(), evidence.faults.end(), [&](const Fault& fault) {
    return fault.kind == FaultKind::uninitialized && fault.other_site == site;
  });
}

bool has_diverged(const Evidence& evidence) {
  return std::any_of(evidence.faults.begin(), evidence.faults.end(),
                     [](const Fault& fault) { return fault.kind == FaultKind::barrier_divergence; });
}

/// Bytes are unwritten for a reason that has its own finding: the write is late, or went astray.
bool write_is_accounted_for(const Fault& read, const Evidence& evidence, std::span<const Race> races,
                            const Scene& scene) {
  const auto astray = [&](const Fault& write) {
    return write.kind == FaultKind::out_of_bounds && write.access != ptx::AccessKind::load &&
           same_target(write, read) && !address_was_unwritten(evidence, write.site);
  };
  const auto late = [&](const Race& race) {
    return takes_part(scene, race, read.site) && is_shared(race.place) == (read.space == ptx::Space::shared);
  };
  return has_diverged(evidence) || std::any_of(evidence.faults.begin(), evidence.faults.end(), astray) ||
         std::any_of(races.begin(), races.end(), late);
}

std::vector<Fault> root_faults(const Evidence& evidence, std::span<const Race> races, const Scene& scene) {
  std::vector<Fault> faults = evidence.faults;
  std::erase_if(faults, [&](const Fault& fault) {
    if (fault.kind == FaultKind::uninitialized) return write_is_accounted_for(fault, evidence, races, scene);
    if (fault.kind == FaultKind::absent_lane) return !scene.line_of(fault.site).known();
    if (fault.kind == FaultKind::deadlock) return has_diverged(evidence);
    const bool stray = fault.kind == FaultKind::out_of_bounds || fault.kind == FaultKind::invalid_pointer ||
                       fault.kind == FaultKind::foreign_free || fault.kind == FaultKind::bad_call ||
                       fault.kind == FaultKind::misaligned;
    return stray && address_was_unwritten(evidence, fault.site);
  });
  return faults;
}

/// Whether the fault merely stops the kernel, so that what went wrong before it may be its cause.
bool is_ending(FaultKind kind) { return kind >= FaultKind::assertion; }

}  // namespace

std::vector<Finding> explain(const Evidence& evidence, const Scene& scene, std::optional<ptx::Site> spinning_at) {
  const std::vector<Race> races = has_diverged(evidence) ? std::vector<Race>() : students_races(evidence, scene);
  const auto fault_groups = grouped(root_faults(evidence, races, scene), [&](const Fault& a, const Fault& b) {
    return a.kind == b.kind && (same_target(a, b) || on_one_line(scene, a.site, b.site));
  });
  const auto race_groups = grouped(races, [&](const Race& a, const Race& b) {
    return is_shared(a.place) == is_shared(b.place) &&
           (takes_part(scene, a, b.earlier.actor.site) || takes_part(scene, a, b.later.actor.site));
  });

  std::vector<Finding> findings;
  const auto add = [&](Finding finding) { add_finding(findings, scene.closed(std::move(finding))); };
  for (const auto& group : fault_groups) {
    if (!is_ending(group.front().kind)) add(explain_faults(group, scene));
  }
  for (const auto& group : race_groups) add(explain_races(group, evidence, scene));
  for (const auto& group : fault_groups) {
    if (is_ending(group.front().kind)) add(explain_faults(group, scene));
  }
  if (spinning_at) add(explain_endless_wait(*spinning_at, scene));
  if (evidence.overflowed) add(explain_overflow(scene));
  return findings;
}

}  // namespace cudalab::detectors
