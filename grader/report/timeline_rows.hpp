#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "framework/trace/trace.hpp"

/// The timeline as the HTML page and Perfetto show it.
namespace cudalab::report {

/// Whose code made a trace. The instructor's source lines are never shown.
enum class Author : std::uint8_t { student, instructor };

/// A row of operations that follow one another. A track whose operations overlap, as a graph's nodes can, has several.
struct TimelineRow {
  std::string label;
  std::vector<OpId> operations;  ///< By their start.
};

std::vector<TimelineRow> timeline_rows(const Trace& trace);

/// What an operation did, a sentence each: its size or launch, and the bytes that it touched.
std::vector<std::string> operation_facts(const Trace& trace, const Operation& operation);

/// "an event", "stream order".
std::string_view reason_text(Reason reason);

/// The findings that join two operations in a race.
std::vector<const Finding*> races_of(const Trace& trace);

}  // namespace cudalab::report
