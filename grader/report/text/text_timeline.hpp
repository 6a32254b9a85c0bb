#pragma once

#include "framework/trace/trace.hpp"
#include "grader/report/text/page.hpp"

namespace cudalab::report {

/// Draws the device's work, a row for each stream; where there are many, neighbours share a row. A `solution` is drawn
/// below, on the same scale. Draws nothing for a trace with no work.
void draw_timeline(Page& page, const Trace& trace, const Trace* solution = nullptr);

}  // namespace cudalab::report
