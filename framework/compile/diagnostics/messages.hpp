#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "framework/compile/sources/stage.hpp"

namespace cudalab::compile {

/// Gives nothing unless a path that a compiler printed is one of the user's files.
using ShownAs = std::function<std::optional<Stage::Shown>(std::string_view printed)>;
ShownAs shown_in(const Stage& stage);

/// The compilers' output, with the user's own path and real line wherever it places a message in a staged file.
std::string at_shown_paths(const std::string& output, const ShownAs& shown_as);

/// nvcc reads a file twice, for the host and for the device, and prints a warning both times. This keeps the first.
std::string without_repeated_warnings(std::string_view output);

/// The rest of a line of output, after the student's file and line that it names. Nothing if it names none.
std::optional<std::string> after_own_location(const std::string& line, const Stage& stage);

/// The errors and warnings in the compilers' output, once each. One outside the student's files has no line.
std::vector<Diagnostic> diagnostics_in(const std::string& output, const ShownAs& shown_as);

/// The functions and variables that the linker could not find.
std::vector<std::string> undefined_in(const std::string& output);

}  // namespace cudalab::compile
