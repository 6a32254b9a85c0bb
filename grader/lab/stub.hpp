#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "grader/lab/submission.hpp"

/// The stub is the code that a lab hands out, before the student has changed it.
namespace cudalab::lab {

/// In a lab's folder of an exported course: the newest stub.
inline constexpr const char* kStubFolder = ".stub";

/// In a lab's folder, once an export has corrected a stub that students already had: the stub that they started from.
inline constexpr const char* kFirstStubFolder = ".first-stub";

/// Whether two C++ texts differ only in comments, white space, line ends and the order of their #include lines.
bool same_code(std::string_view first, std::string_view second);

/// The stub's files: those in labs/ID/.stub/, which an export writes, or else those in labs/ID/.
Submission stub_of(const Lab& lab);

/// The stub, unless `submission` is made of the stub's own files. That happens when a student edits labs/ID/ in a
/// course with no .stub/ folder, and then nothing says what the stub was.
std::optional<Submission> stub_apart_from(const Submission& submission);

/// Whether every file has the same code as the stub's, or as the first stub's. False when the stub is not known.
bool is_unchanged_stub(const Submission& submission);

}  // namespace cudalab::lab
