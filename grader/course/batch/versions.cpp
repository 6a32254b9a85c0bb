#include "grader/course/batch/versions.hpp"

#include <set>

#include "framework/compile/sources/local_headers.hpp"
#include "framework/support/digest.hpp"
#include "framework/support/files.hpp"
#include "grader/course/folders.hpp"
#include "grader/course/lab_includes.hpp"
#include "grader/lab/code_tokens.hpp"
#include "grader/lab/stub.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kVersionDigits = 16;

/// Follows links, but enters each folder only once.
void add_files_below(const fs::path& folder, std::set<fs::path>& entered, std::set<fs::path>& files) {
  if (!fs::is_directory(folder) || !entered.insert(fs::canonical(folder)).second) return;
  for (const fs::path& entry : entries_of(folder)) {
    std::error_code broken_link;
    if (fs::is_regular_file(entry, broken_link)) files.insert(entry.lexically_normal());
    if (fs::is_directory(entry, broken_link)) add_files_below(entry, entered, files);
  }
}

}  // namespace

std::string version_of(const std::vector<fs::path>& files) {
  Digest digest;
  for (const fs::path& file : files) digest.add(read_file(file));
  return digest.hex().substr(0, kVersionDigits);
}

std::string version_of(const lab::Lab& lab) {
  std::set<fs::path> entered, files;
  add_files_below(lab.folder, entered, files);
  add_files_below(lab.folder / lab::kStubFolder, entered, files);
  files.erase((lab.folder / "README.md").lexically_normal());
  for (const fs::path& header : files_included_by(lab)) files.insert(header);

  std::vector<fs::path> model_answer;
  for (const std::string& name : lab.files) {
    if (fs::exists(lab.solutions_folder / name)) model_answer.push_back(lab.solutions_folder / name);
  }
  for (const fs::path& header : compile::find_local_headers(model_answer, {lab.folder}, {})) files.insert(header);
  files.insert(model_answer.begin(), model_answer.end());

  // Sorted by the path from the lab's folder, so that the working folder does not matter.
  std::map<fs::path, fs::path> by_name;
  for (const fs::path& file : files)
    by_name[fs::absolute(file).lexically_normal().lexically_relative(fs::absolute(lab.folder).lexically_normal())] =
        file;
  Digest digest;
  for (const auto& [name, file] : by_name) digest.add(name.string()).add(read_file(file));
  return digest.hex().substr(0, kVersionDigits);
}

WorkVersion version_of(const HandIn& work, const lab::Lab& lab) {
  std::vector<fs::path> lab_files, others = work.doubtful;
  for (const auto& [name, path] : work.headers) others.push_back(path);
  if (work.state != lab::Submission::State::found) return {.other_files = version_of(others)};
  lab_files.reserve(lab.files.size());
  for (const std::string& name : lab.files) lab_files.push_back(work.files.at(name));
  return {.lab_files = version_of(lab_files), .other_files = version_of(others)};
}

std::string code_version_of(const HandIn& work, const lab::Lab& lab) {
  if (work.state != lab::Submission::State::found) return {};
  lab::Submission submission{.lab = &lab};
  for (const std::string& name : lab.files) submission.files.push_back(work.files.at(name));
  if (work.headers.empty() && lab::is_unchanged_stub(submission)) return {};
  for (const auto& [name, path] : work.headers) submission.files.push_back(path);
  Digest digest;
  for (const fs::path& file : submission.files) {
    for (const std::string& token : lab::tokenize_code(read_file(file)).tokens) digest.add(token);
  }
  return digest.hex().substr(0, kVersionDigits);
}

}  // namespace cudalab::course
