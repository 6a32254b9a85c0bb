#pragma once

// What a rule's file includes: readers for the keys that several rules share.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grader/rules/run_analysis.hpp"

namespace cudalab::rules {

/// The keys `at_least` and `at_most`, of which a rule needs one or both.
class Bounds {
 public:
  explicit Bounds(Settings& settings);

  /// "the limit is 4096 ints (4 * chunk)", when `value` is outside.
  std::optional<std::string> broken_by(double value, const RunAnalysis& analysis, std::string_view unit = {}) const;
  /// How far `value` is above the upper limit, or, as a negative number, below the lower one. 0 if it is inside.
  double excess(double value, const RunAnalysis& analysis) const;

 private:
  std::optional<expression::Expression> least_, most_;
};

/// "4096 ints (4 * chunk)": an upper limit's value in this case, and its formula if it has variables. With the unit
/// "%", a share of 0.25 is shown as "25%".
std::string shown_limit(const expression::Expression& limit, const RunAnalysis& analysis, std::string_view unit = {});

/// What a rule's bounds and messages count memory in.
struct Unit {
  std::string_view name;
  std::uint64_t bytes = 1;

  double count_in(std::uint64_t total_bytes) const { return static_cast<double>(total_bytes) / bytes; }
};

/// The key `unit`, which is `bytes` by default.
Unit unit_setting(Settings& settings);

expression::Expression required_expression(Settings& settings, const std::string& key);

/// The key's one word. The key is required unless there is a `fallback`.
std::string word_setting(Settings& settings, const std::string& key, const std::vector<std::string>& allowed,
                         std::string_view fallback = {});

/// The `name` of each row of a table.
template <class Table>
std::vector<std::string> names_in(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& row : table) names.emplace_back(row.name);
  return names;
}

/// The row of `table` whose `name` is the key's one word.
template <class Table>
auto row_setting(Settings& settings, const std::string& key, const Table& table, std::string_view fallback = {}) {
  const std::string name = word_setting(settings, key, names_in(table), fallback);
  return *std::find_if(table.begin(), table.end(), [&](const auto& row) { return row.name == name; });
}

WorkKind work_setting(Settings& settings, const std::string& key, const WorkKind& fallback = {});

/// One or more of "device", "pinned", "managed" and "pageable". The key is required.
std::vector<std::string> memory_setting(Settings& settings, const std::string& key);
/// The word for a kind of memory: variables and the heap are "device", and registered memory is "pinned".
std::string memory_word(MemoryKind kind);

/// How many of `whole` things make up at least `share` of them.
double least_part(double share, double whole);

/// A whole number in full, any other to two places.
std::string shown(double value);

}  // namespace cudalab::rules
