#include "grader/lab/includes.hpp"

#include <algorithm>
#include <functional>

#include "framework/compile/sources/local_headers.hpp"
#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "grader/lab/code_tokens.hpp"
#include "grader/lab/stub.hpp"

namespace cudalab::lab {
namespace fs = std::filesystem;
namespace {

bool lies_inside(const fs::path& folder, const fs::path& file) { return *path_from(folder, file).begin() != ".."; }

bool is_reached_by_a_link(const fs::path& folder, const fs::path& file) {
  return fs::canonical(file) != fs::canonical(folder / ".") / path_from(folder, file);
}

bool has_source_extension(const fs::path& file) {
  return contains({".cu", ".cpp", ".cc", ".c"}, lower_case(file.extension().string()));
}

}  // namespace

fs::path path_from(const fs::path& folder, const fs::path& file) {
  return fs::absolute(file).lexically_normal().lexically_relative(fs::absolute(folder / ".").lexically_normal());
}

bool has_header_extension(const fs::path& file) {
  return contains({".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc", ".tpp"}, lower_case(file.extension().string()));
}

bool is_code_file(const fs::path& file) { return has_header_extension(file) || has_source_extension(file); }

std::vector<fs::path> course_files(const Lab& lab) {
  std::vector<fs::path> files;
  files.reserve(lab.provided.size());
  for (const std::string& name : lab.provided) files.push_back((lab.folder / name).lexically_normal());
  std::vector<fs::path> includers = files;
  if (!lab.build.empty()) std::erase_if(includers, std::not_fn(is_code_file));
  const Submission stub = stub_of(lab);
  includers.insert(includers.end(), stub.files.begin(), stub.files.end());
  for (const fs::path& header : compile::find_local_headers(includers, {lab.folder}, {})) {
    const bool is_students = contains(lab.files, header.filename().string());
    if (!is_students && has_header_extension(header) && lies_inside(lab.folder / "..", header)) files.push_back(header);
  }
  return files;
}

std::vector<fs::path> own_headers(const Lab& lab, const std::vector<fs::path>& files) {
  const fs::path folder = files.front().has_parent_path() ? files.front().parent_path() : ".";
  std::vector<std::string> reserved = lab.files;
  for (const fs::path& file : course_files(lab)) {
    reserved.push_back(path_from(lab.folder, file));
    // The folder of a provided file is searched for headers, so include/timer.h can be included as "timer.h" too.
    if (contains(lab.provided, reserved.back())) reserved.push_back(file.filename());
  }
  std::error_code absent;
  if (fs::equivalent(folder, lab.folder, absent)) {
    reserved.insert(reserved.end(), {lab.reference_file().filename(), lab.hooks_file().filename()});
  }
  std::vector<fs::path> headers = compile::find_local_headers(files, {folder}, {});
  std::erase_if(headers, [&](const fs::path& header) {
    return !is_code_file(header) || !lies_inside(folder, header) || is_reached_by_a_link(folder, header) ||
           contains(reserved, path_from(folder, header).string());
  });
  return headers;
}

std::vector<std::string> included_lab_files(const Lab& lab, const std::vector<fs::path>& files) {
  std::vector<std::string> names = lab.files, included;
  names.insert(names.end(), lab.provided.begin(), lab.provided.end());
  if (names.size() == 1) return included;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const CodeTokens code = tokenize_code(read_file(i < files.size() ? files[i] : lab.folder / names[i]));
    for (const std::string& name : names) {
      const bool is_included = code.includes.contains('"' + name + '"') || code.includes.contains('<' + name + '>');
      if (is_included && name != names[i]) included.push_back(name);
    }
  }
  return included;
}

}  // namespace cudalab::lab
