#include <fmt/format.h>

#include <set>

#include "framework/detectors/operations/analysis.hpp"

namespace cudalab::detectors {
namespace {

/// Up to this size an H100 uploads pageable memory as quickly as pinned, and the call returns at once.
constexpr std::uint64_t kFreeUploadBytes = 4096;
constexpr OpId kOperationsLookedAhead = 256;

bool holds_up_the_host(const Operation& op) {
  if (op.kind != OpKind::copy || !op.asynchronous || op.in_toolkit) return false;
  if (op.is_download()) return op.copy.to == MemoryKind::pageable;
  return op.is_upload() && op.copy.from == MemoryKind::pageable && op.bytes > kFreeUploadBytes;
}

/// Work on another stream that is issued late because of `copy`, and could have run beside it.
std::optional<OpId> delayed_by(const Analysis& analysis, const Order& without_copy_waits, OpId copy) {
  for (OpId id = copy + 1; id < std::min(analysis.size(), copy + kOperationsLookedAhead); ++id) {
    const Operation& op = analysis.op(id);
    if (op.is_work() && op.issuer == analysis.op(copy).issuer && !without_copy_waits.before(copy, id)) return id;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Finding> check_pageable_copies(const Analysis& analysis) {
  std::vector<Finding> findings;
  std::set<SourceLine> reported;
  std::optional<Order> without_copy_waits;
  for (OpId id = 0; id < analysis.size(); ++id) {
    const Operation& copy = analysis.op(id);
    if (!holds_up_the_host(copy) || reported.contains(copy.at)) continue;
    if (!without_copy_waits) {
      without_copy_waits.emplace(analysis.trace, [](const Operation& op, const Dependency& dependency) {
        const bool of_an_async_copy = op.wait == WaitKind::copy && op.call.ends_with("Async");
        return dependency.reason != Reason::host_wait || !of_an_async_copy;
      });
    }
    const std::optional<OpId> delayed = delayed_by(analysis, *without_copy_waits, id);
    if (!delayed) continue;
    reported.insert(copy.at);
    findings.push_back(
        {.kind = FindingKind::pageable_async_copy,
         .message = fmt::format("{} is not asynchronous here, because the host memory is pageable", copy.call),
         .locations = {{copy.at, fmt::format("the host waits here while {} bytes are copied", copy.bytes)}},
         .notes = {fmt::format(
             "{} on {} (line {}) could run at the same time, but the host cannot issue it until this call returns",
             describe(analysis.op(*delayed)), describe(analysis.track_of(*delayed)), analysis.op(*delayed).at.line)},
         .help = "allocate the host buffer with cudaMallocHost, or pin it with cudaHostRegister",
         .operations = {id}});
  }
  return findings;
}

}  // namespace cudalab::detectors
