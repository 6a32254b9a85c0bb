#include "framework/host/tracking/records/vector_clock.hpp"

namespace cudalab::host {

void VectorClock::advance(std::uint64_t number) {
  if (thread_ == 0) thread_ = number;
  latest_[thread_] = number;
  frontier_ = {{thread_, number}};
}

bool VectorClock::includes(Epoch epoch) const {
  const auto found = latest_.find(epoch.thread);
  return found != latest_.end() && found->second >= epoch.number;
}

void SyncObjects::release(const VectorClock& thread, std::uint64_t object) {
  std::vector<Epoch>& held = objects_[object];
  std::erase_if(held, [&](Epoch epoch) { return thread.includes(epoch); });
  held.insert(held.end(), thread.frontier_.begin(), thread.frontier_.end());
}

std::vector<std::uint64_t> SyncObjects::acquire(VectorClock& thread, std::uint64_t object) {
  std::vector<std::uint64_t> learned;
  const auto found = objects_.find(object);
  if (found == objects_.end()) return learned;
  for (const Epoch epoch : found->second) {
    if (thread.includes(epoch)) continue;
    thread.latest_[epoch.thread] = epoch.number;
    std::erase_if(thread.frontier_, [&](Epoch older) { return older.thread == epoch.thread; });
    thread.frontier_.push_back(epoch);
    learned.push_back(epoch.number);
  }
  return learned;
}

}  // namespace cudalab::host
