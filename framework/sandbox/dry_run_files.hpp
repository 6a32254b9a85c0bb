#pragma once

#include <string_view>

// What passes between dry_run_then and the warden process that traces its program:
//
//     cudalab-warden dry-run FOLDER hidden|shown PROGRAM [ARGUMENT...]
//
// The tracer leaves the files named here in FOLDER.
namespace cudalab::sandbox {

inline constexpr std::string_view kDryRunJob = "dry-run";
inline constexpr std::string_view kOutputHidden = "hidden", kOutputShown = "shown";

inline constexpr std::string_view kLayerFolder = "layer";
inline constexpr std::string_view kObstacleFile = "obstacle";  ///< Why the run was stopped; empty if it was not.
inline constexpr std::string_view kInputFile = "input";        ///< What the program took from a pipe or a terminal.
// These three are empty, and mean something by existing.
inline constexpr std::string_view kInputEndedFile = "input-ended";
inline constexpr std::string_view kInputLostFile = "input-lost";
inline constexpr std::string_view kNeedsTerminalFile = "needs-terminal";

}  // namespace cudalab::sandbox
