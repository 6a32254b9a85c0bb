#include "grader/course/workspace/stub_fixes.hpp"

#include <algorithm>
#include <optional>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "grader/course/workspace/git_history.hpp"
#include "grader/course/workspace/reset.hpp"
#include "grader/course/workspace/workspace.hpp"
#include "grader/lab/stub.hpp"

namespace cudalab::workspace {
namespace {

namespace fs = std::filesystem;

fs::path applied_stub(const lab::Course& course, const lab::Lab& lab, const std::string& name) {
  return course.folder / ".cudalab/applied-stubs" / lab.id / name;
}

/// Git on Windows changes line ends, which is no edit.
std::string text_with_line_feeds(const fs::path& file) { return replaced(read_file(file), "\r\n", "\n"); }

struct PendingFix {
  std::string base, stub, work;
  std::optional<std::string> merged;  ///< No value if the correction and the work overlap.
};

std::optional<PendingFix> pending_fix(const lab::Course& course, const lab::Lab& lab, const std::string& name) {
  const fs::path first = lab.folder / lab::kFirstStubFolder / name, newest = lab.folder / lab::kStubFolder / name;
  if (!fs::exists(first) || !fs::exists(newest) || !fs::exists(lab.folder / name)) return std::nullopt;
  const fs::path applied = applied_stub(course, lab, name);
  PendingFix fix{.base = text_with_line_feeds(fs::exists(applied) ? applied : first),
                 .stub = text_with_line_feeds(newest),
                 .work = text_with_line_feeds(lab.folder / name)};
  // `git restore` can bring the first stub back, whatever was applied before.
  if (fix.work == text_with_line_feeds(first)) fix.base = fix.work;
  if (fix.base == fix.stub || fix.work == fix.stub) return std::nullopt;
  fix.merged = fix.work == fix.base ? fix.stub : merged_text(fix.base, fix.work, fix.stub);
  if (fix.merged == fix.work) return std::nullopt;
  return fix;
}

}  // namespace

bool has_stub_fix(const lab::Course& course, const lab::Lab& lab) try {
  return std::ranges::any_of(lab.files,
                             [&](const std::string& name) { return pending_fix(course, lab, name).has_value(); });
} catch (const Error&) {  // A file is gone for a moment while an editor replaces it.
  return false;
}

std::vector<StubFix> apply_stub_fixes(const lab::Course& course, const lab::Lab& lab) {
  std::vector<StubFix> done;
  for (const std::string& name : lab.files) {
    const std::optional<PendingFix> fix = pending_fix(course, lab, name);
    if (!fix) continue;
    StubFix& result = done.emplace_back(StubFix{.outcome = StubFix::Outcome::overlaps_work,
                                                .file = shown_path(lab, name),
                                                .difference = difference_between(fix->base, fix->stub)});
    if (!fix->merged) continue;
    const bool has_windows_line_ends = read_file(result.file) != fix->work;
    if (fix->work != fix->base) result.kept_as = copy_beside(result.file);
    write_file(result.file, has_windows_line_ends ? replaced(*fix->merged, "\n", "\r\n") : *fix->merged);
    result.outcome = StubFix::Outcome::applied;
  }
  note_stub_is_current(course, lab);
  return done;
}

void note_stub_is_current(const lab::Course& course, const lab::Lab& lab) {
  for (const std::string& name : lab.files) {
    if (fs::exists(lab.folder / lab::kFirstStubFolder / name) && fs::exists(lab.folder / lab::kStubFolder / name))
      write_file(applied_stub(course, lab, name), read_file(lab.folder / lab::kStubFolder / name));
  }
}

}  // namespace cudalab::workspace
