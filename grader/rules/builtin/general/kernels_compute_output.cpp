#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "framework/support/text.hpp"
#include "grader/rules/keys.hpp"

namespace cudalab::rules {

namespace {

// To see whether the host sent the answer, three short windows of the output are searched for in what it sent.
constexpr std::size_t kWindowElements = 8;

/// A window with few different values could match by chance.
bool is_varied(std::span<const std::byte> window, std::size_t size) {
  std::set<std::vector<std::byte>> values;
  for (std::size_t at = 0; at < window.size(); at += size) values.emplace(&window[at], &window[at] + size);
  return values.size() > kWindowElements / 2;
}

/// Whether the operation gives the device bytes that the host may have made: an upload, or host code that writes to
/// managed or mapped memory. An upload straight from a pinned input does not.
bool sends_host_bytes(const RunAnalysis& analysis, OpId id) {
  const Operation& operation = analysis.op(id);
  if (!operation.is_upload()) return operation.runs_on_host();
  return operation.copy.from == MemoryKind::pageable || !analysis.flow.sources(id).empty();
}

/// An operation that gives the device `window` before the device has ever delivered it.
std::optional<OpId> sender_of(const RunAnalysis& analysis, std::span<const std::byte> window) {
  for (OpId id = 0; id < analysis.provenance.contributes.size(); ++id) {
    if (!analysis.provenance.contributes[id] || !sends_host_bytes(analysis, id)) continue;
    const auto holds_it = [&](const Access& access) { return holds_bytes(access.values, window); };
    if (std::ranges::none_of(analysis.op(id).accesses, holds_it)) continue;

    const auto given = [&](const Array& array) { return holds_bytes(array.before, window); };
    const std::vector<Delivery>& deliveries = analysis.flow.deliveries();
    const auto came_back = [&](const Delivery& delivery) {
      return delivery.delivered_by < id && holds_bytes(delivery.values, window);
    };
    if (std::any_of(analysis.run.arrays.begin(), analysis.run.arrays.end(), given) ||
        std::any_of(deliveries.begin(), deliveries.end(), came_back)) {
      return std::nullopt;
    }
    return id;
  }
  return std::nullopt;
}

/// The operation that gave the device the finished output, which kernels then only passed along.
std::optional<OpId> sender_of_the_answer(const RunAnalysis& analysis, const Array& output) {
  const std::size_t size = output.element_size, count = output.after.size() / size;
  if (count < 4 * kWindowElements) return std::nullopt;
  std::optional<OpId> sender;
  for (const std::size_t first : {std::size_t{0}, count / 2, count - kWindowElements}) {
    const std::span<const std::byte> window = output.after.subspan(first * size, kWindowElements * size);
    sender = is_varied(window, size) ? sender_of(analysis, window) : std::nullopt;
    if (!sender) break;
  }
  return sender;
}

}  // namespace

Rule kernels_compute_output(Settings& /*settings*/) {
  return [](const RunAnalysis& analysis) -> std::optional<Breach> {
    if (const std::optional<HostMade>& made = analysis.provenance.host_made) {
      Breach breach{fmt::format("{} of `{}` did not come from a kernel. The first is {}[{}]",
                                counted(made->count, "element"), made->array, made->array, made->first)};
      if (made->at.known()) {
        breach.message +=
            fmt::format(": the host wrote it at line {}, and no kernel had computed that value", made->at.line);
        breach.lines = {made->at};
      }
      return breach;
    }
    bool has_output = false;
    for (const Array& array : analysis.run.arrays) {
      has_output |= array.is_output;
      if (const auto sender = array.is_output ? sender_of_the_answer(analysis, array) : std::nullopt) {
        return analysis.breach(
            fmt::format("the host computes `{}`, and the kernels only pass it on: {} already holds the finished values",
                        array.name, analysis.named(*sender)),
            {*sender});
      }
    }
    if (!has_output && analysis.contributing(kKernels).empty())
      return Breach{"the host never receives a result from a kernel"};
    return std::nullopt;
  };
}

}  // namespace cudalab::rules
