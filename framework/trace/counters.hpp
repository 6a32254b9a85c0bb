#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framework/trace/ids.hpp"
#include "framework/trace/kernel/effort.hpp"
#include "framework/trace/source_line.hpp"

namespace cudalab {

/// The unit in which global memory is moved.
inline constexpr std::uint32_t kSectorBytes = 32;

/// A request is one warp's instruction. Where not said otherwise, the rest count once for each thread.
enum class Counter : std::uint8_t {
  instructions,  ///< Once for each warp.
  thread_instructions,
  double_instructions,   ///< Once for each warp.
  special_instructions,  ///< Once for each warp: division, roots, transcendentals.
  float_products,        ///< Floating-point multiplications and multiply-adds, outside the tensor cores.
  tensor_products,       ///< m * n * k for each matrix product of a warp.
  branches,              ///< Once for each warp, conditional ones only.
  divergent_branches,
  barriers,  ///< Once for each warp.
  shuffles,  ///< Warp shuffles and warp reductions, once for each warp.
  global_loads,
  global_load_bytes,
  global_load_requests,
  global_load_sectors,         ///< Distinct 32-byte sectors of each request.
  global_load_needed_sectors,  ///< The fewest sectors that could hold each request's distinct bytes.
  global_stores,
  global_store_bytes,
  global_store_requests,
  global_store_sectors,
  global_store_needed_sectors,
  global_atomics,
  global_atomic_requests,
  global_atomic_conflicts,  ///< The most lanes of each request on one address, less one.
  constant_load_bytes,
  constant_load_requests,
  constant_load_conflicts,  ///< The different addresses of each request, less one.
  async_copy_bytes,         ///< Copied to shared memory by cp.async and cp.async.bulk.
  stalled_copy_bytes,       ///< Those of them that overlap nothing: see ptx/execute/memory/copy_overlap.hpp.
  shared_load_bytes,
  shared_load_requests,
  shared_store_requests,
  shared_load_conflicts,  ///< Passes over the banks beyond the fewest that the request's width needs.
  shared_store_conflicts,
  shared_atomics,
  shared_atomic_requests,
  shared_atomic_conflicts,
  shared_exchanges,  ///< Reads of shared memory that another thread wrote.
  local_requests,
};
inline constexpr std::size_t kCounterCount = static_cast<std::size_t>(Counter::local_requests) + 1;

class Counters {
 public:
  std::uint64_t& operator[](Counter counter) { return values_[static_cast<std::size_t>(counter)]; }
  std::uint64_t operator[](Counter counter) const { return values_[static_cast<std::size_t>(counter)]; }
  Counters& operator+=(const Counters& other);
  bool operator==(const Counters&) const = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(values_);
  }

 private:
  std::array<std::uint64_t, kCounterCount> values_{};
};

/// What one source line did. Its global accesses are counted apart for each buffer.
struct LineCounters {
  SourceLine at;
  std::optional<BufferId> buffer;
  Counters counters;
  Efforts efforts;
};

/// The enumerator's own spelling, as rules and reports name it.
std::string_view name_of(Counter counter);
std::optional<Counter> counter_named(std::string_view name);
std::vector<std::string> counter_names();

}  // namespace cudalab
