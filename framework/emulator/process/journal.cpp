#include "framework/emulator/process/journal.hpp"

#include <fmt/format.h>

#include "framework/emulator/calls/failure.hpp"

namespace cudalab::emulator {

OpId Journal::add(Operation operation) {
  check_count(trace_.operations.size(), "operations", operation.at);
  trace_.operations.push_back(std::move(operation));
  awaited_.push_back(false);
  return static_cast<OpId>(trace_.operations.size() - 1);
}

TrackId Journal::add_track(TrackKind kind) {
  trace_.tracks.push_back({kind, tracks_of_kind_[static_cast<std::size_t>(kind)]++});
  return static_cast<TrackId>(trace_.tracks.size() - 1);
}

ResourceId Journal::add_resource(ResourceKind kind, const Origin& origin) {
  check_count(trace_.resources.size(), "streams, events and graphs", origin.at);
  trace_.resources.push_back({kind, origin.at, origin.in_toolkit});
  return static_cast<ResourceId>(trace_.resources.size() - 1);
}

void Journal::check_count(std::uint64_t count, std::string_view things, const SourceLine& at) {
  if (count < limits_.operations) return;
  stop({.kind = FindingKind::limit,
        .message = fmt::format("the program made more than {} {} (the limit `operations`)", limits_.operations, things),
        .locations = located(at, "the limit was reached here"),
        .help = "look for a loop that never ends, or give each call more of the work"});
}

void Journal::count_values(std::uint64_t bytes, const SourceLine& at) {
  const std::uint64_t most = limits_.host_memory_bytes / 2;
  value_bytes_ += bytes;
  if (value_bytes_ <= most) return;
  stop({.kind = FindingKind::limit,
        .message = fmt::format(
            "more than {} MiB passed between host and device (half of the limit `host_memory_bytes`)", most >> 20),
        .locations = located(at, "the limit was reached here"),
        .help = "look for a loop that moves the whole array on each turn"});
}

void Journal::mark_awaited(OpId id) {
  std::vector<OpId> unvisited{id};
  while (!unvisited.empty()) {
    const OpId next = unvisited.back();
    unvisited.pop_back();
    if (awaited_[next]) continue;
    awaited_[next] = true;
    for (const Dependency& dependency : operation(next).after) unvisited.push_back(dependency.on);
  }
}

void Journal::stop(Finding finding) {
  report(std::move(finding));
  throw RunStopped();
}

void Journal::stop_unsupported(std::string_view feature, const SourceLine& at) {
  stop({.kind = FindingKind::unsupported,
        .message = fmt::format("the emulator does not support {}", feature),
        .locations = located(at, "reached here"),
        .help = "this says nothing against the program; cuda-support.md lists what the emulator runs"});
}

}  // namespace cudalab::emulator
