#include "framework/trace/counters.hpp"

#include <algorithm>

namespace cudalab {
namespace {

struct CounterRow {
  Counter counter;
  std::string_view name;
};

constexpr std::array kCounterRows{
    CounterRow{Counter::instructions, "instructions"},
    CounterRow{Counter::thread_instructions, "thread_instructions"},
    CounterRow{Counter::double_instructions, "double_instructions"},
    CounterRow{Counter::special_instructions, "special_instructions"},
    CounterRow{Counter::float_products, "float_products"},
    CounterRow{Counter::tensor_products, "tensor_products"},
    CounterRow{Counter::branches, "branches"},
    CounterRow{Counter::divergent_branches, "divergent_branches"},
    CounterRow{Counter::barriers, "barriers"},
    CounterRow{Counter::shuffles, "shuffles"},
    CounterRow{Counter::global_loads, "global_loads"},
    CounterRow{Counter::global_load_bytes, "global_load_bytes"},
    CounterRow{Counter::global_load_requests, "global_load_requests"},
    CounterRow{Counter::global_load_sectors, "global_load_sectors"},
    CounterRow{Counter::global_load_needed_sectors, "global_load_needed_sectors"},
    CounterRow{Counter::global_stores, "global_stores"},
    CounterRow{Counter::global_store_bytes, "global_store_bytes"},
    CounterRow{Counter::global_store_requests, "global_store_requests"},
    CounterRow{Counter::global_store_sectors, "global_store_sectors"},
    CounterRow{Counter::global_store_needed_sectors, "global_store_needed_sectors"},
    CounterRow{Counter::global_atomics, "global_atomics"},
    CounterRow{Counter::global_atomic_requests, "global_atomic_requests"},
    CounterRow{Counter::global_atomic_conflicts, "global_atomic_conflicts"},
    CounterRow{Counter::constant_load_bytes, "constant_load_bytes"},
    CounterRow{Counter::constant_load_requests, "constant_load_requests"},
    CounterRow{Counter::constant_load_conflicts, "constant_load_conflicts"},
    CounterRow{Counter::async_copy_bytes, "async_copy_bytes"},
    CounterRow{Counter::stalled_copy_bytes, "stalled_copy_bytes"},
    CounterRow{Counter::shared_load_bytes, "shared_load_bytes"},
    CounterRow{Counter::shared_load_requests, "shared_load_requests"},
    CounterRow{Counter::shared_store_requests, "shared_store_requests"},
    CounterRow{Counter::shared_load_conflicts, "shared_load_conflicts"},
    CounterRow{Counter::shared_store_conflicts, "shared_store_conflicts"},
    CounterRow{Counter::shared_atomics, "shared_atomics"},
    CounterRow{Counter::shared_atomic_requests, "shared_atomic_requests"},
    CounterRow{Counter::shared_atomic_conflicts, "shared_atomic_conflicts"},
    CounterRow{Counter::shared_exchanges, "shared_exchanges"},
    CounterRow{Counter::local_requests, "local_requests"},
};
static_assert(kCounterRows.size() == kCounterCount, "each counter needs one row");

}  // namespace

Counters& Counters::operator+=(const Counters& other) {
  for (std::size_t i = 0; i < kCounterCount; ++i) values_[i] += other.values_[i];
  return *this;
}

std::string_view name_of(Counter counter) {
  return std::ranges::find(kCounterRows, counter, &CounterRow::counter)->name;
}

std::optional<Counter> counter_named(std::string_view name) {
  const auto* const row = std::ranges::find(kCounterRows, name, &CounterRow::name);
  return row == kCounterRows.end() ? std::nullopt : std::optional(row->counter);
}

std::vector<std::string> counter_names() {
  std::vector<std::string> names;
  names.reserve(kCounterRows.size());
  for (const CounterRow& row : kCounterRows) names.emplace_back(row.name);
  return names;
}

}  // namespace cudalab
