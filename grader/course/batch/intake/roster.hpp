#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cudalab::course {

struct Student {
  std::string key;   ///< Unique in the class, and fit to be a folder's name.
  std::string name;  ///< As the download gives it.
  std::string canvas_id, moodle_id;
  bool late = false;
};

/// A file or folder that a student handed in.
struct Upload {
  std::filesystem::path path;
  std::string name;  ///< The student's own, without what the LMS added.
};

struct Roster {
  struct Entry {
    Student student;
    std::vector<Upload> uploads;
  };

  std::vector<Entry> entries;       ///< By key.
  std::vector<std::string> strays;  ///< Files that belong to no student.
};

/// Reads a folder that holds a folder or an archive for each student, or an unpacked Canvas or Moodle download. When
/// it was `unpacked` from an archive, a single folder around the whole class is looked through.
Roster read_roster(const std::filesystem::path& folder, bool unpacked);

/// What a folder holds, sorted, without litter and links.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

}  // namespace cudalab::course
