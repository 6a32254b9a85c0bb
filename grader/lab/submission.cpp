#include "grader/lab/submission.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <regex>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/text.hpp"

namespace cudalab::lab {
namespace fs = std::filesystem;
namespace {

bool is_named(const fs::path& path, const std::string& name) {
  return strcasecmp(path.filename().c_str(), name.c_str()) == 0;
}

bool is_searched(const fs::path& folder) { return !is_system_name(folder.filename()) && folder.filename() != "wrong"; }

/// Links are left out, because one could lead to a solution.
std::vector<fs::path> files_under(const fs::path& root) {
  std::vector<fs::path> files;
  std::error_code problem;
  fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied, problem);
  for (; !problem && entry != fs::end(entry); entry.increment(problem)) {
    if (entry->is_symlink()) continue;
    if (entry->is_regular_file()) files.push_back(entry->path().lexically_normal());
    if (entry->is_directory() && !is_searched(entry->path())) entry.disable_recursion_pending();
  }
  if (problem) throw Error(fmt::format("cannot read {}: {}", root.string(), problem.message()));
  std::sort(files.begin(), files.end());
  return files;
}

bool is_below(const fs::path& file, const fs::path& folder) {
  return file.parent_path() != folder &&
         *fs::absolute(file).lexically_relative(fs::absolute(folder / ".")).begin() != "..";
}

/// When the search has found the model answer, this leaves out the other answers in the folders below it.
void drop_further_answers(const Lab& lab, std::vector<fs::path>& candidates) {
  std::error_code absent;
  const auto model = std::find_if(candidates.begin(), candidates.end(), [&](const fs::path& file) {
    return fs::equivalent(fs::absolute(file).parent_path(), lab.solutions_folder, absent);
  });
  if (model == candidates.end()) return;
  const fs::path folder = model->parent_path();
  std::erase_if(candidates, [&](const fs::path& file) { return is_below(file, folder); });
}

/// A numbered copy, such as x-1.cu, counts only if no file has the exact name.
std::vector<fs::path> candidates_for(const Course& course, const Lab& lab, const std::string& name,
                                     const std::vector<fs::path>& files) {
  std::vector<fs::path> candidates;
  std::copy_if(files.begin(), files.end(), std::back_inserter(candidates),
               [&](const fs::path& file) { return is_named(file, name); });
  if (candidates.empty()) {
    std::copy_if(files.begin(), files.end(), std::back_inserter(candidates),
                 [&](const fs::path& file) { return is_named(name, file_meant(course, file.filename())); });
  }
  drop_further_answers(lab, candidates);
  return candidates;
}

Submission choose_among(const Course& course, const Lab& lab, const std::vector<fs::path>& files,
                        const fs::path& root) {
  Submission submission{&lab};
  std::vector<std::string> absent;
  for (const std::string& name : lab.files) {
    std::vector<fs::path> candidates = candidates_for(course, lab, name, files);
    // A name such as kernels.cuh may serve several labs; then a folder with the lab's id tells them apart.
    const auto is_elsewhere = [&](const fs::path& file) { return !is_named(file.parent_path(), lab.id); };
    if (fs::path(name).stem() != lab.id && !std::all_of(candidates.begin(), candidates.end(), is_elsewhere)) {
      std::erase_if(candidates, is_elsewhere);
    }
    candidates.erase(std::unique(candidates.begin(), candidates.end(), same_contents), candidates.end());
    if (candidates.size() > 1) {
      return {&lab,
              Submission::State::ambiguous,
              {},
              fmt::format("{} differ, and each of them could be the answer {}; keep only one",
                          listed({candidates.begin(), candidates.end()}), name)};
    }
    if (candidates.empty()) absent.push_back(name);
    submission.files.insert(submission.files.end(), candidates.begin(), candidates.end());
  }
  if (absent.empty()) return submission;
  return {
      &lab, Submission::State::missing, {}, fmt::format("there is no {} in {}", listed(absent, "or"), root.string())};
}

/// The lab's other files come from beside `file`.
Submission single_file(const Lab& lab, const fs::path& file) {
  const fs::path folder = file.has_parent_path() ? file.parent_path() : ".";
  std::vector<fs::path> files;
  files.reserve(lab.files.size());
  for (const std::string& name : lab.files) files.push_back((folder / name).lexically_normal());
  const auto own =
      std::find_if(lab.files.begin(), lab.files.end(), [&](const std::string& name) { return is_named(file, name); });
  files[own == lab.files.end() ? 0 : own - lab.files.begin()] = file;
  for (const fs::path& each : files) {
    if (!fs::exists(each)) return {&lab, Submission::State::missing, {}, "there is no " + each.string()};
  }
  return {&lab, Submission::State::found, files};
}

const Lab& lab_of_file(const Course& course, const fs::path& file) {
  std::vector<const Lab*> by_name;
  for (const Lab& lab : course.labs) {
    if (is_named(file, lab.files.front())) by_name.push_back(&lab);
  }
  if (by_name.size() == 1) return *by_name.front();
  for (fs::path folder = fs::absolute(file).parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    for (const Lab& lab : course.labs) {
      if (is_named(folder, lab.id)) return lab;
    }
  }
  throw Error(fmt::format("which lab is {0} for? Name it: cudalab grade LAB --submission {0}", file.string()));
}

}  // namespace

std::string without_upload_number(const std::string& name) {
  static const std::regex number(R"((?:-\d+| ?\(\d+\))(\.[^.]+)$)");
  return std::regex_replace(name, number, "$1");
}

std::string file_meant(const Course& course, const std::string& name) {
  const auto has_it = [&](const Lab& lab) {
    return std::any_of(lab.files.begin(), lab.files.end(),
                       [&](const std::string& file) { return is_named(file, name); });
  };
  if (std::any_of(course.labs.begin(), course.labs.end(), has_it)) return lower_case(name);
  const std::string plain = without_upload_number(name);
  return plain == name ? "" : file_meant(course, plain);
}

bool same_contents(const fs::path& a, const fs::path& b) {
  return fs::file_size(a) == fs::file_size(b) && read_file(a) == read_file(b);
}

Submission submission_in(const Lab& lab, const fs::path& folder) {
  return single_file(lab, (folder.empty() ? lab.folder : folder) / lab.files.front());
}

std::optional<Submission> model_answer_of(const Lab& lab) {
  Submission model = submission_in(lab, lab.solutions_folder);
  return model.state == Submission::State::found ? std::optional(std::move(model)) : std::nullopt;
}

std::vector<Submission> find_submissions(const Course& course, const std::vector<std::string>& ids,
                                         const fs::path& path) {
  const std::vector<const Lab*> labs = course.select(ids);
  std::error_code problem;
  if (!path.empty() && !fs::exists(path, problem)) {
    throw Error(fmt::format("there is no file or folder {}", path.string()));
  }
  if (!path.empty() && !fs::is_directory(path)) {
    if (labs.size() > 1 && !ids.empty())
      throw Error(fmt::format("{} is a single file, so name only one lab", path.string()));
    return {single_file(labs.size() == 1 ? *labs.front() : lab_of_file(course, path), path)};
  }
  const std::vector<fs::path> files = path.empty() ? std::vector<fs::path>{} : files_under(path);
  std::vector<Submission> submissions;
  submissions.reserve(labs.size());
  for (const Lab* lab : labs)
    submissions.push_back(path.empty() ? submission_in(*lab) : choose_among(course, *lab, files, path));
  return submissions;
}

}  // namespace cudalab::lab
