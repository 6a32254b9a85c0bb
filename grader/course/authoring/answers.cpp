#include "grader/course/authoring/answers.hpp"

#include <algorithm>
#include <iterator>
#include <sstream>

#include "framework/support/files.hpp"
#include "framework/support/text.hpp"

namespace cudalab::course {
namespace fs = std::filesystem;
namespace {

std::vector<fs::path> answer_paths(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || name == "wrong") continue;
    if (entry.is_directory() || lower_case(name).ends_with(".cu")) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::vector<std::string> expected_failures(const fs::path& file) {
  constexpr std::string_view kLabel = "fails:";
  const std::string text = read_file(file);
  std::string line = text.substr(0, text.find_first_of("\r\n"));
  const std::size_t label = lower_case(line).find(kLabel);
  if (label == std::string::npos) return {};
  std::replace(line.begin(), line.end(), ',', ' ');
  std::istringstream words(line.substr(label + kLabel.size()));
  return {std::istream_iterator<std::string>(words), {}};
}

Answer other_answer(const lab::Lab& lab, Answer::Role role, const fs::path& path) {
  Answer answer{role, path, {&lab}};
  for (const std::string& name : lab.files) {
    const fs::path own = fs::is_directory(path) || name != lab.files.front() ? path / name : path;
    const bool has_own = fs::is_regular_file(own);
    answer.submission.files.push_back(has_own ? own : lab.solutions_folder / name);
    if (has_own && role == Answer::Role::wrong && answer.fails.empty()) answer.fails = expected_failures(own);
  }
  return answer;
}

}  // namespace

std::vector<Answer> answers_of(const lab::Lab& lab) {
  std::vector<Answer> answers{
      {Answer::Role::stub, lab.folder / lab.files.front(), lab::submission_in(lab)},
      {Answer::Role::correct, lab.solutions_folder / lab.files.front(), lab::submission_in(lab, lab.solutions_folder)}};
  for (const fs::path& path : answer_paths(lab.solutions_folder)) {
    if (std::count(lab.files.begin(), lab.files.end(), path.filename()) > 0) continue;
    answers.push_back(other_answer(lab, Answer::Role::correct, path));
  }
  for (const fs::path& path : answer_paths(lab.solutions_folder / "wrong")) {
    answers.push_back(other_answer(lab, Answer::Role::wrong, path));
  }
  return answers;
}

}  // namespace cudalab::course
