#pragma once

#include "framework/emulator/server/emulator.hpp"

namespace cudalab::emulator {

/// Passes frames between the socket and the emulator until the run is over or the other end has gone.
void serve(Emulator& emulator, int socket);

}  // namespace cudalab::emulator
