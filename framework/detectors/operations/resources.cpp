#include <fmt/format.h>

#include <array>
#include <map>

#include "framework/detectors/operations/analysis.hpp"
#include "framework/support/text.hpp"

namespace cudalab::detectors {
namespace {

struct Held {
  std::string_view noun;
  std::string_view release;

  auto operator<=>(const Held&) const = default;
};

std::optional<Held> held_as(const Buffer& buffer) {
  switch (buffer.kind) {
    case MemoryKind::device:
      return Held{"device allocation", buffer.pooled ? "cudaFreeAsync" : "cudaFree"};
    case MemoryKind::managed:
      if (!buffer.allocated_by) return std::nullopt;  // A __managed__ variable.
      return Held{"managed allocation", "cudaFree"};
    case MemoryKind::pinned:
      return Held{"pinned allocation", "cudaFreeHost"};
    case MemoryKind::registered:
      return Held{"registration", "cudaHostUnregister"};
    case MemoryKind::heap:
      return Held{"device heap allocation", "free, in a kernel"};
    default:
      return std::nullopt;
  }
}

Held held_as(const Resource& resource) {
  constexpr std::array<Held, 5> kByKind{{{"stream", "cudaStreamDestroy"},
                                         {"event", "cudaEventDestroy"},
                                         {"graph", "cudaGraphDestroy"},
                                         {"executable graph", "cudaGraphExecDestroy"},
                                         {"memory pool", "cudaMemPoolDestroy"}}};
  return kByKind.at(static_cast<std::size_t>(resource.kind));
}

std::string_view are(std::size_t count) { return count == 1 ? "is" : "are"; }

}  // namespace

std::vector<Finding> check_resources(const Analysis& analysis) {
  const Trace& trace = analysis.trace;
  if (!trace.complete) return {};
  std::map<std::pair<SourceLine, Held>, std::size_t> leaked;
  std::map<SourceLine, std::size_t> unused;
  for (const Buffer& buffer : trace.buffers) {
    const std::optional<Held> held = held_as(buffer);
    if (held && !buffer.released && !buffer.provided && !buffer.in_toolkit) ++leaked[{buffer.made_at, *held}];
  }
  for (const Resource& resource : trace.resources) {
    if (resource.in_toolkit) continue;
    if (!resource.released) ++leaked[{resource.made_at, held_as(resource)}];
    if (resource.kind == ResourceKind::stream && !resource.used) ++unused[resource.made_at];
  }

  std::vector<Finding> findings;
  findings.reserve(unused.size() + leaked.size());
  for (const auto& [at, count] : unused) {
    findings.push_back(
        {.kind = FindingKind::unused_stream,
         .message = fmt::format("{} {} created and never given work", counted(count, "stream"), are(count)),
         .locations = {{at, "created here"}},
         .help = "pass the stream as the fourth launch argument, <<<blocks, threads, 0, stream>>>, and as "
                 "the last argument of cudaMemcpyAsync"});
  }
  for (const auto& [made, count] : leaked) {
    const auto& [at, held] = made;
    findings.push_back({.kind = FindingKind::leak,
                        .message = fmt::format("{} {} never released", counted(count, held.noun), are(count)),
                        .locations = {{at, "made here"}},
                        .help = fmt::format("release {} with {}", count == 1 ? "it" : "each", held.release)});
  }
  return findings;
}

}  // namespace cudalab::detectors
