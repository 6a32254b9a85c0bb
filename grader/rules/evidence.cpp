#include "grader/rules/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "framework/support/text.hpp"
#include "framework/trace/explain.hpp"

namespace cudalab::rules {
namespace {

bool is_work_of(const Operation& op, Work work) {
  if (work == Work::kernels) return op.kind == OpKind::kernel;
  return (work != Work::downloads && op.is_upload()) || (work != Work::uploads && op.is_download());
}

}  // namespace

Evidence::Evidence(const CaseRun& whole)
    : run(whole),
      trace(whole.outcome.trace),
      order(trace),
      forced_order(trace, [](const Operation&,
                             const Dependency& dependency) { return dependency.reason != Reason::unrelated_lock; }),
      flow(trace),
      provenance(find_provenance(whole, flow)) {}

std::vector<OpId> Evidence::useful(Work work) const {
  std::vector<OpId> ids;
  for (OpId id = 0; id < trace.operations.size(); ++id) {
    if (provenance.contributes[id] && is_work_of(op(id), work)) ids.push_back(id);
  }
  return ids;
}

OpId Evidence::last_issued(const std::vector<OpId>& ids) const {
  return *std::max_element(ids.rbegin(), ids.rend(), [&](OpId a, OpId b) { return op(a).issued < op(b).issued; });
}

std::string Evidence::named(OpId id) const { return fmt::format("{} at line {}", describe(op(id)), op(id).at.line); }

Breach Evidence::breach(std::string message, const std::vector<OpId>& culprits) const {
  Breach found{std::move(message)};
  for (const OpId id : culprits) {
    const SourceLine& at = op(id).at;
    if (at.known() && std::find(found.lines.begin(), found.lines.end(), at) == found.lines.end()) {
      found.lines.push_back(at);
    }
  }
  return found;
}

Breach Evidence::needless_order(const std::string& message, OpPair pair) const {
  const OrderCause link =
      explain_order(trace, forced_order.before(pair.earlier, pair.later) ? forced_order : order, pair);
  return breach(
      fmt::format("{}: {} waits for {}, because {}", message, named(pair.later), named(pair.earlier), link.why),
      {link.culprit});
}

std::optional<Breach> Evidence::findings_of(const std::vector<std::string>& kinds) const {
  Breach found;
  for (const Finding& finding : trace.findings) {
    if (std::find(kinds.begin(), kinds.end(), name_of(finding.kind)) == kinds.end()) continue;
    found.message += (found.message.empty() ? "" : "; ") + finding.message;
    if (finding.locations.empty() || !finding.locations.front().at.known()) continue;
    found.lines.push_back(finding.locations.front().at);
    found.message += fmt::format(" (line {})", found.lines.back().line);
  }
  return found.message.empty() ? std::nullopt : std::optional(found);
}

std::string_view noun_of(Work work) {
  constexpr std::array<std::string_view, 4> kNouns{"kernel", "upload", "download", "copy"};
  return kNouns.at(static_cast<std::size_t>(work));
}

std::string share_of(std::size_t part, std::size_t whole, Work work) {
  const std::string all = counted(whole, noun_of(work), work == Work::copies ? "copies" : "");
  if (part != whole) return fmt::format("{} of {}", part, all);
  return whole == 1 ? fmt::format("the one {}", noun_of(work)) : "all " + all;
}

Breach no_useful(Work work) { return {fmt::format("no {} has a part in the output", noun_of(work))}; }

bool holds_bytes(std::span<const std::byte> whole, std::span<const std::byte> part) {
  return !whole.empty() && memmem(whole.data(), whole.size(), part.data(), part.size()) != nullptr;
}

}  // namespace cudalab::rules
