#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "grader/cli/options.hpp"
#include "grader/lab/course.hpp"

/// The student's commands, apart from grade and run. Those that return a number return their exit status. An empty `id`
/// stands for the current lab.
namespace cudalab::cli {

int list_labs(const std::optional<std::filesystem::path>& json);

/// The table that `list` prints, without its advice on what to do next.
std::string lab_table(const lab::Course& course);

enum class Hints : std::uint8_t { next, seen_so_far };

/// Calls `show` with the text that `hint` prints, and then stores that the hint has been seen.
void take_hint(const lab::Course& course, const std::string& id, Hints which,
               const std::function<void(const std::string&)>& show);

int give_hint(const lab::Course& course, const std::string& id, Hints which);

int reset(const std::string& id);

/// `cudalab update`. An empty `id` stands for all labs.
int update_stubs(const std::string& id);

/// These write to standard error, and only if there is something to say.
void mention_stub_fixes(const lab::Course& course, const std::vector<const lab::Lab*>& labs);
void mention_cuda_mismatch(const lab::Course& course);

int watch_labs(const lab::Course& course, const std::string& id, const MachineOptions& machine);

/// With no words, it lists all that it can explain.
int explain(const std::vector<std::string>& words);

int doctor();

}  // namespace cudalab::cli
