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
#include "grader/lab/submission.hpp"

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

struct Include {
  fs::path name;
  bool is_quoted = false;
};

/// The names on #include lines, and headers' names on #define lines, which an #include can use.
std::vector<Include> includes_of(const fs::path& file) {
  static const std::regex directive(
      R"re((?:\xEF\xBB\xBF)?\s{0,80}#\s{0,80}(include|define\s{1,80}\w{1,80})\s{0,80}(["<])([^">/][^">]{0,255})[">])re");
  if (fs::file_size(file) > kLargestSearched) return {};
  const std::string text = replaced(read_file(file), "\r", "\n");
  std::vector<Include> includes;
  for (const std::string_view line : lines_of(text)) {
    std::cmatch parts;
    const bool matches = std::regex_search(line.data(), line.data() + line.size(), parts, directive,
                                           std::regex_constants::match_continuous);
    if (matches && (parts.str(1) == "include" || lab::has_header_extension(parts.str(3))))
      includes.push_back({.name = parts.str(3), .is_quoted = parts.str(2) == "\""});
  }
  return includes;
}

/// Where a header is when the student compiled with -I, or when an upload lost their folders: at the top, or in the
/// source's own folder, the one above it, or a folder directly in either.
bool is_near(const fs::path& folder, const fs::path& source_folder) {
  const fs::path above = source_folder.parent_path();
  return folder.empty() || folder == above || folder.parent_path() == source_folder || folder.parent_path() == above;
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

/// Letter case does not matter, as on Windows. A folder or archive that cannot be opened counts as the file.
std::vector<const StudentFiles::File*> StudentFiles::files_at(const fs::path& shown) const {
  const fs::path wanted = folded_name(shown.lexically_normal().string());
  std::vector<const File*> found;
  for (const File& file : files_) {
    const std::string name = folded_name(file.shown.string());
    const bool hides_it = !file.unreadable.empty() && wanted.string().starts_with(name + "/");
    if (hides_it || name == wanted || lab::without_upload_number(name) == wanted) found.push_back(&file);
  }
  return found;
}

std::vector<const StudentFiles::File*> StudentFiles::files_near(const fs::path& folder, const fs::path& name) const {
  const std::string wanted = folded_name(name.string());
  std::vector<const File*> found;
  for (const File& file : files_) {
    if (!is_near(file.shown.parent_path(), folder)) continue;
    const std::string own = folded_name(file.shown.filename().string());
    if (own == wanted || lab::without_upload_number(own) == wanted) found.push_back(&file);
  }
  return found;
}

/// A header is looked for where the compiler will look: beside the file that includes it, and then in the folder of the
/// lab's file. A name in quotation marks is also looked for nearby, and last among the lab's own helper headers.
/// A file that the lab builds with every answer is never taken from the student.
void StudentFiles::add_headers(const HeaderSearch& search, const File& includer, const fs::path& name,
                               HandIn& found) const {
  const fs::path beside = includer.shown.parent_path();
  for (const Include& include : includes_of(includer.path)) {
    if (found.state != State::found) return;
    fs::path header = (name.parent_path() / include.name).lexically_normal();
    std::vector<const File*> own = include.is_quoted ? files_at(beside / include.name) : std::vector<const File*>();
    if (own.empty()) {
      own = files_at(search.source_folder / include.name);
      if (!own.empty() || !include.is_quoted) header = include.name.lexically_normal();
    }
    if (own.empty() && include.is_quoted) own = files_near(beside, include.name.filename());
    const fs::path in_course = (search.lab.folder / header).lexically_normal();
    if (found.headers.contains(header) || found.files.contains(header) || search.course_files.contains(in_course))
      continue;

    drop_duplicates(own);
    const File helper{.path = in_course, .shown = search.source_folder / header};
    if (own.empty() && is_helper_header(search.lab, in_course)) own = {&helper};
    if (own.empty()) continue;
    if (own.size() > 1 || !own.front()->unreadable.empty()) {
      found = undecidable(include.name, own);
    } else if (*header.begin() == "..") {
      found = ambiguous(
          fmt::format("{} includes {}, but a student's own headers must be in the source file's folder or below it",
                      includer.shown.string(), include.name.string()),
          own);
    } else {
      found.headers[header] = own.front()->path;
      add_headers(search, *own.front(), header, found);
    }
  }
}

HandIn StudentFiles::explain_absence(const std::vector<std::string>& missing, const HandIn& found) const {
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
  for (const auto& [name, path] : found.files) result.doubtful.push_back(path);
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
  if (!missing.empty()) return explain_absence(missing, found);

  const std::vector<fs::path> course_files = lab::course_files(lab);
  const HeaderSearch search{.lab = lab,
                            .course_files = {course_files.begin(), course_files.end()},
                            .source_folder = chosen.at(lab.files.front())->shown.parent_path()};
  for (const auto& [name, file] : chosen) add_headers(search, *file, name, found);
  if (found.state != State::found) {
    for (const auto& [name, file] : chosen) found.doubtful.push_back(file->path);
  }
  return found;
}

}  // namespace cudalab::course
