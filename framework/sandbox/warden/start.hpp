#pragma once

#include <sys/types.h>

#include "framework/sandbox/child_spec.hpp"

namespace cudalab::sandbox {

/// Forks, confines the copy and makes it the program. If that fails, the copy says why in `status` and exits.
pid_t start_program(const ChildSpec& spec, const std::vector<PassedDescriptor>& output_streams, ChildStatus& status);

/// This process's descriptors above the standard three, without those that an exec would close.
std::vector<int> inheritable_descriptors();

/// Closes every descriptor above the standard three that is not in `kept`.
void close_all_but(const std::vector<int>& kept);

}  // namespace cudalab::sandbox
