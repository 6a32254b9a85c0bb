#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "framework/support/text.hpp"
#include "grader/rules/keys.hpp"

namespace cudalab::rules {

namespace {

// To see whether an upload already held the answer, three short windows of the output are searched for in it.
constexpr std::size_t kWindowElements = 8;

/// A window with few different values could match by chance.
bool is_varied(std::span<const std::byte> window, std::size_t size) {
  std::set<std::vector<std::byte>> values;
  for (std::size_t at = 0; at < window.size(); at += size) values.emplace(&window[at], &window[at] + size);
  return values.size() > kWindowElements / 2;
}

/// An upload of bytes that the host made, and that hold `window` before the device has ever delivered it.
std::optional<OpId> upload_holding(const RunAnalysis& analysis, std::span<const std::byte> window) {
  for (const OpId id : analysis.contributing(kUploads)) {
    const Operation& upload = analysis.op(id);
    const bool untouched_input = upload.copy.from != MemoryKind::pageable && analysis.flow.sources(id).empty();
    const auto holds_it = [&](const Access& access) { return holds_bytes(access.values, window); };
    if (untouched_input || std::none_of(upload.accesses.begin(), upload.accesses.end(), holds_it)) continue;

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

/// The upload that already held the finished output, which kernels then only passed along.
std::optional<OpId> upload_of_the_answer(const RunAnalysis& analysis, const Array& output) {
  const std::size_t size = output.element_size, count = output.after.size() / size;
  if (count < 4 * kWindowElements) return std::nullopt;
  std::optional<OpId> upload;
  for (const std::size_t first : {std::size_t{0}, count / 2, count - kWindowElements}) {
    const std::span<const std::byte> window = output.after.subspan(first * size, kWindowElements * size);
    upload = is_varied(window, size) ? upload_holding(analysis, window) : std::nullopt;
    if (!upload) break;
  }
  return upload;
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
      if (const auto upload = array.is_output ? upload_of_the_answer(analysis, array) : std::nullopt) {
        return analysis.breach(
            fmt::format("the host computes `{}`, and the kernels only pass it on: {} already holds the finished values",
                        array.name, analysis.named(*upload)),
            {*upload});
      }
    }
    if (!has_output && analysis.contributing(kKernels).empty())
      return Breach{"the host never receives a result from a kernel"};
    return std::nullopt;
  };
}

}  // namespace cudalab::rules
