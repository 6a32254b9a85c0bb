#pragma once

#include <cstdio>
#include <string_view>

#include "grader/report/text/page.hpp"

namespace cudalab::cli {

/// Empty when it is not set.
std::string_view environment_setting(const char* name);

/// Whether the stream is a terminal that can move its cursor.
bool is_terminal(std::FILE* stream);

/// Colour on a terminal unless NO_COLOR is set, and prose wrapped to its width, or to COLUMNS there.
report::TerminalStyle style_for(std::FILE* stream);

/// Writes and flushes text that is already safe to show.
void print(std::FILE* stream, std::string_view text);

/// Writes prose that may hold anything, such as a file's name.
void say(std::FILE* stream, std::string_view prose);

}  // namespace cudalab::cli
