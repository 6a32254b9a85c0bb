#pragma once

#include <string>

#include "framework/sandbox/descriptor.hpp"

namespace cudalab::gpu {

/// Waits for the card, and has it until the descriptor closes. The lock's file is shared by all users, and the kernel
/// frees the lock however its holder ends.
sandbox::Descriptor hold_card(const std::string& uuid);

}  // namespace cudalab::gpu
