#pragma once

#include <optional>
#include <string>
#include <vector>

#include "grader/rules/evidence.hpp"

namespace cudalab::rules {

/// The keys `at_least` and `at_most`, of which a rule needs one or both.
class Bounds {
 public:
  explicit Bounds(Settings& settings);

  /// "the most is 4096", when `value` is outside.
  std::optional<std::string> broken_by(double value, const Evidence& evidence) const;

 private:
  std::optional<expression::Expression> least_, most_;
};

expression::Expression required_expression(Settings& settings, const std::string& key);

/// The place in `allowed` of the key's one word. The key is required unless there is a `fallback`.
std::size_t choice(Settings& settings, const std::string& key, const std::vector<std::string>& allowed,
                   std::optional<std::size_t> fallback = std::nullopt);

/// The words for Work, in its order.
std::vector<std::string> work_names();
Work work_setting(Settings& settings, const std::string& key, std::optional<Work> fallback = std::nullopt);

/// One or more of "device", "pinned", "managed" and "pageable", which is required.
std::vector<std::string> memory_setting(Settings& settings, const std::string& key);
/// The word for a kind of memory: variables and the heap are "device", and registered memory is "pinned".
std::string memory_word(MemoryKind kind);

/// Keys such as "global_loads", as words in a sentence.
std::string spoken(const std::vector<std::string>& names);

/// A whole number in full, any other to two places.
std::string shown(double value);

}  // namespace cudalab::rules
