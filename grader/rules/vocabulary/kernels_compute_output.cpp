#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "framework/support/text.hpp"
#include "grader/rules/vocabulary.hpp"

namespace cudalab::rules {

namespace {

constexpr std::size_t kWindowElements = 8;

bool is_varied(std::span<const std::byte> window, std::size_t size) {
  std::set<std::vector<std::byte>> values;
  for (std::size_t at = 0; at < window.size(); at += size) values.emplace(&window[at], &window[at] + size);
  return values.size() > kWindowElements / 2;
}

/// An upload of bytes that the host made, and that hold `window` before the device has ever delivered it.
std::optional<OpId> upload_holding(const Evidence& evidence, std::span<const std::byte> window) {
  for (const OpId id : evidence.useful(Work::uploads)) {
    const Operation& upload = evidence.op(id);
    const bool untouched_input = upload.copy.from != MemoryKind::pageable && evidence.flow.sources(id).empty();
    const auto holds_it = [&](const Access& access) { return holds_bytes(access.values, window); };
    if (untouched_input || std::none_of(upload.accesses.begin(), upload.accesses.end(), holds_it)) continue;

    const auto given = [&](const Array& array) { return holds_bytes(array.before, window); };
    const std::vector<Delivery>& deliveries = evidence.flow.deliveries();
    const auto came_back = [&](const Delivery& delivery) {
      return delivery.delivered_by < id && holds_bytes(delivery.values, window);
    };
    if (std::any_of(evidence.run.arrays.begin(), evidence.run.arrays.end(), given) ||
        std::any_of(deliveries.begin(), deliveries.end(), came_back)) {
      return std::nullopt;
    }
    return id;
  }
  return std::nullopt;
}

/// The upload that already held the finished output, which kernels then only passed along.
std::optional<OpId> upload_of_the_answer(const Evidence& evidence, const Array& output) {
  const std::size_t size = output.element_size, count = output.after.size() / size;
  if (count < 4 * kWindowElements) return std::nullopt;
  std::optional<OpId> upload;
  for (const std::size_t first : {std::size_t{0}, count / 2, count - kWindowElements}) {
    const std::span<const std::byte> window = output.after.subspan(first * size, kWindowElements * size);
    upload = is_varied(window, size) ? upload_holding(evidence, window) : std::nullopt;
    if (!upload) break;
  }
  return upload;
}

}  // namespace

Rule kernels_compute_output(Settings& /*settings*/) {
  return [](const Evidence& evidence) -> std::optional<Breach> {
    if (const std::optional<HostMade>& made = evidence.provenance.host_made) {
      Breach breach{fmt::format("no kernel made {} of `{}`, the first being {}[{}]", counted(made->count, "element"),
                                made->array, made->array, made->first)};
      if (made->at.known()) {
        breach.message += fmt::format(": line {} put it there, and the device never sent that value", made->at.line);
        breach.lines = {made->at};
      }
      return breach;
    }
    bool has_output = false;
    for (const Array& array : evidence.run.arrays) {
      has_output |= array.is_output;
      if (const auto upload = array.is_output ? upload_of_the_answer(evidence, array) : std::nullopt) {
        return evidence.breach(fmt::format("the host computes `{}`: {} already holds the finished values", array.name,
                                           evidence.named(*upload)),
                               {*upload});
      }
    }
    if (!has_output && evidence.useful(Work::kernels).empty()) return Breach{"no kernel's result reaches the host"};
    return std::nullopt;
  };
}

}  // namespace cudalab::rules
