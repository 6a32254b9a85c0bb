#include "grader/course/batch/owned_files.hpp"

#include <fmt/format.h>

#include "framework/support/digest.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "grader/course/folders.hpp"

namespace cudalab::course {

namespace fs = std::filesystem;

OwnedFiles::OwnedFiles(fs::path folder, fs::path markers) : folder_(std::move(folder)), markers_(std::move(markers)) {}

fs::path OwnedFiles::marker(const fs::path& file, std::string_view bytes) const {
  constexpr std::size_t kDigits = 32;
  return folder_ / markers_ / Digest().add(file.string()).add(bytes).hex().substr(0, kDigits);
}

bool OwnedFiles::is_ours(const fs::path& file) const {
  return fs::is_regular_file(fs::symlink_status(folder_ / file)) && fs::exists(marker(file, read_file(folder_ / file)));
}

void OwnedFiles::write(const fs::path& file, std::string_view bytes, IfEdited if_edited) {
  const fs::path path = folder_ / file, new_marker = marker(file, bytes);
  const fs::file_status status = fs::symlink_status(path);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    throw Error(fmt::format("cannot write {}, because a folder or a link has that name. Move it away", path.string()));
  }
  const fs::path old_marker = fs::exists(status) ? marker(file, read_file(path)) : fs::path();
  if (fs::exists(status) && old_marker != new_marker && !fs::exists(old_marker)) {
    if (if_edited == IfEdited::replace_if_outdated && fs::exists(new_marker)) return;
    keep(file);
  }
  if (!fs::exists(new_marker)) {
    write_file(new_marker, "");
    make_private(new_marker);
  }
  if (old_marker != new_marker) {
    write_file(path, bytes);
    if (!old_marker.empty()) fs::remove(old_marker);
  }
  for (fs::path part = file; !part.empty(); part = part.parent_path()) make_private(folder_ / part);
}

void OwnedFiles::remove(const fs::path& file) {
  if (is_ours(file)) {
    const fs::path old_marker = marker(file, read_file(folder_ / file));
    fs::remove(folder_ / file);
    fs::remove(old_marker);
  } else if (fs::exists(fs::symlink_status(folder_ / file))) {
    keep(file);
  }
}

void OwnedFiles::remove_below(const fs::path& folder, const std::function<bool(const fs::path&)>& is_outdated) {
  if (!fs::is_directory(fs::symlink_status(folder_ / folder))) return;
  const std::vector<fs::directory_entry> entries{fs::directory_iterator(folder_ / folder), {}};
  for (const fs::directory_entry& entry : entries) {
    const fs::path inside = folder / entry.path().filename();
    if (entry.is_symlink()) continue;
    if (entry.is_directory()) {
      remove_below(inside, is_outdated);
    } else if (is_outdated(inside)) {
      remove(inside);
    }
  }
  if (!entries.empty() && fs::is_empty(folder_ / folder)) fs::remove(folder_ / folder);
}

void OwnedFiles::keep(const fs::path& file) {
  const std::lock_guard held(keeping_);
  const fs::path folder = folder_ / "kept" / file.parent_path();
  fs::create_directories(folder);
  fs::path copy = folder / file.filename();
  for (int number = 2; fs::exists(fs::symlink_status(copy)); ++number)
    copy = folder / fmt::format("{}-{}{}", file.stem().string(), number, file.extension().string());
  fs::rename(folder_ / file, copy);
  if (!fs::is_symlink(copy)) make_private(copy);
  make_private(folder_ / "kept");
  kept_.push_back(copy);
}

std::vector<fs::path> OwnedFiles::kept() const {
  const std::lock_guard held(keeping_);
  return kept_;
}

}  // namespace cudalab::course
