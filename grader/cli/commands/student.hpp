#pragma once

#include <cstdint>
#include <filesystem>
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
void show_lab_table(const lab::Course& course);

enum class Hints : std::uint8_t { next, seen_so_far };

int give_hint(const lab::Course& course, const std::string& id, Hints which = Hints::next);

int reset(const std::string& id);

int watch_labs(const lab::Course& course, const std::string& id, const MachineOptions& machine);

/// With no words, it lists all that it can explain.
int explain(const std::vector<std::string>& words);

int doctor();

}  // namespace cudalab::cli
