#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace cudalab::course {

/// By its name alone: zip, tar, tar.gz, 7z and similar formats.
bool is_archive(const std::filesystem::path& file);

/// How much more may be unpacked. An archive and the archives inside it share one budget.
struct UnpackBudget {
  std::uint64_t bytes = 1ULL << 30;
  std::uint64_t entries = 100'000;
};

/// Unpacks the files, folders and links below `folder`, and writes nothing outside it. A link can point anywhere, so
/// check where it leads before you follow it. `name_encoding`, such as CP437, is for names whose encoding the archive
/// does not record; without it their bytes stay as they are. Throws Error, naming the cause, for an archive that is
/// damaged, encrypted or over the budget, or that names a place outside the folder.
void unpack(const std::filesystem::path& archive, const std::filesystem::path& folder, UnpackBudget& budget,
            const std::string& name_encoding = {});

}  // namespace cudalab::course
