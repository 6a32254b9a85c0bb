#include "framework/host/tracking/records/handovers.hpp"

namespace cudalab::host {

void Knowledge::reach(std::uint64_t number) {
  if (origin_ == 0) origin_ = number;
  latest_[origin_] = number;
  frontier_ = {{origin_, number}};
}

bool Knowledge::knows(Milestone milestone) const {
  const auto found = latest_.find(milestone.origin);
  return found != latest_.end() && found->second >= milestone.number;
}

void Handovers::release(const Knowledge& thread, std::uint64_t object) {
  std::vector<Milestone>& held = objects_[object];
  std::erase_if(held, [&](Milestone milestone) { return thread.knows(milestone); });
  held.insert(held.end(), thread.frontier_.begin(), thread.frontier_.end());
}

std::vector<std::uint64_t> Handovers::acquire(Knowledge& thread, std::uint64_t object) {
  std::vector<std::uint64_t> learned;
  const auto found = objects_.find(object);
  if (found == objects_.end()) return learned;
  for (const Milestone milestone : found->second) {
    if (thread.knows(milestone)) continue;
    thread.latest_[milestone.origin] = milestone.number;
    std::erase_if(thread.frontier_, [&](Milestone older) { return older.origin == milestone.origin; });
    thread.frontier_.push_back(milestone);
    learned.push_back(milestone.number);
  }
  return learned;
}

}  // namespace cudalab::host
