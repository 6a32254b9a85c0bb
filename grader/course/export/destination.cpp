#include "grader/course/export/destination.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "framework/support/digest.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "grader/course/batch/intake/roster.hpp"
#include "grader/course/secret_seed.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;

constexpr int kExportFormat = 1;
constexpr const char* kExportRecord = ".cudalab-export.json";

/// Git on Windows changes line ends, which is no one's work.
std::string digest_of_text(std::string_view bytes) { return Digest().add(replaced(bytes, "\r\n", "\n")).hex(); }

fs::path unused_name_for(const fs::path& file) {
  for (int number = 1;; ++number) {
    fs::path name = fmt::format("{}.mine-{}", file.string(), number);
    if (!fs::exists(name)) return name;
  }
}

}  // namespace

Destination::Destination(fs::path folder, std::string kind) : folder_(std::move(folder)), kind_(std::move(kind)) {
  const fs::path file = folder_ / kExportRecord;
  if (!fs::exists(file)) {
    if (fs::exists(folder_) && (!fs::is_directory(folder_) || !entries_of(folder_).empty())) {
      throw Error(folder_.string() + " is neither empty nor an earlier export; choose another folder");
    }
    return;
  }
  try {
    const auto record = nlohmann::json::parse(read_file(file));
    if (record.at("format") != kExportFormat) throw Error(file.string() + " is from a newer cudalab");
    if (record.at("kind") != kind_)
      throw Error(fmt::format("{} holds an export for {}", folder_.string(), record.at("kind").get<std::string>()));
    record.at("files").get_to(digests_);
    if (record.contains("seed")) seed_ = record.at("seed").get<std::uint64_t>();
  } catch (const nlohmann::json::exception& damage) {
    throw Error(fmt::format("{} is damaged: {}", file.string(), damage.what()));
  }
}

std::uint64_t Destination::seed() {
  if (!seed_) seed_ = secret_seed();
  return *seed_;
}

void Destination::leave_alone(const fs::path& folder) {
  for (const auto& [path, digest] : digests_) {
    if (path.starts_with((folder / "").string())) left_alone_[path] = digest;
  }
}

bool Destination::was_changed(const fs::path& path) const {
  if (!fs::exists(folder_ / path)) return false;
  const auto written = digests_.find(path);
  return written == digests_.end() || written->second != digest_of_text(read_file(folder_ / path));
}

std::vector<std::string> Destination::write(const Bundle& bundle, const std::set<fs::path>& work) {
  nlohmann::json record{{"format", kExportFormat}, {"kind", kind_}, {"files", digests_}};
  if (seed_) record["seed"] = *seed_;
  write_file(folder_ / kExportRecord, record.dump(2) + "\n");  // An export that is cut short can then be run again.

  std::vector<std::string> notes;
  std::map<std::string, std::string> digests = left_alone_;
  for (const auto& [path, file] : bundle) {
    const std::string& digest = digests[path] = digest_of_text(file.bytes);
    if (was_changed(path) && digest != digest_of_text(read_file(folder_ / path))) {
      const bool is_new_version = digests_[path] != digest;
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
    write_bundled(folder_ / path, file);
  }
  for (const auto& [path, digest] : digests_) {
    const fs::path inside = fs::path(path).lexically_normal();
    const bool ours = inside.is_relative() && *inside.begin() != "..";
    if (ours && !digests.contains(path) && !was_changed(path)) fs::remove(folder_ / path);
  }
  record["files"] = digests;
  write_file(folder_ / kExportRecord, record.dump(2) + "\n");
  return notes;
}

}  // namespace cudalab::course
