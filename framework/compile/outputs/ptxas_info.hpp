#pragma once

#include <string>

#include "framework/protocol/function_resources.hpp"

namespace cudalab::compile {

/// Removes from the compilers' output the lines that `ptxas -v` added, and returns what they say.
protocol::ModuleResources take_ptxas_info(std::string& output);

}  // namespace cudalab::compile
