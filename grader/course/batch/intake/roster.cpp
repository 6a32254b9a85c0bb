#include "grader/course/batch/intake/roster.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <regex>

#include "framework/support/text.hpp"
#include "grader/course/batch/intake/archive.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;

struct Claim {
  Student student;
  std::string upload_name;
};

std::optional<Claim> claim_by_lms_name(const fs::path& entry) {
  static const std::regex moodle(R"((.+)_(\d+)_assignsubmission_[a-z]+_?(.*))");
  static const std::regex anonymous(R"((LATE_)?anon_([A-Za-z0-9]+)_(?:\d+_)?(.+))");
  static const std::regex canvas(R"((.*?)(_LATE|_late)?_(\d+)_(?:\d+_(.+)|((?:text|link)\.html)))");
  const std::string name = entry.filename();
  std::smatch parts;
  if (std::regex_match(name, parts, moodle)) return Claim{{.name = parts[1], .moodle_id = parts[2]}, parts[3]};
  if (fs::is_directory(entry)) return std::nullopt;
  if (std::regex_match(name, parts, anonymous)) {
    return Claim{{.name = "anon_" + parts.str(2), .late = parts[1].matched}, parts[3]};
  }
  if (std::regex_match(name, parts, canvas)) {
    return Claim{{.name = parts[1], .canvas_id = parts[3], .late = parts[2].matched}, parts.str(4) + parts.str(5)};
  }
  return std::nullopt;
}

std::optional<Claim> claim(const fs::path& entry) {
  if (std::optional<Claim> claimed = claim_by_lms_name(entry)) return claimed;
  if (fs::is_directory(entry)) return Claim{{.name = entry.filename()}};
  if (!is_archive(entry)) return std::nullopt;
  const fs::path stem = entry.stem();
  return Claim{{.name = lower_case(stem.extension().string()) == ".tar" ? stem.stem() : stem}, entry.filename()};
}

/// Whether a lone folder holds a class, rather than one student's work.
bool holds_a_class(const fs::path& folder, bool unpacked) {
  if (!fs::is_directory(folder) || claim_by_lms_name(folder)) return false;
  const std::vector<fs::path> entries = entries_of(folder);
  const auto is_own_work = [](const fs::path& entry) {
    return entry.filename() == "labs" || lower_case(entry.extension().string()) == ".cu";
  };
  return std::any_of(entries.begin(), entries.end(), claim_by_lms_name) ||
         (unpacked && std::none_of(entries.begin(), entries.end(), is_own_work));
}

/// Two students of one name are told apart by their ids, also on file systems that ignore letter case.
void assign_keys(std::vector<Roster::Entry>& entries) {
  std::map<std::string, int> bearers;
  for (const Roster::Entry& entry : entries) ++bearers[lower_case(entry.student.name)];
  for (Roster::Entry& entry : entries) {
    Student& student = entry.student;
    const std::string id = student.canvas_id + student.moodle_id;
    const bool needs_id = !id.empty() && (student.name.empty() || bearers[lower_case(student.name)] > 1);
    student.key = needs_id ? student.name + "_" + id : student.name;
  }
  std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) { return a.student.key < b.student.key; });
}

}  // namespace

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const bool plain = !entry.is_symlink() && (entry.is_directory() || entry.is_regular_file());
    if (plain && !is_litter(entry.path().filename())) entries.push_back(entry.path());
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

Roster read_roster(const fs::path& folder, bool unpacked) {
  const std::vector<fs::path> entries = entries_of(folder);
  if (entries.size() == 1 && holds_a_class(entries.front(), unpacked)) return read_roster(entries.front(), false);

  Roster roster;
  std::map<std::string, std::size_t> places;
  for (const fs::path& entry : entries) {
    const std::optional<Claim> claimed = claim(entry);
    if (!claimed) {
      roster.strays.push_back(entry.filename());
      continue;
    }
    const Student& student = claimed->student;
    const std::string id = student.canvas_id + student.moodle_id;
    const auto [place, is_new] = places.try_emplace(student.name + "/" + id, roster.entries.size());
    if (is_new) roster.entries.push_back({student});
    roster.entries[place->second].student.late |= student.late;
    roster.entries[place->second].uploads.push_back({entry, claimed->upload_name});
  }
  assign_keys(roster.entries);
  return roster;
}

}  // namespace cudalab::course
