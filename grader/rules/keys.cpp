#include "grader/rules/keys.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "framework/support/text.hpp"

namespace cudalab::rules {

namespace {

/// A large limit is on a count, so `round` makes it the nearest whole number that is allowed.
std::string limit_text(const expression::Expression& limit, const RunAnalysis& analysis, std::string_view unit,
                       double (*round)(double)) {
  const double value = analysis.value_of(limit);
  if (unit == "%") return fmt::format("{:.3g}%", 100 * value);
  std::string text = shown(value >= 100 ? round(value) : value);
  if (!unit.empty()) text += fmt::format(" {}", unit);
  if (!limit.names().empty()) text += fmt::format(" ({})", limit.text());
  return text;
}

}  // namespace

Bounds::Bounds(Settings& settings) : least_(settings.expression("at_least")), most_(settings.expression("at_most")) {
  if (!least_ && !most_) settings.fail("it needs `at_least` or `at_most`");
}

std::optional<std::string> Bounds::broken_by(double value, const RunAnalysis& analysis, std::string_view unit) const {
  if (least_ && value < analysis.value_of(*least_))
    return "the lower limit is " + limit_text(*least_, analysis, unit, std::ceil);
  if (most_ && value > analysis.value_of(*most_)) return "the limit is " + shown_limit(*most_, analysis, unit);
  return std::nullopt;
}

double Bounds::excess(double value, const RunAnalysis& analysis) const {
  if (least_ && value < analysis.value_of(*least_)) return value - analysis.value_of(*least_);
  return most_ ? std::max(0.0, value - analysis.value_of(*most_)) : 0;
}

std::string shown_limit(const expression::Expression& limit, const RunAnalysis& analysis, std::string_view unit) {
  return limit_text(limit, analysis, unit, std::floor);
}

Unit unit_setting(Settings& settings) {
  constexpr std::array<Unit, 6> kUnits{
      {{"bytes", 1}, {"shorts", 2}, {"ints", 4}, {"floats", 4}, {"longs", 8}, {"doubles", 8}}};
  return row_setting(settings, "unit", kUnits, "bytes");
}

expression::Expression required_expression(Settings& settings, const std::string& key) {
  std::optional<expression::Expression> expression = settings.expression(key);
  if (!expression) settings.fail(fmt::format("it needs `{}`", key));
  return std::move(*expression);
}

std::string word_setting(Settings& settings, const std::string& key, const std::vector<std::string>& allowed,
                         std::string_view fallback) {
  const std::vector<std::string> words = settings.words(key, allowed);
  if (words.empty() && !fallback.empty()) return std::string(fallback);
  if (words.size() != 1) settings.fail(fmt::format("`{}` must be one of {}", key, listed(allowed, "or")));
  return words.front();
}

WorkKind work_setting(Settings& settings, const std::string& key, const WorkKind& fallback) {
  return row_setting(settings, key, kWorkKinds, fallback.name);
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

double least_part(double share, double whole) {
  constexpr double kRounding = 1e-9;  // 0.55 * 100 is a little over 55.
  return std::ceil(share * whole * (1 - kRounding));
}

std::string shown(double value) { return fmt::format("{:.{}f}", value, value == std::floor(value) ? 0 : 2); }

}  // namespace cudalab::rules
