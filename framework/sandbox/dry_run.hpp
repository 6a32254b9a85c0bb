#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

// A dry run is a run of a program that leaves no effects. The program sees the real files, and sees its own changes to
// them, but the changes go to a temporary layer that is thrown away. The same holds for the processes that it starts.
// Its output is hidden. So a real run can follow, and it finds the same files and the same input.
namespace cudalab::sandbox {

struct DryRunResult {
  /// Why the dry run was stopped early or could not start, such as "the program sends a signal to another program".
  /// It has had no effects in that case either.
  std::optional<std::string> obstacle;
  /// The program read from the terminal. Its user had to see its questions, so its output was not hidden there.
  bool shown_on_terminal = false;
};

/// Calls `dry`, which must start the program with attached streams and with `launcher` before its command. It may be
/// called a second time, and then only that call counts. Then calls `real`, during which our standard input gives again
/// all that the dry run took from it. Throws Error if that input could not be kept.
void dry_run_then(const std::function<void(const std::vector<std::string>& launcher)>& dry,
                  const std::function<void(const DryRunResult&)>& real);

}  // namespace cudalab::sandbox
