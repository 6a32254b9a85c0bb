#include "grader/course/workspace/hints.hpp"

#include <algorithm>

namespace cudalab::workspace {

std::optional<std::size_t> next_hint(const lab::Lab& lab, const LabProgress& progress) {
  const std::vector<std::string>& failed = progress.topics;
  const auto rank = [&](const lab::Hint& hint) -> std::size_t {  // The lowest is given first.
    if (hint.topics.empty()) return failed.size();
    const auto topic = std::ranges::find_first_of(failed, hint.topics);
    return topic == failed.end() ? failed.size() + 1 : topic - failed.begin();
  };
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < lab.hints.size(); ++i) {
    if (!progress.hints_seen.contains(i) && (!best || rank(lab.hints[i]) < rank(lab.hints[*best]))) best = i;
  }
  return best;
}

}  // namespace cudalab::workspace
