#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "grader/cli/options.hpp"

namespace CLI {
class App;
}

/// The wiring of the command line. CLI11 is slow to compile, so only the *commands.cpp files include it; each command's
/// callback hands its options to a function elsewhere, and leaves that function's exit status in `status`.
namespace cudalab::cli {

/// Does what the words after the program's name ask, and gives the exit status.
int run_command_line(std::vector<std::string> words);

/// init, new, validate, export and batch.
void add_course_commands(CLI::App& app, int& status);

/// --backend, --device, --gpus, --jobs and --limit.
void add_machine_options(CLI::App& command, MachineOptions& options);

/// --seed. `set` gets its value, which is never negative.
void add_seed_option(CLI::App& command, const std::function<void(std::uint64_t)>& set,
                     const std::string& help = "Seed of the random inputs (default: 1)");

enum class Reported : std::uint8_t { labs, program };

/// --counters, and the flag of each report format.
void add_report_options(CLI::App& command, ReportOptions& options, Reported reported);

/// grade, list, watch, hint, reset, update, explain and doctor.
void add_student_commands(CLI::App& app, int& status);

}  // namespace cudalab::cli
