#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "grader/lab/lab.hpp"

/// Compares text with a lab's solutions by token n-grams (shingles): runs of six tokens, whatever their layout. The
/// n-grams that a solution has and the stub lacks are its "new" n-grams, and they are what gives a copy away.
namespace cudalab::course {

/// The shipped solution that `source` is a copy of, as "solutions/ID/FILE", or an empty string. Comments, layout and
/// renaming do not hide a copy. Where a solution differs little from the stub, honest work looks the same as a copy, so
/// there only identical text counts.
std::string solution_copied(const lab::Lab& lab, std::string_view source);

/// The solution whose new code can be read in `text`, if there is one. Code in comments and under `#if 0` counts.
std::optional<std::filesystem::path> solution_revealed(const lab::Lab& lab, std::string_view text);

/// Whether `now` has gained a large part of the code that `solution` has and `before` lacks.
bool has_moved_towards(std::string_view solution, std::string_view before, std::string_view now);

/// Whether `text` holds nearly all of `code`, in comments or not.
bool holds_most_of(std::string_view text, std::string_view code);

}  // namespace cudalab::course
