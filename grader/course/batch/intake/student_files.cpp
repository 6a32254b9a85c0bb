#include "grader/course/batch/intake/student_files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <regex>

#include "framework/sandbox/child.hpp"
#include "framework/support/error.hpp"
#include "framework/support/text.hpp"
#include "grader/course/batch/intake/names.hpp"
#include "grader/course/folders.hpp"
#include "grader/course/lab_includes.hpp"
#include "grader/lab/includes.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;
using State = lab::Submission::State;

constexpr int kDeepestArchive = 3;
constexpr std::size_t kMostNamed = 5;
/// A larger file is refused as a source later on, so it is not searched for #include lines.
constexpr std::uintmax_t kLargestSearched = 64 << 20;

std::string stem_of(const fs::path& file) { return lower_case(file.stem().string()); }

std::string first_few(std::vector<std::string> items) {
  if (items.size() > kMostNamed) {
    const std::string rest = fmt::format("{} more", items.size() - kMostNamed);
    items.resize(kMostNamed);
    items.push_back(rest);
  }
  return listed(items);
}

/// The names in quotation marks on #include lines, and on #define lines, whose macros an #include can use.
std::vector<fs::path> quoted_includes(const fs::path& file) {
  static const std::regex directive(R"re(#\s{0,80}(?:include|define\s{1,80}\w{1,80})\s{0,80}"([^"/][^"]{0,255})")re");
  if (fs::file_size(file) > kLargestSearched) return {};
  const std::string text = read_file(file);
  std::vector<fs::path> names;
  for (std::sregex_iterator found(text.begin(), text.end(), directive), end; found != end; ++found)
    names.emplace_back(found->str(1));
  return names;
}

/// Canvas turns a second upload of mine.h into mine-1.h, and a browser turns it into "mine (1).h".
std::string without_upload_number(const std::string& name) {
  static const std::regex number(R"((?:-\d+| ?\(\d+\))(\.[^.]+)$)");
  return std::regex_replace(name, number, "$1");
}

/// Keeps one of each set of files with the same contents.
template <class File>
void drop_duplicates(std::vector<const File*>& files) {
  std::vector<const File*> distinct;
  for (const File* file : files) {
    const auto is_same = [&](const File* other) {
      return file->unreadable.empty() && other->unreadable.empty() && lab::same_contents(other->path, file->path);
    };
    if (std::none_of(distinct.begin(), distinct.end(), is_same)) distinct.push_back(file);
  }
  files = std::move(distinct);
}

}  // namespace

StudentFiles::StudentFiles(const lab::Course& course, const std::vector<Upload>& uploads, UnpackBudget budget)
    : course_(course), budget_(budget), unpacked_(sandbox::scratch_root()) {
  for (const Upload& upload : uploads)
    add(upload.path, normalised_name(upload.name), {.root = upload.leaves_archive ? unpacked_.path() : upload.path});
}

void StudentFiles::add(const fs::path& path, const fs::path& shown, const Container& container) {
  File file{.path = path, .shown = shown, .stands_for = lab::file_meant(course_, shown.filename())};
  const std::string name = shown.empty() ? "the folder" : shown.string();
  try {
    const bool is_link = fs::is_symlink(path);
    if (is_link && !fs::exists(path)) throw Error(name + " is a link to something that does not exist");
    if (is_link && !lies_in(path, container.root))
      throw Error(name + " is a link to something outside this student's own files");
    if (access(path.c_str(), R_OK) != 0) throw fs::filesystem_error("", {errno, std::generic_category()});
    if (fs::is_directory(path)) {
      if (is_link && !linked_folders_.insert(fs::canonical(path)).second) return;
      for (const fs::path& entry : entries_of(path))
        add(entry, shown / normalised_name(entry.filename().string()), container);
      return;
    }
    if (!fs::is_regular_file(path)) throw Error(name + " is not an ordinary file");
    if (is_archive(shown)) {
      if (container.archive_depth == kDeepestArchive)
        throw Error(fmt::format("{} lies inside {} other archives, which is the limit", name, kDeepestArchive));
      const fs::path folder = unpacked_.path() / std::to_string(++archives_opened_);
      unpack(path, folder, budget_);
      add(folder, shown, {.root = folder, .archive_depth = container.archive_depth + 1});
      return;
    }
  } catch (const Error& error) {
    file.unreadable = error.what();
  } catch (const fs::filesystem_error& error) {
    file.unreadable = fmt::format("{} cannot be read: {}", name, error.code().message());
  }
  files_.push_back(std::move(file));
}

HandIn StudentFiles::ambiguous(std::string problem, const std::vector<const File*>& files) {
  HandIn result{.state = State::ambiguous, .problem = std::move(problem)};
  for (const File* file : files) {
    // An archive that cannot be opened still has bytes that tell one version from the next.
    const bool has_bytes = file->unreadable.empty() || (access(file->path.c_str(), R_OK) == 0 &&
                                                        fs::is_regular_file(fs::symlink_status(file->path)));
    if (has_bytes) result.doubtful.push_back(file->path);
  }
  return result;
}

HandIn StudentFiles::undecidable(const std::string& name, const std::vector<const File*>& candidates) {
  std::vector<std::string> names;
  for (const File* file : candidates) {
    if (!file->unreadable.empty()) return ambiguous(file->unreadable, candidates);
    names.push_back(file->shown);
  }
  return ambiguous(fmt::format("{} could each be {}, and they differ", first_few(names), name), candidates);
}

std::vector<const StudentFiles::File*> StudentFiles::candidates(const lab::Lab& lab, const std::string& name) const {
  const auto in_another_labs_folder = [&](const File& file) {
    const std::string folder = lower_case(file.shown.parent_path().filename().string());
    return std::any_of(course_.labs.begin(), course_.labs.end(), [&](const lab::Lab& other) {
      return other.id != lab.id && other.id == folder && contains(other.files, name);
    });
  };
  std::vector<const File*> found;
  for (const File& file : files_) {
    if (file.stands_for == lower_case(fs::path(name).filename().string()) && !in_another_labs_folder(file))
      found.push_back(&file);
  }
  drop_duplicates(found);
  return found;
}

/// The file is looked for where the compiler would look. If it is not there, it is looked for by its name alone,
/// because an upload to Canvas or Moodle loses the student's folders. Letter case does not matter, as on Windows.
std::vector<const StudentFiles::File*> StudentFiles::header_candidates(const File& includer,
                                                                       const fs::path& included) const {
  const fs::path expected = folded_name((includer.shown.parent_path() / included).lexically_normal().string());
  std::vector<const File*> in_place, elsewhere;
  for (const File& file : files_) {
    const fs::path shown = folded_name(file.shown.string());
    const bool hides_it = !file.unreadable.empty() && expected.string().starts_with(shown.string() + "/");
    const bool has_name =
        shown.filename() == expected.filename() || without_upload_number(shown.filename()) == expected.filename();
    if (hides_it || (has_name && shown.parent_path() == expected.parent_path())) {
      in_place.push_back(&file);
    } else if (has_name) {
      elsewhere.push_back(&file);
    }
  }
  std::vector<const File*> found = in_place.empty() ? elsewhere : in_place;
  drop_duplicates(found);
  return found;
}

/// `name` is the includer's name for the build. A file that the lab builds with every answer is never the student's.
void StudentFiles::add_headers(const lab::Lab& lab, const File& includer, const fs::path& name, HandIn& found) const {
  const std::vector<fs::path> course_files = lab::course_files(lab);
  for (const fs::path& included : quoted_includes(includer.path)) {
    const fs::path header = (name.parent_path() / included).lexically_normal();
    const fs::path in_course = (lab.folder / header).lexically_normal();
    const auto is_it = [&](const fs::path& file) { return file.lexically_normal() == in_course; };
    if (found.state != State::found) return;
    if (found.headers.contains(header) || found.files.contains(header) ||
        std::any_of(course_files.begin(), course_files.end(), is_it)) {
      continue;
    }
    const std::vector<const File*> own = header_candidates(includer, included);
    if (own.empty()) {
      if (!is_helper_header(lab, in_course)) continue;
      found.headers[header] = in_course;
      add_headers(lab, {.path = in_course, .shown = includer.shown.parent_path() / included}, header, found);
      continue;
    }
    if (own.size() > 1 || !own.front()->unreadable.empty()) {
      found = undecidable(included, own);
    } else if (*header.begin() == "..") {
      found =
          ambiguous(fmt::format("{} includes {}, but a student's own headers must be in the source file's folder or "
                                "below it",
                                includer.shown.string(), included.string()),
                    own);
    } else {
      found.headers[header] = own.front()->path;
      add_headers(lab, *own.front(), header, found);
    }
  }
}

HandIn StudentFiles::explain_absence(const std::vector<std::string>& missing, HandIn found) const {
  const std::string problem = fmt::format("{} {} missing", listed(missing), missing.size() == 1 ? "is" : "are");
  const bool has_lab_files =
      std::any_of(files_.begin(), files_.end(), [](const File& file) { return !file.stands_for.empty(); });
  std::vector<const File*> suspects;
  std::vector<std::string> causes, names;
  for (const File& file : files_) {
    if (!file.stands_for.empty()) continue;
    const auto has_its_stem = [&](const std::string& name) { return stem_of(name) == stem_of(file.shown); };
    if (!file.unreadable.empty()) {
      causes.push_back(file.unreadable);
    } else if (!has_lab_files || std::any_of(missing.begin(), missing.end(), has_its_stem) ||
               lower_case(file.shown.filename().string()).find(".cu") != std::string::npos) {
      names.push_back(file.shown);
    } else {
      continue;
    }
    suspects.push_back(&file);
  }
  if (!causes.empty()) return ambiguous(problem + ", and " + first_few(causes), suspects);
  if (!names.empty()) {
    return ambiguous(fmt::format("{}. If {}{} is the answer, rename it and run this command again", problem,
                                 names.size() == 1 ? "" : "one of ", first_few(names)),
                     suspects);
  }
  HandIn result{.state = found.files.empty() ? State::missing : State::ambiguous, .problem = problem};
  for (auto& [name, path] : found.files) result.doubtful.push_back(std::move(path));
  return result;
}

HandIn StudentFiles::hand_in_for(const lab::Lab& lab) const {
  HandIn found;
  std::map<std::string, const File*> chosen;
  std::vector<std::string> missing;
  for (const std::string& name : lab.files) {
    const std::vector<const File*> files = candidates(lab, name);
    if (files.empty()) {
      missing.push_back(name);
      continue;
    }
    if (files.size() > 1 || !files.front()->unreadable.empty()) return undecidable(name, files);
    chosen[name] = files.front();
    found.files[name] = files.front()->path;
  }
  if (!missing.empty()) return explain_absence(missing, std::move(found));

  for (const auto& [name, file] : chosen) add_headers(lab, *file, name, found);
  if (found.state != State::found) {
    for (const auto& [name, file] : chosen) found.doubtful.push_back(file->path);
  }
  return found;
}

}  // namespace cudalab::course
