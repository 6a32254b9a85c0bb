#pragma once

#include <chrono>
#include <optional>

namespace cudalab::cli {

/// Keys from standard input: on a terminal each as it is pressed, otherwise as its text arrives. The terminal gets its
/// settings back when this goes, and when a signal ends the program. Only one may exist at a time.
class Keyboard {
 public:
  Keyboard();
  Keyboard(const Keyboard&) = delete;
  Keyboard& operator=(const Keyboard&) = delete;
  ~Keyboard();

  /// Nothing when no key comes in time, and always once the input has ended.
  std::optional<char> next_key(std::chrono::milliseconds timeout);

 private:
  bool terminal_ = false;
  bool ended_ = false;
};

}  // namespace cudalab::cli
