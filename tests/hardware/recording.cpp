#include "tests/hardware/recording.hpp"

#include <fmt/format.h>

#include <cmath>

#include "framework/ptx/arithmetic/form.hpp"
#include "framework/ptx/arithmetic/word_lists.hpp"
#include "framework/support/digest.hpp"
#include "framework/support/error.hpp"

namespace cudalab::probes {
namespace {

constexpr std::string_view kHeading = "cudalab probe results 1: ";
constexpr std::size_t kCasesShown = 4;

std::string digest_of(const Words& words) {
  return '#' + Digest().add({reinterpret_cast<const char*>(words.data()), 8 * words.size()}).hex().substr(0, 12);
}

/// A NaN must be the same NaN, and an infinity the same infinity.
bool is_close(const Probe& probe, std::uint64_t recorded, std::uint64_t found) {
  if (recorded == found || probe.tolerance.exact()) return recorded == found;
  const ptx::lanewise::Type& type = *ptx::lanewise::find_type(probe.outputs[0]);
  for (unsigned element = 0; element < type.elements; ++element) {
    const std::uint64_t a = type.element(recorded, element), b = type.element(found, element);
    if (a == b) continue;
    const double error = std::fabs(ptx::soft::value_of(type.format, a) - ptx::soft::value_of(type.format, b));
    const auto steps = static_cast<double>(a > b ? a - b : b - a);
    if (!std::isfinite(error) || (steps > probe.tolerance.ulps && !(error < probe.tolerance.absolute))) return false;
  }
  return true;
}

std::string describe_case(const Probe& probe, std::size_t word, std::uint64_t recorded, std::uint64_t found) {
  std::string text = fmt::format("\n  result {} of case {} is {:#x}, not {:#x}; inputs:", word / probe.cases,
                                 word % probe.cases, found, recorded);
  for (std::size_t input = 0; input < probe.inputs.size(); ++input) {
    text += fmt::format(" {:#x}", inputs_of(probe)[input * probe.cases + word % probe.cases]);
  }
  return text;
}

}  // namespace

std::string recording_text(std::span<const Probe> probes, const GpuResults& results, bool in_full) {
  std::string text = fmt::format("{}{}\n", kHeading, results.card);
  for (std::size_t i = 0; i < probes.size(); ++i) {
    text += probes[i].name;
    if (in_full || !probes[i].tolerance.exact()) {
      for (const std::uint64_t word : results.outputs[i]) text += fmt::format(" {:x}", word);
    } else {
      text += ' ' + digest_of(results.outputs[i]);
    }
    text += '\n';
  }
  return text;
}

Recording::Recording(std::string_view text) {
  if (!text.starts_with(kHeading)) throw Error(fmt::format("a recording must begin with \"{}\"", kHeading));
  for (const std::string_view line : ptx::split_words(text.substr(text.find('\n') + 1), '\n')) {
    lines_.emplace(line.substr(0, line.find(' ')), line.substr(line.find(' ') + 1));
  }
}

std::string Recording::difference(const Probe& probe, const Words& outputs) const {
  const auto line = lines_.find(probe.name);
  if (line == lines_.end()) return probe.name + " was never recorded";
  if (line->second.starts_with('#')) return line->second == digest_of(outputs) ? "" : probe.name + " differs";
  const auto words = ptx::split_words(line->second, ' ');
  if (words.size() != outputs.size()) return probe.name + " was recorded with another number of results";
  std::size_t wrong = 0;
  std::string cases;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::uint64_t recorded = std::stoull(std::string(words[i]), nullptr, 16);
    if (!is_close(probe, recorded, outputs[i]) && ++wrong <= kCasesShown) {
      cases += describe_case(probe, i, recorded, outputs[i]);
    }
  }
  return wrong == 0 ? "" : fmt::format("{} differs in {} results{}", probe.name, wrong, cases);
}

}  // namespace cudalab::probes
