#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cudalab::test {

struct Finished {
  int status = 0;  ///< The exit code, or 128 plus the signal.
  std::string out;
  std::string err;
};

/// Whether these words are in its standard error.
bool says(const Finished& finished, std::string_view words);

struct CommandSetting {
  std::filesystem::path folder;          ///< The checkout when empty.
  std::string input;                     ///< Standard input.
  std::vector<std::string> environment;  ///< NAME=value, on top of the test's own.
};

/// Runs a program to its end. Safe to call from several threads.
Finished run_command(const std::vector<std::string>& words, const CommandSetting& setting = {});

/// Runs the built cudalab.
Finished run_cudalab(std::vector<std::string> arguments, const CommandSetting& setting = {});

/// Writes a shell script that its owner can run.
void write_script(const std::filesystem::path& file, const std::string& text);

/// Ends the test program so that CTest reports it as skipped.
[[noreturn]] void skip_all(const std::string& reason);

}  // namespace cudalab::test
