#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framework/compile/build.hpp"

namespace cudalab::compile {

/// What a file is and how to mend that, when it is plainly not source text: "is a PDF, ...".
std::optional<std::string> why_not_source(std::string_view bytes);

/// Advice for errors whose cause is not the one that they name, such as a function that CUDA has since removed.
std::vector<std::string> notes_for(const std::vector<Diagnostic>& diagnostics, int cuda_major);

}  // namespace cudalab::compile
