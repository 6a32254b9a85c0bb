#pragma once

#include <optional>

#include "framework/host/memory/checks.hpp"

namespace cudalab::host {

/// Whether a copy of `range` begins in a global or local variable and certainly leaves it. The plugin's symbol table
/// gives the size of each global. Locals have no known size, so for them only the end of the stack frame is a bound.
std::optional<MemoryError> check_variable_bounds(ByteRange range, AccessMode mode);

}  // namespace cudalab::host
