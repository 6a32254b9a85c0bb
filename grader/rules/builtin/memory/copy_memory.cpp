#include <fmt/format.h>

#include "framework/support/text.hpp"
#include "grader/rules/keys.hpp"

namespace cudalab::rules {

Rule copy_memory(Settings& settings) {
  const WorkKind work = work_setting(settings, "for", kCopies);
  const std::vector<std::string> allowed = memory_setting(settings, "only");
  const bool must_be_asynchronous = settings.flag("asynchronous").value_or(false);
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    const std::vector<OpId> copies = analysis.contributing(work);
    if (copies.empty()) return none_contributes(work);
    for (const OpId id : copies) {
      const Operation& copy = analysis.op(id);
      const std::string memory = memory_word(copy.is_upload() ? copy.copy.from : copy.copy.to);
      if (!contains(allowed, memory)) {
        return analysis.breach(fmt::format("{} uses {} host memory, but it must use {} memory", analysis.named(id),
                                           memory, listed(allowed, "or")),
                               {id});
      }
      if (must_be_asynchronous && !copy.asynchronous && !copy.graph) {
        return analysis.breach(
            fmt::format("{} uses {}, which makes the host wait. It must be asynchronous, like cudaMemcpyAsync",
                        analysis.named(id), copy.call),
            {id});
      }
    }
    return std::nullopt;
  };
}

}  // namespace cudalab::rules
