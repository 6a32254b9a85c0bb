#include "grader/course/workspace/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "framework/support/digest.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "grader/report/text/safe_text.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::workspace {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LabProgress, status, score, max_score, digest, topics, failure, hints_seen)

namespace {

constexpr int kProgressFormat = 1;

void note_failures(LabProgress& progress, const LabResult& result) {
  progress.topics.clear();
  progress.failure = result.compilation.succeeded ? "" : "it did not compile";
  const auto note = [&](std::string_view topic, const std::string& words) {
    progress.topics.emplace_back(topic);
    if (progress.failure.empty()) progress.failure = report::printable(words);
  };
  if (!result.compilation.succeeded) return;
  for (const Finding& finding : result.findings) {
    if (severity_of(finding) == Severity::error) note(name_of(finding.kind), finding.message);
  }
  for (const Check& check : result.checks) {
    if (!check.passed && !check.skipped) note(check.id, fmt::format("the check \"{}\" failed", check.title));
  }
  for (const Finding& finding : result.findings) {
    if (severity_of(finding) == Severity::warning) note(name_of(finding.kind), "");
  }
}

}  // namespace

std::string digest_of_work(const lab::Lab& lab) {
  Digest digest;
  for (const std::string& name : lab.files) {
    try {
      digest.add(read_file(lab.folder / name));
    } catch (const Error& unreadable) {  // This happens for a moment while an editor replaces the file.
      digest.add(unreadable.what());
    }
  }
  return digest.hex();
}

ProgressStore::ProgressStore(const lab::Course& course)
    : course_(course), file_((course.folder / ".cudalab/progress.json").lexically_normal()) {
  if (!std::filesystem::exists(file_)) return;
  try {
    const auto stored = nlohmann::json::parse(read_file(file_));
    if (stored.at("format").get<int>() > kProgressFormat) {
      throw Error(fmt::format(
          "{} was written by a newer version of cudalab. Use that version, or delete the file. It holds only "
          "which labs have passed, and none of your work",
          file_.string()));
    }
    stored.at("labs").get_to(labs_);
    stored.at("current").get_to(current_);
  } catch (const nlohmann::json::exception&) {
    throw Error(fmt::format(
        "{} is damaged. Delete it and grade again. It holds only which labs have passed, and none of your work",
        file_.string()));
  }
}

const LabProgress& ProgressStore::of(const lab::Lab& lab) const {
  static const LabProgress kNotStarted;
  const auto found = labs_.find(lab.id);
  return found == labs_.end() ? kNotStarted : found->second;
}

void ProgressStore::record(const LabResult& result, const std::string& digest) {
  LabProgress& progress = labs_[result.id];
  progress.status = report::status_name(result.status);
  progress.score = result.score;
  progress.max_score = result.max_score;
  progress.digest = digest;
  note_failures(progress, result);
}

const lab::Lab* ProgressStore::current() const {
  const std::vector<lab::Lab>& labs = course_.labs;
  const auto unfinished = [&](const lab::Lab& lab) { return !of(lab).passed(); };
  const auto chosen = std::find_if(labs.begin(), labs.end(), [&](const lab::Lab& lab) { return lab.id == current_; });
  auto next = std::find_if(chosen, labs.end(), unfinished);
  if (next == labs.end()) next = std::find_if(labs.begin(), labs.end(), unfinished);
  return next == labs.end() ? nullptr : &*next;
}

void ProgressStore::save() const {
  write_file(file_, nlohmann::json{{"format", kProgressFormat}, {"current", current_}, {"labs", labs_}}.dump(2) + "\n");
}

}  // namespace cudalab::workspace
