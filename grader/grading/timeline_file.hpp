#pragma once

#include <cstdint>
#include <string>

#include "framework/trace/trace.hpp"

namespace cudalab::grading {

/// A case's run, cut down to what a timeline shows: tracks, kinds, names, bytes, times and dependencies.
struct Timeline {
  std::string case_name;
  Trace trace;
  std::uint64_t seed = 1;  ///< Of the inputs. A file that does not give it was made with the seed 1.
};

/// Versioned JSON, with no source line and no data in it.
std::string timeline_json(const Timeline& timeline);

/// Throws Error, naming `file`, for another version or a damaged text.
Timeline parse_timeline(const std::string& json, const std::string& file);

}  // namespace cudalab::grading
