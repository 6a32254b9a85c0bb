#include "framework/emulator/process/host_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "framework/protocol/reader.hpp"
#include "framework/protocol/regions.hpp"

namespace cudalab::emulator {
namespace {

/// A spinning host sends the same access again and again. Looking this far back keeps it from piling up.
constexpr std::size_t kRecentAccesses = 16;

Finding stray_access(const Buffer& buffer, std::uint64_t address, std::string_view verb, const SourceLine& at) {
  const auto offset = static_cast<std::int64_t>(address - buffer.address);
  Finding finding{.locations = located(at, fmt::format("{} byte {}", verb, offset))};
  if (buffer.released) {
    finding.kind = FindingKind::use_after_free;
    finding.message = fmt::format("host code {} {} after it was freed", verb, describe(buffer));
    finding.help = "free the buffer after its last use";
  } else {
    finding.kind = FindingKind::out_of_bounds;
    finding.message = fmt::format("host code {} byte {} of {}", verb, offset, describe(buffer));
    finding.help = "compare the loop's bound with the size that was allocated, which is in bytes";
  }
  add_history(finding, buffer);
  return finding;
}

/// The runs of one command, gathered by buffer, mode and line.
class Footprint {
 public:
  explicit Footprint(Device& device) : device_(device) {}

  void add(const protocol::AccessRun& run) {
    protocol::require(run.mode <= static_cast<std::uint32_t>(AccessMode::atomic_write), "an access has no mode");
    const auto span = span_of(protocol::Region{run.address, run.stride}, {run.length, run.count});
    protocol::require(span && run.address < protocol::kSharedFileBytes, "an access is larger than memory");
    const SourceLine& at = device_.sites.origin(run.site).at;
    // Small buffers may be neighbours, so a run is taken a buffer at a time, up to the first byte that is in none.
    for (std::uint64_t index = 0; index < run.count && run.length > 0;) {
      const std::uint64_t address = run.address + index * run.stride;
      const memory::Allocation* allocation = device_.buffers.space().nearest(address);
      if (!allocation || !seen_by_both(allocation->buffer.kind)) return;
      const std::uint64_t taken = take(run, index, *allocation, at);
      if (taken == 0) return;
      index += taken;
    }
  }

  void move_to(HostThread& thread) {
    if (ranges_.empty() && findings_.empty()) return;
    const SourceLine first = ranges_.empty() ? SourceLine() : std::get<SourceLine>(ranges_.begin()->first);
    const OpId id = device_.hosts.host_code(thread, first);
    std::vector<Access>& accesses = device_.journal.operation(id).accesses;
    for (auto& [key, ranges] : ranges_) {
      Access access{std::get<BufferId>(key), std::get<AccessMode>(key), ByteSet::union_of(std::move(ranges)),
                    std::get<SourceLine>(key)};
      const auto same = [&](const Access& other) {
        return std::tie(other.buffer, other.mode, other.at, other.bytes) ==
               std::tie(access.buffer, access.mode, access.at, access.bytes);
      };
      const auto recent = accesses.end() - static_cast<std::ptrdiff_t>(std::min(accesses.size(), kRecentAccesses));
      if (std::none_of(recent, accesses.end(), same)) accesses.push_back(std::move(access));
    }
    for (Finding& finding : findings_) {
      finding.operations = {id};
      device_.journal.report(std::move(finding));
    }
  }

 private:
  /// Takes the run's ranges from `index` on that lie in the allocation, and returns how many.
  std::uint64_t take(const protocol::AccessRun& run, std::uint64_t index, const memory::Allocation& allocation,
                     const SourceLine& at) {
    const Buffer& buffer = allocation.buffer;
    const auto mode = static_cast<AccessMode>(run.mode);
    const std::uint64_t address = run.address + index * run.stride;
    std::uint64_t offset = address - buffer.address;
    const bool begins_inside = !buffer.released && offset < buffer.size;
    if (!begins_inside || run.length > buffer.size - offset) {
      // The neighbours of registered memory are the program's own business.
      if (buffer.kind != MemoryKind::registered) {
        add_finding(findings_, stray_access(buffer, begins_inside ? buffer.address + buffer.size : address,
                                            writes(mode) ? "writes" : "reads", at));
      }
      if (begins_inside) ranges_[{at, allocation.id, mode}].push_back({offset, buffer.size});
      return 0;
    }
    std::vector<ByteRange>& ranges = ranges_[{at, allocation.id, mode}];
    std::uint64_t taken = 0;
    for (; index + taken < run.count && offset + run.length <= buffer.size; ++taken, offset += run.stride) {
      ranges.push_back({offset, offset + run.length});
    }
    return taken;
  }

  Device& device_;
  std::map<std::tuple<SourceLine, BufferId, AccessMode>, std::vector<ByteRange>> ranges_;
  std::vector<Finding> findings_;
};

}  // namespace

void record_host_accesses(Device& device, HostThread& thread, std::span<const protocol::AccessRun> runs) {
  Footprint footprint(device);
  for (const protocol::AccessRun& run : runs) footprint.add(run);
  footprint.move_to(thread);
}

Finding explained_crash(Buffers& buffers, Finding crash, std::uint64_t address) {
  if (address < memory::kDeviceWindow.begin || address >= memory::kHostWindow.end) return crash;
  const memory::Allocation* allocation = buffers.space().nearest(address);
  if (!allocation) return crash;
  const Buffer& buffer = allocation->buffer;
  const SourceLine at = crash.locations.empty() ? SourceLine() : crash.locations.front().at;
  if (seen_by_both(buffer.kind)) {
    const bool stray = buffer.released || address - buffer.address >= buffer.size;
    return stray ? stray_access(buffer, address, "touches", at) : crash;
  }
  Finding finding{.kind = FindingKind::invalid_pointer,
                  .message = fmt::format("host code uses a device pointer, into {}", describe(buffer)),
                  .locations = located(at, "the program crashed here"),
                  .notes = {"only kernels and CUDA's copies can reach device memory"},
                  .help = "bring the data to the host with cudaMemcpy first, or allocate it with cudaMallocManaged"};
  add_history(finding, buffer);
  return finding;
}

}  // namespace cudalab::emulator
