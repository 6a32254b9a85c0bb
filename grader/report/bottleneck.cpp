#include "grader/report/bottleneck.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "grader/report/text/wording.hpp"

namespace cudalab::report {
namespace {

// In the order of Limiter.
constexpr std::array<std::pair<std::string_view, std::string_view>, kLimiterCount> kLimiters{{
    {"memory", "global memory"},
    {"shared-memory", "shared memory"},
    {"arithmetic", "arithmetic"},
    {"atomics", "atomics"},
    {"latency", "latency"},
    {"occupancy", "low occupancy"},
    {"host-memory", "data in the host's memory"},
    {"launch", "the cost of a launch"},
}};

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

double bandwidth_share(const Bottleneck& found) {
  return ratio(found.bytes / 1e3, found.running_us * found.peak_gb_per_s);
}

Counters counters_at(const KernelRecord& kernel, const SourceLine& at) {
  Counters sum;
  for (const LineCounters& line : kernel.lines) {
    if (line.at == at) sum += line.counters;
  }
  return sum;
}

/// Constant memory has no limiter of its own, because it shares the multiprocessor's cache with global memory.
bool waits_for_constant_memory(const KernelRecord& kernel) {
  const Counters line = counters_at(kernel, kernel.bottleneck.line);
  return kernel.bottleneck.limiter == Limiter::memory &&
         line[Counter::constant_load_conflicts] >
             line[Counter::global_load_sectors] + line[Counter::global_store_sectors];
}

std::string_view occupancy_advice(const KernelRecord& kernel) {
  if (!kernel.bottleneck.blocks_wait) return "if the work can be divided further, use more threads and blocks";
  if (kernel.residency.limit == ResidencyLimit::shared_memory) return "use less shared memory in a block";
  return kernel.residency.limit == ResidencyLimit::registers ? "use fewer registers in a thread" : "use larger blocks";
}

std::string advice_for(const KernelRecord& kernel, const Operation& operation) {
  using enum Counter;
  const Bottleneck& found = kernel.bottleneck;
  const Counters line = counters_at(kernel, found.line);
  const auto sum = [&](Counter a, Counter b) { return static_cast<double>(line[a] + line[b]); };
  const auto share = [&](Counter part, Counter whole) {
    return ratio(static_cast<double>(kernel.totals[part]), static_cast<double>(kernel.totals[whole]));
  };
  switch (found.limiter) {
    case Limiter::memory:
      if (waits_for_constant_memory(kernel))
        return "the threads of a warp read different addresses, so they take turns; let them all read the same one";
      if (const double waste = ratio(sum(global_load_sectors, global_store_sectors),
                                     sum(global_load_needed_sectors, global_store_needed_sectors));
          waste > 1.6) {
        return fmt::format(
            "it moves {:.0f} times the sectors that it needs; {}", waste,
            kernel.totals[tensor_products] > 0
                ? "move whole rows of a tile through shared memory, with neighbouring threads on neighbouring elements"
                : "let neighbouring threads use neighbouring elements");
      }
      if (bandwidth_share(found) > 0.55)
        return "the kernel is near the speed of memory, so only moving fewer bytes can make it faster";
      if (line[local_requests] > 0)
        return "it uses local memory; an array in a thread stays in registers only if its indices are known when it is "
               "compiled";
      return "threads load the same data many times; load it once into shared memory or registers";
    case Limiter::shared_memory:
      if (sum(shared_load_conflicts, shared_store_conflicts) > sum(shared_load_requests, shared_store_requests) / 4) {
        return "it has bank conflicts; pad the rows of the array, or change which lane uses which element";
      }
      // The barriers of a pipeline are made of atomics too.
      if (line[shared_atomics] > 0 && kernel.totals[async_copy_bytes] == 0)
        return "lanes wait for each other's atomics; give them more copies to update";
      return "it uses shared memory, shuffles or barriers very often; keep values in registers, and give each thread "
             "more outputs";
    case Limiter::arithmetic:
      if (share(thread_instructions, instructions) < 20)
        return "many lanes are idle because of divergence; let the threads of a warp take the same branches";
      if (share(double_instructions, instructions) > 0.2)
        return "it computes in `double`; use `float` if that is exact enough, and write constants as 0.5f";
      return "it runs the most instructions; move work out of loops, and avoid divisions";
    case Limiter::atomics:
      return "atomics on the same address take turns; combine the values in each warp or block first";
    case Limiter::latency:
      return "warps wait here for earlier results; give each thread several loads that do not depend on each other";
    case Limiter::occupancy:
      return fmt::format("the launch fills {:.0f}% of the GPU, so too few warps hide this line's waiting; {}",
                         std::max(1.0F, 100 * found.occupancy), occupancy_advice(kernel));
    case Limiter::host_memory:
      return operation.pages.to_device + operation.pages.created > 0
                 ? "managed memory moves to the GPU page by page; before the launch, call cudaMemPrefetchAsync for "
                   "each allocation that it uses, however small"
                 : "it uses pinned memory through the slow link to the host; copy the data to the device first";
    case Limiter::launch:
      if (found.many_blocks) return "use larger blocks, or give each thread more elements";
      break;
  }
  return {};
}

std::string roofline_text(const Bottleneck& found) {
  if (found.limiter == Limiter::launch || found.bytes <= 0) return {};
  const auto percent = [](double share) {
    return share < 0.01 ? std::string("under 1%") : fmt::format("{:.0f}%", 100 * std::min(share, 1.0));
  };
  std::string text = fmt::format("it uses {} of the memory bandwidth", percent(bandwidth_share(found)));
  if (found.flops <= 0 || found.peak_gflops <= 0) return text;
  return text + fmt::format(" and {} of the arithmetic, at {:.3g} FLOPs per byte",
                            percent(ratio(found.flops / 1e3, found.running_us * found.peak_gflops)),
                            found.flops / found.bytes);
}

}  // namespace

std::string_view name_of(Limiter limiter) { return kLimiters.at(static_cast<std::size_t>(limiter)).first; }

std::string_view limiter_text(Limiter limiter) { return kLimiters.at(static_cast<std::size_t>(limiter)).second; }

std::vector<KernelLimit> kernel_limits(const Trace& trace) {
  if (trace.clock == ClockKind::measured) return {};
  std::map<std::string_view, std::pair<KernelLimit, const Operation*>> by_name;
  for (const Operation& operation : trace.operations) {
    if (!operation.kernel || operation.kernel->lines.empty()) continue;
    auto& [limit, longest] = by_name[operation.kernel->name];
    ++limit.launches;
    limit.total_us += operation.end_us - operation.start_us;
    if (limit.longest != nullptr && operation.kernel->bottleneck.running_us <= limit.longest->bottleneck.running_us)
      continue;
    limit.longest = &*operation.kernel;
    longest = &operation;
  }
  std::vector<KernelLimit> limits;
  for (auto& [name, entry] : by_name) {
    auto& [limit, operation] = entry;
    const Bottleneck& found = limit.longest->bottleneck;
    limit.summary =
        fmt::format("`{}` is limited by {}", name,
                    waits_for_constant_memory(*limit.longest) ? "constant memory" : limiter_text(found.limiter));
    if (found.limiter == Limiter::launch)
      limit.summary += found.many_blocks ? ", because it has so many blocks" : ", because it has so little work";
    limit.roofline = roofline_text(found);
    limit.line = found.line;
    limit.advice = advice_for(*limit.longest, *operation);
    limits.push_back(std::move(limit));
  }
  std::ranges::stable_sort(limits, std::greater(), &KernelLimit::total_us);
  return limits;
}

}  // namespace cudalab::report
