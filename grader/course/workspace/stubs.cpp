// An exported course has each stub in labs/ID/.stub/, and that is the end of it. Otherwise the stub is looked for among
// the earlier versions of the lab's files, most of which are the student's own work. These are tried, in order:
//
//   1. A correction of the stub that the course's staff committed, newest first.
//   2. The oldest version: the first commit, or the copy that cudalab kept when it first saw the files.
//
// A name on a commit proves little, since a student who starts from a template is also the author of lab.yaml. So a
// later commit counts as the staff's only when there is evidence for it, and each version is graded before it is
// believed: a stub earns no points.
#include "grader/course/workspace/stubs.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <optional>

#include "framework/sandbox/child.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "grader/course/workspace/git_history.hpp"
#include "grader/grading/grade.hpp"
#include "grader/lab/stub.hpp"

namespace cudalab::workspace {
namespace {

namespace fs = std::filesystem;

fs::path shipped_folder(const lab::Lab& lab) { return lab.folder / lab::kStubFolder; }

fs::path first_seen_folder(const lab::Course& course, const lab::Lab& lab) {
  return course.folder / ".cudalab/stubs" / lab.id;
}

std::optional<Stub> version_in(const fs::path& folder, const lab::Lab& lab, std::string source) {
  Stub stub{.source = std::move(source)};
  for (const std::string& file : lab.files) {
    if (!fs::exists(folder / file)) return std::nullopt;
    stub.texts[file] = read_file(folder / file);
  }
  return stub;
}

std::optional<Stub> version_at(const Commit& commit, const lab::Lab& lab) {
  Stub stub{.source = "commit " + commit.hash};
  for (const std::string& file : lab.files) {
    const std::optional<std::string> text = text_at(commit, lab.folder, file);
    if (!text) return std::nullopt;
    stub.texts[file] = *text;
  }
  return stub;
}

/// A version that someone else committed may earn points, because an instructor can write a stub that does.
bool looks_like_work(const lab::Lab& lab, const Stub& version, bool may_earn_points) {
  const ScratchFolder folder(sandbox::scratch_root());
  for (const auto& [file, text] : version.texts) write_file(folder.path() / file, text);
  const grading::Options options{.timing = false, .zero_for_stub = false};
  const LabResult graded = grading::grade({lab::submission_in(lab, folder.path())}, options).labs.front();
  return graded.status == LabStatus::pass || (graded.score > 0 && !may_earn_points);
}

/// What git knows of one lab's files.
class LabHistory {
 public:
  explicit LabHistory(const lab::Lab& lab) : lab_(lab), commits_(commits_changing(lab.folder, lab.files)) {
    while (!commits_.empty() && !version_at(commits_.front(), lab)) commits_.erase(commits_.begin());
    if (commits_.empty()) return;
    students_ = local_users(lab.folder);
    definition_changes_ = commits_changing(lab.folder, {"lab.yaml"});
    readme_changes_ = commits_changing(lab.folder, {"README.md"});
  }

  const Commit* first_commit() const { return commits_.empty() ? nullptr : &commits_.front(); }

  bool is_by_someone_else(const Commit& commit) const { return !students_.empty() && !is_by_student(commit); }

  /// Newest first.
  std::vector<Commit> staff_corrections() const {
    std::vector<Commit> corrections;
    for (std::size_t i = commits_.size(); i-- > 1;) {
      if (is_by_staff(commits_[i])) corrections.push_back(commits_[i]);
    }
    return corrections;
  }

  bool has_later_version(const Stub& version) const {
    return !commits_.empty() && std::any_of(commits_.begin() + 1, commits_.end(), [&](const Commit& commit) {
      const std::optional<Stub> committed = version_at(commit, lab_);
      return committed && committed->texts == version.texts;
    });
  }

 private:
  bool is_by_student(const Commit& commit) const {
    return std::ranges::any_of(students_, [&](const Person& student) { return student.may_be(commit.author); });
  }

  /// A commit that changes both lab.yaml and the README is a new edition of the lab, even when the instructor is the
  /// one who works in this copy. Any other must be by the author who added the lab, who must not work in this copy. It
  /// must also change one of those two files, unless the student has committed work under another name.
  bool is_by_staff(const Commit& commit) const {
    const auto is_in = [&](const std::vector<Commit>& commits) {
      return std::ranges::find(commits, commit.hash, &Commit::hash) != commits.end();
    };
    if (is_in(definition_changes_) && is_in(readme_changes_)) return true;
    if (is_by_student(commit) || !commit.author.may_be(commits_.front().author)) return false;
    return is_in(definition_changes_) || is_in(readme_changes_) ||
           std::ranges::any_of(commits_, [&](const Commit& other) { return is_by_student(other); });
  }

  const lab::Lab& lab_;
  std::vector<Commit> commits_;  ///< From the first that has all of the files.
  std::vector<Commit> definition_changes_, readme_changes_;
  std::vector<Person> students_;
};

bool was_written_by(const fs::path& file, std::time_t time) {
  struct stat status {};
  return stat(file.c_str(), &status) == 0 && status.st_mtime <= time;
}

}  // namespace

Stub find_stub(const lab::Course& course, const lab::Lab& lab) {
  if (std::optional<Stub> shipped = version_in(shipped_folder(lab), lab, "the course's own copy")) {
    shipped->is_certain = true;
    return *shipped;
  }
  const LabHistory history(lab);
  for (const Commit& commit : history.staff_corrections()) {
    std::optional<Stub> corrected = version_at(commit, lab);
    if (!corrected || looks_like_work(lab, *corrected, /*may_earn_points=*/false)) continue;
    corrected->is_certain = true;
    return *corrected;
  }

  const fs::path kept = first_seen_folder(course, lab);
  const std::optional<Stub> first_seen = version_in(kept, lab, "the copy that cudalab kept when it first saw the lab");
  const Commit* first = history.first_commit();
  const bool seen_before_git =
      first_seen && (first == nullptr || (was_written_by(kept / lab.files.front(), first->time) &&
                                          !history.has_later_version(*first_seen)));
  if (seen_before_git && !looks_like_work(lab, *first_seen, /*may_earn_points=*/false)) return *first_seen;
  if (std::optional<Stub> oldest = first == nullptr ? std::nullopt : version_at(*first, lab)) {
    oldest->is_certain = history.is_by_someone_else(*first);
    if (!looks_like_work(lab, *oldest, /*may_earn_points=*/oldest->is_certain)) return *oldest;
  }
  throw Error(fmt::format("cannot find the stub of {}{}. Nothing was changed. Get the file again from your course",
                          lab.id,
                          first_seen || first != nullptr
                              ? ": the oldest version that is here already earns points, so it has your work in it"
                              : ""));
}

bool seems_untouched(const lab::Course& course, const lab::Lab& lab) {
  const std::optional<Stub> now = version_in(lab.folder, lab, "");
  const auto is_same = [&](const std::optional<Stub>& version) {
    return now && version && std::ranges::all_of(lab.files, [&](const std::string& file) {
             return lab::same_code(now->texts.at(file), version->texts.at(file));
           });
  };
  if (const std::optional<Stub> shipped = version_in(shipped_folder(lab), lab, "")) return is_same(shipped);
  if (is_same(version_in(first_seen_folder(course, lab), lab, ""))) return true;
  const LabHistory history(lab);
  std::vector<Commit> commits = history.staff_corrections();
  if (const Commit* first = history.first_commit()) commits.push_back(*first);
  return std::ranges::any_of(commits, [&](const Commit& commit) { return is_same(version_at(commit, lab)); });
}

bool is_untouched(const lab::Course& course, const lab::Lab& lab) {
  if (!seems_untouched(course, lab)) return false;
  if (fs::exists(shipped_folder(lab))) return true;
  const LabHistory history(lab);
  const Commit* first = history.first_commit();
  const std::optional<Stub> now = version_in(lab.folder, lab, "");
  return now && !looks_like_work(lab, *now, /*may_earn_points=*/first != nullptr && history.is_by_someone_else(*first));
}

void keep_first_seen_stubs(const lab::Course& course) {
  std::optional<std::set<fs::path>> committed;
  for (const lab::Lab& lab : course.labs) {
    for (const std::string& file : lab.files) {
      const fs::path kept = first_seen_folder(course, lab) / file;
      std::error_code absent;
      if (fs::exists(kept, absent) || fs::exists(shipped_folder(lab) / file, absent) ||
          !fs::exists(lab.folder / file, absent)) {
        continue;
      }
      // After a clone, a committed file already holds the student's work.
      if (!committed) committed = committed_files(course.folder / "labs");
      if (!committed->contains(fs::path(lab.id) / file)) write_file(kept, read_file(lab.folder / file));
    }
  }
}

}  // namespace cudalab::workspace
