#pragma once

#include <optional>
#include <string>

#include "framework/trace/order.hpp"

namespace cudalab {

/// The event_record that an event_wait waits for, or nothing when its event had not been recorded.
std::optional<OpId> awaited_record(const Operation& wait);

/// What makes one operation wait for another.
struct OrderCause {
  OpId culprit = 0;  ///< The call to change.
  std::string why;   ///< "cudaStreamSynchronize at line 31 makes the host wait in between"
};

/// `pair.earlier` must happen before `pair.later`.
OrderCause explain_order(const Trace& trace, const Order& order, OpPair pair);

}  // namespace cudalab
