#include "grader/course/batch/intake/intake.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/sandbox/child.hpp"
#include "framework/support/error.hpp"
#include "framework/support/text.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestArchive = 3;
constexpr std::size_t kMostNamed = 5;

std::string stem_of(const fs::path& file) { return lower_case(file.stem().string()); }

std::string first_few(std::vector<std::string> items) {
  if (items.size() > kMostNamed) {
    const std::string rest = fmt::format("{} more", items.size() - kMostNamed);
    items.resize(kMostNamed);
    items.push_back(rest);
  }
  return listed(items);
}

}  // namespace

Intake::Intake(const lab::Course& course, const std::vector<Upload>& uploads, Allowance allowance)
    : course_(course), allowance_(allowance), unpacked_(sandbox::scratch_root()) {
  for (const Upload& upload : uploads) take(upload.path, upload.name, 0);
}

void Intake::take(const fs::path& path, const fs::path& shown, int archives_around) try {
  if (fs::is_directory(path)) {
    for (const fs::path& entry : entries_of(path)) take(entry, shown / entry.filename(), archives_around);
  } else if (is_archive(shown)) {
    if (archives_around == kDeepestArchive) throw Error(shown.string() + " lies inside too many other archives");
    const fs::path folder = unpacked_.path() / std::to_string(++archives_opened_);
    unpack(path, folder, allowance_);
    take(folder, shown, archives_around + 1);
  } else if (const std::string meant = lab::file_meant(course_, shown.filename()); !meant.empty()) {
    files_.push_back({path, shown, meant});
  } else if (lower_case(shown.filename().string()).find(".cu") != std::string::npos) {
    doubts_.push_back(shown.string() + " has no lab's name");
  } else {
    others_.push_back(shown);
  }
} catch (const Error& error) {
  doubts_.emplace_back(error.what());
} catch (const fs::filesystem_error& error) {
  doubts_.push_back(fmt::format("cannot read {}: {}", shown.string(), error.code().message()));
}

std::vector<const Intake::File*> Intake::candidates(const lab::Lab& lab, const std::string& name) const {
  const auto in_another_labs_folder = [&](const File& file) {
    const std::string folder = lower_case(file.shown.parent_path().filename().string());
    return std::any_of(course_.labs.begin(), course_.labs.end(), [&](const lab::Lab& other) {
      return other.id != lab.id && other.id == folder && std::count(other.files.begin(), other.files.end(), name) > 0;
    });
  };
  std::vector<const File*> found;
  for (const File& file : files_) {
    if (file.stands_for != lower_case(fs::path(name).filename().string()) || in_another_labs_folder(file)) continue;
    const auto is_twin = [&](const File* other) { return lab::same_contents(other->path, file.path); };
    if (std::none_of(found.begin(), found.end(), is_twin)) found.push_back(&file);
  }
  return found;
}

lab::Submission Intake::submission_for(const lab::Lab& lab) const {
  using State = lab::Submission::State;
  lab::Submission submission{&lab};
  std::vector<std::string> missing;
  for (const std::string& name : lab.files) {
    const std::vector<const File*> found = candidates(lab, name);
    if (found.size() > 1) {
      std::vector<std::string> names(found.size());
      std::transform(found.begin(), found.end(), names.begin(), [](const File* file) { return file->shown.string(); });
      return {&lab, State::ambiguous, {}, fmt::format("{} could each be {}, and they differ", first_few(names), name)};
    }
    if (found.empty()) {
      missing.push_back(name);
    } else {
      submission.files.push_back(found.front()->path);
    }
  }
  if (missing.empty()) return submission;

  const std::string problem = "there is no " + listed(missing, "or");
  if (!doubts_.empty()) return {&lab, State::ambiguous, {}, problem + ", but " + first_few(doubts_)};
  std::vector<std::string> suspects;
  std::copy_if(others_.begin(), others_.end(), std::back_inserter(suspects), [&](const std::string& other) {
    const auto is_namesake = [&](const std::string& name) { return stem_of(name) == stem_of(other); };
    return files_.empty() || std::any_of(missing.begin(), missing.end(), is_namesake);
  });
  if (!suspects.empty()) return {&lab, State::ambiguous, {}, problem + ", only " + first_few(suspects)};
  return {&lab, submission.files.empty() ? State::missing : State::ambiguous, {}, problem};
}

}  // namespace cudalab::course
