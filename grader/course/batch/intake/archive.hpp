#pragma once

#include <cstdint>
#include <filesystem>

namespace cudalab::course {

/// By its name alone: zip, tar, tar.gz, 7z and the like.
bool is_archive(const std::filesystem::path& file);

/// What operating systems and editors leave about: __MACOSX, and every name that starts with a dot.
bool is_litter(const std::filesystem::path& name);

/// How much more may be unpacked. Archives inside archives draw on one allowance.
struct Allowance {
  std::uint64_t bytes = 1ULL << 30;
  std::uint64_t entries = 100'000;
};

/// Unpacks the regular files and folders, and nothing else, below `folder`. Throws Error, naming the cause, for an
/// archive that is damaged, encrypted or over the allowance, or that names a place outside the folder.
void unpack(const std::filesystem::path& archive, const std::filesystem::path& folder, Allowance& allowance);

}  // namespace cudalab::course
