#pragma once

#include <driver_types.h>

#include <exception>
#include <utility>

#include "framework/detectors/runtime/call_problem.hpp"

namespace cudalab::detectors::problems {}

namespace cudalab::emulator {

namespace problems = detectors::problems;

/// A runtime call fails, as it would on hardware. The Call that catches this adds its own name and line.
struct CallFailure : std::exception {
  CallFailure(cudaError_t error, detectors::FailureReason why) : status(error), reason(std::move(why)) {}

  cudaError_t status;
  detectors::FailureReason reason;
};

template <const detectors::CallProblem& Problem, class... Details>
[[noreturn]] void fail(cudaError_t status, const Details&... details) {
  throw CallFailure(status, detectors::reason_for<Problem>(details...));
}

/// For a problem in which a second line takes part.
template <const detectors::CallProblem& Problem, class... Details>
[[noreturn]] void fail_with_line(cudaError_t status, const SourceLine& other_line, const Details&... details) {
  detectors::FailureReason reason = detectors::reason_for<Problem>(details...);
  add_location(reason.finding, other_line, std::string(Problem.other_line));
  throw CallFailure(status, std::move(reason));
}

/// For a problem about a buffer, which CUDA always answers with cudaErrorInvalidValue.
template <const detectors::CallProblem& Problem, class... Details>
[[noreturn]] void fail_on_buffer(const Buffer& buffer, const Details&... details) {
  detectors::FailureReason reason = detectors::reason_for<Problem>(describe(buffer), details...);
  detectors::add_history(reason.finding, buffer);
  throw CallFailure(cudaErrorInvalidValue, std::move(reason));
}

/// The run is over, and a finding in the journal says why.
struct RunStopped : std::exception {};

}  // namespace cudalab::emulator
