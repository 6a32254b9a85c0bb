#include "framework/emulator/process/loop_timer.hpp"

#include <algorithm>
#include <utility>

namespace cudalab::emulator {

void LoopTimer::begin_call(protocol::CallSiteId id, const CallSite& site) {
  if (seconds_ >= static_cast<double>(journal_.limits().run_seconds) && !calls_.empty()) {
    const auto busiest = std::ranges::max_element(calls_, {}, [](const auto& entry) { return entry.second.seconds; });
    journal_.stop(detectors::calls_out_of_time(busiest->second.call, journal_.limits()));
  }
  const auto [entry, is_first] = calls_.try_emplace(id);
  if (is_first) entry->second.call = {site.call, site.at};
  latest_ = is_first ? nullptr : &entry->second;
  resume_work();
}

void LoopTimer::end_work() {
  const std::optional<double> since = std::exchange(counting_since_, std::nullopt);
  if (!since) return;
  const double spent = clock_() - *since;
  latest_->seconds += spent;
  seconds_ += spent;
}

}  // namespace cudalab::emulator
