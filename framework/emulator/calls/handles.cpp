#include "framework/emulator/calls/handles.hpp"

#include <fmt/format.h>

#include <array>

#include "framework/emulator/calls/failure.hpp"

namespace cudalab::emulator {

void fail_handle(ResourceKind kind, Handle handle, const SourceLine* destroyed_at) {
  constexpr std::array<std::string_view, 5> kNouns{"stream", "event", "graph", "executable graph", "memory pool"};
  const std::string_view noun = kNouns.at(static_cast<std::size_t>(kind));
  const cudaError_t status = kind <= ResourceKind::event ? cudaErrorInvalidResourceHandle : cudaErrorInvalidValue;
  if (!destroyed_at) {
    fail(status, fmt::format("the {} {}", noun, handle == 0 ? "is null" : "was never created"),
         fmt::format("create the {} first, and check that creating it succeeded", noun));
  }
  Finding finding{.message = fmt::format("the {} has already been destroyed", noun),
                  .help = fmt::format("destroy the {} once, after the last call that names it", noun)};
  add_location(finding, *destroyed_at, "destroyed here");
  throw CallFailure(status, std::move(finding));
}

}  // namespace cudalab::emulator
