#pragma once

#include <optional>
#include <string>

#include "framework/compile/sources/stage.hpp"

/// Reads the output of a failed build to tell a mistake in the source from a fault of the machine.
namespace cudalab::compile {

struct FailedBuild {
  const std::string& output;
  const Stage& stage;
  bool has_c_files = false;  ///< A C file that includes a C++ header misses it on every machine.
};

/// Why the toolchain is at fault, if the output shows that: a tool that is missing or crashed, a shortage of memory or
/// of disk space, a missing header that every installation has, or a failure whose message is not about code.
std::optional<std::string> find_toolchain_fault(const FailedBuild& build);

}  // namespace cudalab::compile
