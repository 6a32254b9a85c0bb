#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace cudalab::course {

struct BundledFile {
  std::string bytes;
  bool executable = false;
};

/// The files of an export, by their paths in it. It is complete before anything is written.
using Bundle = std::map<std::filesystem::path, BundledFile>;

/// Adds a file, or a folder with all below it.
void add_path(Bundle& bundle, const std::filesystem::path& from, const std::filesystem::path& to);

/// Adds a file of share/export, with each @NAME@ replaced.
void add_template(Bundle& bundle, const std::filesystem::path& name, const std::filesystem::path& to,
                  const std::map<std::string, std::string>& values);

/// Adds cudalab's own source and launcher: all that is needed to build it, but no lab and no test.
void add_cudalab(Bundle& bundle, const std::filesystem::path& to);

/// Who may read an export. One for a grading service holds the secret seed and the hidden cases.
enum class Readers : std::uint8_t { everyone, owner_only };

void write_bundled(const std::filesystem::path& path, const BundledFile& file, Readers readers);

/// The bundle as a zip file, whose files only their owner can read once they are unpacked.
std::string zipped(const Bundle& bundle);

}  // namespace cudalab::course
