#pragma once

#include <driver_types.h>

#include <exception>
#include <string>
#include <utility>

#include "framework/trace/finding.hpp"

namespace cudalab::emulator {

/// A runtime call fails, as it would on hardware. The call's name and line are added to the finding later, so its
/// message gives the reason alone.
struct CallFailure : std::exception {
  CallFailure(cudaError_t error, Finding reason) : status(error), finding(std::move(reason)) {}

  cudaError_t status;
  Finding finding;
};

[[noreturn]] inline void fail(cudaError_t status, std::string reason, std::string help = {}) {
  throw CallFailure(status, {.kind = FindingKind::api_error, .message = std::move(reason), .help = std::move(help)});
}

/// The run is over, and a finding in the journal says why.
struct RunStopped : std::exception {};

}  // namespace cudalab::emulator
