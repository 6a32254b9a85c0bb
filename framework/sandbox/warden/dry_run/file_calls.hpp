#pragma once

#include <string_view>

#include "framework/sandbox/warden/dry_run/file_layer.hpp"
#include "framework/sandbox/warden/dry_run/stopped_call.hpp"

namespace cudalab::sandbox {

/// If the system call `name` works on files, points it at the layer and returns true.
bool divert_file_call(std::string_view name, StoppedCall& call, FileLayer& layer);

}  // namespace cudalab::sandbox
