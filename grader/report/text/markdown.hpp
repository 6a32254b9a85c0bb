#pragma once

#include <string_view>

#include "grader/report/text/page.hpp"

namespace cudalab::report {

/// Shows a part of the manual. Code and tables stay as they are, paragraphs and list items are wrapped again, and a
/// link becomes its text.
void show_markdown(Page& page, std::string_view markdown);

}  // namespace cudalab::report
