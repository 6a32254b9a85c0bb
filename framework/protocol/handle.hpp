#pragma once

#include <cstdint>

namespace cudalab::protocol {

/// A stream, event, graph, node or pool, as the program holds it.
using Handle = std::uint64_t;
inline constexpr Handle kLegacyStream = 1, kPerThreadStream = 2, kDefaultPool = 3;

}  // namespace cudalab::protocol
