#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "grader/lab/lab.hpp"

namespace cudalab::course {

/// The files that a lab's stub, provided files, reference and hooks #include, at any depth. They may lie outside the
/// lab's folder, as labs/common/check.h does. The lab's own files and its provided files are not among them.
std::vector<std::filesystem::path> files_included_by(const lab::Lab& lab);

/// Whether the text names the function that the student must write, with a parenthesis after it.
bool mentions_entry_point(const lab::Lab& lab, std::string_view text);

/// Whether `file`, in the lab's folder, is a header that students may include although the lab itself does not. That is
/// so if the README names it, or if it has no kernel and no launch. Any other such header may be a forgotten answer.
bool is_helper_header(const lab::Lab& lab, const std::filesystem::path& file);

}  // namespace cudalab::course
