#pragma once

#include <string>
#include <vector>

#include "framework/compile/sources/stage.hpp"

namespace cudalab::compile {

/// The compilers' output, with the user's own path wherever it places a message in a staged file.
std::string at_shown_paths(const std::string& output, const Stage& stage);

/// The errors and warnings in the compilers' output, once each. One outside own files has no line.
std::vector<Diagnostic> diagnostics_in(const std::string& output, const Stage& stage);

}  // namespace cudalab::compile
