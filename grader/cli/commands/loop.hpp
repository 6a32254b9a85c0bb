#pragma once

#include <filesystem>
#include <string>

#include "grader/cli/options.hpp"
#include "grader/lab/course.hpp"

/// The student's commands beside grade and run. Each gives its exit status.
namespace cudalab::cli {

/// Also writes `json`, unless it is empty, and with `next_step` says how to go on.
int list_labs(const lab::Course& course, const std::filesystem::path& json, bool next_step);

/// The next hint, or with `seen` those seen so far, for a lab or, when `id` is empty, for the lab in hand.
int give_hint(const lab::Course& course, const std::string& id, bool seen = false);

int reset_lab(const lab::Course& course, const std::string& id);

/// Starts at a lab or, when `id` is empty, at the lab in hand.
int watch_labs(const lab::Course& course, const std::string& id, const MachineOptions& machine);

/// Lists the kinds when `kind` is empty.
int explain_finding(const std::string& kind);

int examine_setup();

}  // namespace cudalab::cli
