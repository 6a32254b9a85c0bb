#include <fmt/format.h>

#include <set>

#include "framework/trace/explain.hpp"
#include "grader/rules/keys.hpp"

namespace cudalab::rules {

namespace {

/// The uploads whose bytes `reader` read, directly or after copies inside the device.
void collect_uploads(const RunAnalysis& analysis, OpId reader, std::set<OpId>& uploads, std::set<OpId>& seen) {
  for (const OpId source : analysis.flow.sources(reader)) {
    if (analysis.op(source).is_upload()) {
      uploads.insert(source);
    } else if (analysis.op(source).kind == OpKind::copy && seen.insert(source).second) {
      collect_uploads(analysis, source, uploads, seen);
    }
  }
}

}  // namespace

Rule waits_by_event(Settings& /*settings*/) {
  return [](const RunAnalysis& analysis) -> std::optional<Breach> {
    const Order by_events(analysis.trace, [](const Operation&, const Dependency& dependency) {
      return dependency.reason == Reason::stream_order || dependency.reason == Reason::event ||
             dependency.reason == Reason::graph;
    });
    bool any_uploaded = false;
    for (const OpId kernel : analysis.contributing(kKernels)) {
      std::set<OpId> uploads, seen;
      collect_uploads(analysis, kernel, uploads, seen);
      any_uploaded |= !uploads.empty();
      for (const OpId upload : uploads) {
        if (analysis.op(upload).track == analysis.op(kernel).track) {
          return analysis.breach(fmt::format("{} is on the same stream as {}, but they must be on different streams",
                                             analysis.named(kernel), analysis.named(upload)),
                                 {kernel, upload});
        }
        if (by_events.before(upload, kernel)) continue;
        const std::string instead =
            analysis.order.before(upload, kernel)
                ? "it runs later only because " + explain_order(analysis.trace, analysis.order, {upload, kernel}).why
                : "nothing makes it wait, so it can start too early";
        return analysis.breach(fmt::format("{} does not wait for {} through cudaStreamWaitEvent: {}",
                                           analysis.named(kernel), analysis.named(upload), instead),
                               {kernel, upload});
      }
    }
    if (!any_uploaded) return Breach{"no kernel that makes the output reads data from an upload"};
    return std::nullopt;
  };
}

}  // namespace cudalab::rules
