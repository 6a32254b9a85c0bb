#include "framework/detectors/runtime/host_accesses.hpp"

#include "framework/detectors/runtime/call_problem.hpp"

namespace cudalab::detectors {
namespace {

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
    finding.help = offset < 0 ? "check why the index is negative"
                              : "compare the largest index with the size of the allocation, which is given in bytes";
  }
  add_history(finding, buffer);
  return finding;
}

}  // namespace

Finding stray_host_access(const Buffer& buffer, std::uint64_t address, AccessMode mode, const SourceLine& at) {
  return stray_access(buffer, address, writes(mode) ? "writes" : "reads", at);
}

Finding explained_crash(Finding crash, const Buffer& buffer, std::uint64_t address) {
  const SourceLine at = crash.locations.empty() ? SourceLine() : crash.locations.front().at;
  if (seen_by_both(buffer.kind)) {
    const bool stray = buffer.released || address - buffer.address >= buffer.size;
    return stray ? stray_access(buffer, address, "touches", at) : crash;
  }
  const bool can_be_managed = buffer.kind == MemoryKind::device && !buffer.provided;
  Finding finding{.kind = FindingKind::invalid_pointer,
                  .message = fmt::format("host code uses a device pointer, which points into {}", describe(buffer)),
                  .locations = located(at, "the program crashed here"),
                  .notes = {"only kernels and CUDA's copies can read or write device memory"},
                  .help = fmt::format("use a host array here, and copy between the two with cudaMemcpy{}",
                                      can_be_managed ? "; or allocate the memory with cudaMallocManaged" : "")};
  add_history(finding, buffer);
  return finding;
}

}  // namespace cudalab::detectors
