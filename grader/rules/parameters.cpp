#include "grader/rules/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "framework/support/text.hpp"

namespace cudalab::rules {

Bounds::Bounds(Settings& settings) : least_(settings.expression("at_least")), most_(settings.expression("at_most")) {
  if (!least_ && !most_) settings.fail("it needs `at_least` or `at_most`");
}

std::optional<std::string> Bounds::broken_by(double value, const Evidence& evidence) const {
  if (least_ && value < evidence.value_of(*least_)) return "the least is " + shown(evidence.value_of(*least_));
  if (most_ && value > evidence.value_of(*most_)) return "the most is " + shown(evidence.value_of(*most_));
  return std::nullopt;
}

expression::Expression required_expression(Settings& settings, const std::string& key) {
  std::optional<expression::Expression> expression = settings.expression(key);
  if (!expression) settings.fail(fmt::format("it needs `{}`", key));
  return std::move(*expression);
}

std::size_t choice(Settings& settings, const std::string& key, const std::vector<std::string>& allowed,
                   std::optional<std::size_t> fallback) {
  const std::vector<std::string> words = settings.words(key, allowed);
  if (words.empty() && fallback) return *fallback;
  if (words.size() != 1) settings.fail(fmt::format("`{}` must be one of {}", key, listed(allowed, "or")));
  return std::find(allowed.begin(), allowed.end(), words.front()) - allowed.begin();
}

std::vector<std::string> work_names() { return {"kernels", "uploads", "downloads", "copies"}; }

Work work_setting(Settings& settings, const std::string& key, std::optional<Work> fallback) {
  std::optional<std::size_t> place;
  if (fallback) place = static_cast<std::size_t>(*fallback);
  return static_cast<Work>(choice(settings, key, work_names(), place));
}

std::vector<std::string> memory_setting(Settings& settings, const std::string& key) {
  const std::vector<std::string> allowed{"device", "pinned", "managed", "pageable"};
  std::vector<std::string> words = settings.words(key, allowed);
  if (words.empty()) settings.fail(fmt::format("it needs `{}`: {}", key, listed(allowed, "or")));
  return words;
}

std::string memory_word(MemoryKind kind) {
  if (kind == MemoryKind::pageable) return "pageable";
  if (kind == MemoryKind::managed) return "managed";
  return on_host(kind) ? "pinned" : "device";
}

std::string spoken(const std::vector<std::string>& names) {
  std::string text = listed(names);
  std::replace(text.begin(), text.end(), '_', ' ');
  return text;
}

std::string shown(double value) { return fmt::format("{:.{}f}", value, value == std::floor(value) ? 0 : 2); }

}  // namespace cudalab::rules
