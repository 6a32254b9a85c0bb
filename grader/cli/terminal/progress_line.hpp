#pragma once

#include <cstddef>
#include <string_view>

namespace cudalab::cli {

/// One line on standard error that says what long work is doing, and goes when the work ends. Without a terminal it
/// shows nothing. Call it from one thread at a time.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  /// With a `total` above 1, a bar comes first.
  void show(std::string_view step, std::size_t done = 0, std::size_t total = 0);
  /// Call it before printing anything else.
  void clear();

 private:
  bool shown_ = false;
};

}  // namespace cudalab::cli
