#include <fmt/format.h>

#include <set>

#include "framework/trace/explain.hpp"
#include "grader/rules/vocabulary.hpp"

namespace cudalab::rules {

namespace {

/// The uploads whose bytes `reader` read, as they came or copied on within the device.
void collect_uploads(const Evidence& evidence, OpId reader, std::set<OpId>& uploads, std::set<OpId>& seen) {
  for (const OpId source : evidence.flow.sources(reader)) {
    if (evidence.op(source).is_upload()) {
      uploads.insert(source);
    } else if (evidence.op(source).kind == OpKind::copy && seen.insert(source).second) {
      collect_uploads(evidence, source, uploads, seen);
    }
  }
}

}  // namespace

Rule waits_by_event(Settings& /*settings*/) {
  return [](const Evidence& evidence) -> std::optional<Breach> {
    const Order by_events(evidence.trace, [](const Operation&, const Dependency& dependency) {
      return dependency.reason == Reason::stream_order || dependency.reason == Reason::event ||
             dependency.reason == Reason::graph;
    });
    bool any_uploaded = false;
    for (const OpId kernel : evidence.useful(Work::kernels)) {
      std::set<OpId> uploads, seen;
      collect_uploads(evidence, kernel, uploads, seen);
      any_uploaded |= !uploads.empty();
      for (const OpId upload : uploads) {
        if (evidence.op(upload).track == evidence.op(kernel).track) {
          return evidence.breach(
              fmt::format("{} is on the same stream as {}", evidence.named(kernel), evidence.named(upload)),
              {kernel, upload});
        }
        if (by_events.before(upload, kernel)) continue;
        const std::string instead =
            evidence.order.before(upload, kernel)
                ? "it follows only because " + explain_order(evidence.trace, evidence.order, {upload, kernel}).why
                : "nothing orders the two";
        return evidence.breach(fmt::format("{} does not wait for {} through cudaStreamWaitEvent: {}",
                                           evidence.named(kernel), evidence.named(upload), instead),
                               {kernel, upload});
      }
    }
    if (!any_uploaded) return Breach{"no kernel reads what an upload brought"};
    return std::nullopt;
  };
}

}  // namespace cudalab::rules
