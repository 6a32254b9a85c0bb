#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "grader/lab/lab.hpp"

/// Which files are built with an answer, other than those that the lab's `files` lists.
namespace cudalab::lab {

/// The path from `folder` to `file`, without following links.
std::filesystem::path path_from(const std::filesystem::path& folder, const std::filesystem::path& file);

/// Whether its ending is that of a header, such as .h, .cuh or .inl.
bool has_header_extension(const std::filesystem::path& file);

/// Whether its ending is that of a source file or a header.
bool is_code_file(const std::filesystem::path& file);

/// The course's part of every answer: first the `provided` files, and then the headers under labs/ that those files or
/// the stub include, such as "../common/check.h".
std::vector<std::filesystem::path> course_files(const Lab& lab);

/// The student's other files that `files` include, at any depth. They must lie in the folder of the first of `files`,
/// or below it, and links are left out. A file with the name of one of the course's files is left out too, so that the
/// course's version is the one that is built.
std::vector<std::filesystem::path> own_headers(const Lab& lab, const std::vector<std::filesystem::path>& files);

/// The names among the lab's `files` and `provided` that another of them includes. `files` are the student's. A test
/// program often has a line such as #include "kernel.cu", and that file must then not be compiled on its own too.
std::vector<std::string> included_lab_files(const Lab& lab, const std::vector<std::filesystem::path>& files);

}  // namespace cudalab::lab
