#pragma once

#include <cstdint>

#include "framework/trace/byte_set.hpp"
#include "framework/trace/operation.hpp"

/// For each __device__ or __constant__ variable, nvcc makes a placeholder of the same name in the host's memory, whose
/// address identifies the variable. Host code that uses the name gets the placeholder, which kernels never see.
///
/// One use does work: filling the placeholder and then uploading it, as in cudaMemcpyToSymbol(x, x, size). So an
/// assignment is reported only if a kernel is launched, or the program ends, before such an upload.
namespace cudalab::host {

void add_device_variable(ByteRange placeholder, const char* symbol);

/// Host code uses this byte of a placeholder. Each variable is reported once.
void on_device_variable_access(std::uint64_t address, AccessMode mode);

/// A copy to or from the device has this host address. If it is in a placeholder, the program uses that on purpose.
void allow_placeholder_at(std::uint64_t address);

void report_device_variable_assignments();

}  // namespace cudalab::host
