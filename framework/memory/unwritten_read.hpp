#pragma once

#include <optional>

#include "framework/trace/finding.hpp"

namespace cudalab::memory {

/// A kernel read unwritten bytes, and stored them, or something computed from them, in global memory. That is no
/// mistake yet, because the result may be padding that nothing uses. The stored bytes stay unwritten and point to this
/// record, so that whoever does use them later can name the line where the trouble began.
struct UnwrittenRead {
  SourceLine at;                   ///< The line that first read the unwritten bytes.
  std::optional<Finding> finding;  ///< What to report if they are used. The launch fills it in when it ends.
  bool computed = false;           ///< The kernel did arithmetic on them, and did not only move them.
  bool reported = false;           ///< A finding has named this read, or has explained why the bytes were unwritten.
};

/// The finding for a use of the stored bytes, with `use` among its locations. Nothing if it was reported before.
std::optional<Finding> report_use(UnwrittenRead& read, FindingLocation use);

}  // namespace cudalab::memory
