#include <fmt/format.h>

#include <bit>

#include "framework/detectors/kernel/messages/fault_wording.hpp"

namespace cudalab::detectors {
namespace {

FaultText tile_text(const ptx::Fault& fault) {
  using enum ptx::TileProblem;
  switch (fault.tile_problem) {
    case local_memory:
      return {.kind = FindingKind::invalid_pointer,
              .problem = "a wmma tile is in a local array, but wmma can only use shared or global memory",
              .action = "passes a pointer to its own local array",
              .help =
                  "declare the tile `__shared__`. Let the threads fill it together, and call `__syncthreads()` "
                  "before you load it"};
    case partial_warp:
      return {.kind = FindingKind::barrier_divergence,
              .problem = "only part of a warp calls a wmma function, but all 32 lanes must call it together",
              .action = fmt::format("is one of only {} lanes that call it", std::popcount(fault.mask)),
              .help =
                  "use a block size that is a multiple of 32. Any `if` or `return` before the call must go the same "
                  "way for the whole warp"};
    case lanes_differ:
      return {.kind = FindingKind::invalid_pointer,
              .problem = "the lanes of a warp pass different tiles to one wmma function",
              .action = "passes a different pointer or leading dimension than lane 0",
              .help =
                  "a whole warp works on one tile. Compute the tile's address from the warp's number, such as "
                  "`threadIdx.x / 32`, and not from the thread's"};
    case stride:
      return {.kind = FindingKind::misaligned_access,
              .problem = fmt::format("the rows of a wmma tile are {} bytes apart, which is not a multiple of {}",
                                     fault.amount, fault.bound),
              .action = "passes that leading dimension",
              .help =
                  "make the leading dimension a multiple of 8 for `half`, or of 4 for `float`. If you pad the rows, "
                  "add 8 `half` elements or 4 `float` elements"};
    case address:
    case documented_address:
      break;
  }
  return {.kind = FindingKind::misaligned_access,
          .problem = fmt::format("a wmma tile starts at an address that is not a multiple of {} bytes", fault.bound),
          .action = "passes that address",
          .help =
              "start every tile at a multiple of 32 bytes, which is 16 `half` elements or 8 `float` elements. A "
              "shared array must itself be aligned: `__shared__ __align__(32)`"};
}

}  // namespace

Finding explain_bad_tile(const ptx::Fault& fault, const DiagnosticContext& context) {
  Finding finding = fault_finding(fault, context, tile_text(fault));
  if (fault.tile_problem == ptx::TileProblem::documented_address) {
    finding.severity = Severity::warning;
    finding.notes.emplace_back("the address is a multiple of 16 bytes, which may work, but CUDA does not promise it");
  }
  return finding;
}

}  // namespace cudalab::detectors
