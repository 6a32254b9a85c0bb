// `kernels-compute-output` finds a last step on the host. This rule finds a step in the middle: data comes back from
// the device, the host computes with it, and the result goes back into the output's data flow.
//
// Host code is not traced value by value, so the rule looks at what the host gives to the device after it has received
// something. An upload keeps its values, and is accepted if the host can have copied all of them. A write to managed or
// mapped memory keeps none, and is accepted only if it is as small as a counter. With `before_kernels`, the same test
// of an upload also finds a first step on the host.
#include <fmt/format.h>

#include <cstring>
#include <unordered_set>

#include "grader/rules/keys.hpp"

namespace cudalab::rules {
namespace {

constexpr std::uint64_t kCounterBytes = 8;
constexpr std::uint64_t kParameterBytes = 256;  ///< Before the first kernel, the host may upload this much of its own.

template <class Visit>
void for_each_word(std::span<const std::byte> bytes, Visit visit) {
  for (std::uint32_t word = 0; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    visit(word);
  }
}

/// Whether `values` has a 32-bit word that the host cannot have copied from an input, from the device, or from a
/// variable of the case. Words of all zeros or all ones come from clearing and from widening a signed number.
bool has_new_value(const RunAnalysis& analysis, OpId upload, std::span<const std::byte> values) {
  std::vector<std::span<const std::byte>> known;
  known.reserve(analysis.run.arrays.size());
  for (const Array& array : analysis.run.arrays) known.push_back(array.before);
  for (const Delivery& delivery : analysis.flow.deliveries()) {
    if (delivery.delivered_by < upload) known.push_back(delivery.values);
  }
  if (std::any_of(known.begin(), known.end(), [&](const auto& bytes) { return holds_bytes(bytes, values); }))
    return false;

  std::unordered_set<std::uint32_t> words;
  for_each_word(values, [&](std::uint32_t word) {
    if (word != 0 && word != ~0U) words.insert(word);
  });
  for (const auto& [name, value] : analysis.run.variables)
    std::erase_if(words, [&, number = value](std::uint32_t word) { return word == number; });
  for (const std::span<const std::byte> bytes : known) {
    if (!words.empty()) for_each_word(bytes, [&](std::uint32_t word) { words.erase(word); });
  }
  return !words.empty();
}

bool receives_from_device(const RunAnalysis& analysis, OpId id) {
  const std::vector<OpId>& sources = analysis.flow.sources(id);
  const auto is_on_device = [&](OpId source) { return analysis.op(source).is_work(); };
  return analysis.op(id).is_download() ||
         (analysis.op(id).runs_on_host() && std::any_of(sources.begin(), sources.end(), is_on_device));
}

/// For each operation, whether a contributing kernel or a copy inside the device reads what it wrote.
std::vector<bool> read_in_place(const RunAnalysis& analysis) {
  std::vector<bool> is_read(analysis.trace.operations.size());
  for (OpId id = 0; id < is_read.size(); ++id) {
    const Operation& op = analysis.op(id);
    if (!analysis.provenance.contributes[id] || !op.is_work() || kCopies.includes(op)) continue;
    for (const OpId source : analysis.flow.sources(id)) is_read[source] = true;
  }
  return is_read;
}

std::optional<Breach> first_step_on_host(const RunAnalysis& analysis) {
  for (const OpId id : analysis.contributing(kUploads)) {
    for (const Access& access : analysis.op(id).accesses) {
      if (!writes(access.mode) || access.values.size() <= kParameterBytes ||
          !has_new_value(analysis, id, access.values))
        continue;
      return analysis.breach(
          fmt::format("the host does a part of the computation: {} sends values that are not in the input",
                      analysis.named(id)),
          {id});
    }
  }
  return std::nullopt;
}

}  // namespace

Rule no_host_computation(Settings& settings) {
  const bool before_kernels = settings.flag("before_kernels").value_or(false);
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    const std::vector<bool> is_read_in_place = read_in_place(analysis);
    std::vector<OpId> receivers;
    for (OpId id = 0; id < analysis.trace.operations.size(); ++id) {
      if (receives_from_device(analysis, id)) receivers.push_back(id);
      const Operation& op = analysis.op(id);
      if (!analysis.provenance.contributes[id] || !(op.is_upload() || op.runs_on_host())) continue;
      const auto receiver = std::find_if(receivers.rbegin(), receivers.rend(),
                                         [&](OpId earlier) { return analysis.order.before_or_same(earlier, id); });
      if (receiver == receivers.rend()) continue;
      for (const Access& access : op.accesses) {
        if (!writes(access.mode)) continue;
        if (op.is_upload() && !access.values.empty() && has_new_value(analysis, id, access.values)) {
          return analysis.breach(
              fmt::format("the host does a part of the computation: after {}, {} sends values that no kernel computed",
                          analysis.named(*receiver), analysis.named(id)),
              {*receiver, id});
        }
        if (op.runs_on_host() && is_read_in_place[id] && access.bytes.size() > kCounterBytes) {
          return Breach{fmt::format("the host does a part of the computation: it receives data from the device, and "
                                    "then line {} writes values to {} for the device to use",
                                    access.at.line, short_name(analysis.trace.buffers[access.buffer])),
                        {access.at}};
        }
      }
    }
    return before_kernels ? first_step_on_host(analysis) : std::nullopt;
  };
}

}  // namespace cudalab::rules
