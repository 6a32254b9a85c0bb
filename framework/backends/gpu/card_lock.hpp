#pragma once

#include <string>

#include "framework/sandbox/descriptor.hpp"

namespace cudalab::gpu {

/// Waits until the card is free, and locks it until the descriptor is closed. All users share the lock's file. The
/// kernel frees the lock when its holder ends, even by a crash.
sandbox::Descriptor lock_card(const std::string& uuid);

}  // namespace cudalab::gpu
