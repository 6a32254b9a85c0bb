#include "grader/course/export/destination.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "framework/support/digest.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "grader/course/secret_seed.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;

constexpr int kManifestFormat = 1;
constexpr const char* kManifest = ".cudalab-export.json";

/// Git on Windows changes line ends, which does not count as an edit.
std::string digest_of_text(std::string_view bytes) { return Digest().add(replaced(bytes, "\r\n", "\n")).hex(); }

fs::path unused_name_for(const fs::path& file) {
  for (int number = 1;; ++number) {
    fs::path name = fmt::format("{}.mine-{}", file.string(), number);
    if (!fs::exists(fs::symlink_status(name))) return name;
  }
}

/// No value for a folder or a link, as an export writes neither in a file's place.
std::optional<std::string> digest_of_file(const fs::path& file) {
  return fs::is_regular_file(fs::symlink_status(file)) ? std::optional(digest_of_text(read_file(file))) : std::nullopt;
}

}  // namespace

Destination::Destination(fs::path folder, std::string kind, Readers readers)
    : folder_(std::move(folder)), kind_(std::move(kind)), readers_(readers) {
  const auto refuse = [&] {
    return Error(folder_.string() + " is neither empty nor an earlier export. Choose another folder");
  };
  if (fs::exists(folder_) && !fs::is_directory(folder_)) throw refuse();
  is_new_ = fs::create_directories(folder_);
  lock_.emplace(folder_, folder_, FolderLock::Mode::exclusive_or_fail);
  if (fs::exists(folder_ / kManifest)) {
    read_manifest();
  } else if (!entries_of(folder_).empty()) {
    throw refuse();
  }
  if (readers_ == Readers::owner_only) make_private(folder_);
}

Destination::~Destination() {
  std::error_code not_empty;
  if (is_new_) fs::remove(folder_, not_empty);
}

void Destination::read_manifest() try {
  const auto manifest = nlohmann::json::parse(read_file(folder_ / kManifest));
  if (manifest.at("format") != kManifestFormat)
    throw Error((folder_ / kManifest).string() + " was written by a newer cudalab, and this one cannot read it");
  if (manifest.at("kind") != kind_) {
    throw Error(fmt::format("{} holds an export for {}. Choose another folder", folder_.string(),
                            manifest.at("kind").get<std::string>()));
  }
  manifest.at("files").get_to(digests_);
  if (manifest.contains("seed")) seed_ = manifest.at("seed").get<std::uint64_t>();
} catch (const nlohmann::json::exception& damage) {
  throw Error(fmt::format("{} is damaged: {}", (folder_ / kManifest).string(), damage.what()));
}

void Destination::write_manifest(const std::map<std::string, std::string>& digests) const {
  nlohmann::json manifest{{"format", kManifestFormat}, {"kind", kind_}, {"files", digests}};
  if (seed_) manifest["seed"] = *seed_;
  write_bundled(folder_ / kManifest, {manifest.dump(2) + "\n"}, readers_);
}

std::uint64_t Destination::seed() {
  if (!seed_) seed_ = secret_seed();
  return *seed_;
}

void Destination::leave_alone(const fs::path& path) {
  for (const auto& [file, digest] : digests_) {
    if (file == path || file.starts_with((path / "").string())) left_alone_[file] = digest;
  }
}

bool Destination::was_changed(const fs::path& path) const {
  if (!fs::exists(fs::symlink_status(folder_ / path))) return false;
  const auto written = digests_.find(path);
  return written == digests_.end() || written->second != digest_of_file(folder_ / path);
}

std::vector<std::string> Destination::write(const Bundle& bundle, const std::set<fs::path>& work) {
  write_manifest(digests_);  // If the export is stopped from here on, it can be run again.

  std::vector<std::string> notes;
  std::map<std::string, std::string> digests = left_alone_;
  for (const auto& [path, file] : bundle) {
    const std::string& digest = digests[path] = digest_of_text(file.bytes);
    if (was_changed(path) && digest != digest_of_file(folder_ / path)) {
      const bool is_new_version = !digests_.contains(path) || digests_.at(path) != digest;
      if (work.contains(path)) {
        notes.push_back(
            fmt::format("kept the work in {}{}", path.string(), is_new_version ? "; its stub has changed" : ""));
      }
      if (work.contains(path) || !is_new_version) continue;
      const fs::path kept = unused_name_for(folder_ / path);
      fs::rename(folder_ / path, kept);
      notes.push_back(
          fmt::format("replaced {}; the changed version is now {}", path.string(), kept.filename().string()));
    }
    write_bundled(folder_ / path, file, readers_);
  }
  for (const auto& [path, digest] : digests_) {
    // The manifest may have come back from a student, so its paths are not trusted.
    if (!digests.contains(path) && lies_in(folder_ / path, folder_) && !was_changed(path)) fs::remove(folder_ / path);
  }
  write_manifest(digests);
  return notes;
}

}  // namespace cudalab::course
