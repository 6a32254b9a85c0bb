#include "framework/compile/sources/stage.hpp"

#include <algorithm>
#include <set>

#include "framework/support/files.hpp"

namespace cudalab::compile {
namespace {

namespace fs = std::filesystem;

bool is_plain_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '-' || c == '.';
}

std::string plain_name(const std::string& name) {
  constexpr std::size_t kLongest = 120;  // nvcc's own files add to it.
  if (name.size() <= kLongest && !name.starts_with('-') && std::all_of(name.begin(), name.end(), is_plain_character)) {
    return name;
  }
  std::string plain = name.substr(name.size() - std::min(name.size(), kLongest / 2));
  std::replace_if(
      plain.begin(), plain.end(), [](char c) { return !is_plain_character(c); }, '_');
  return Digest().add(name).hex().substr(0, 8) + "_" + plain;
}

fs::path full_path(const fs::path& path) {
  return (fs::absolute(path.empty() ? "." : path) / "").lexically_normal().parent_path();
}

fs::path shared_start(const fs::path& a, const fs::path& b) {
  fs::path start;
  for (auto x = a.begin(), y = b.begin(); x != a.end() && y != b.end() && *x == *y; ++x, ++y) start /= *x;
  return start;
}

void link_unusual_names(const fs::path& stage, const fs::path& place) {
  fs::path folder = stage;
  for (const fs::path& name : place) {
    const std::string plain = plain_name(name);
    if (plain != name && !fs::is_symlink(folder / name)) fs::create_symlink(plain, folder / name);
    folder /= plain;
  }
}

}  // namespace

std::string plain_path(const fs::path& path) {
  fs::path plain;
  for (const fs::path& name : path) plain /= name == "/" ? name.string() : plain_name(name);
  return plain;
}

Stage::Stage(const std::vector<fs::path>& files, const std::vector<fs::path>& include_folders) {
  if (!files.empty()) common_folder_ = full_path(files.front()).parent_path();
  for (const fs::path& file : files) common_folder_ = shared_start(common_folder_, full_path(file).parent_path());
  // A folder that holds none of the files cannot matter, and would tie the build to where it lies.
  std::vector<fs::path> searched;
  for (const fs::path& folder : include_folders) {
    const fs::path full = full_path(folder);
    const auto holds = [&](const fs::path& file) { return shared_start(full, full_path(file)) == full; };
    if (std::none_of(files.begin(), files.end(), holds)) continue;
    searched.push_back(folder);
    common_folder_ = shared_start(common_folder_, full);
  }
  for (const fs::path& folder : searched) include_places_.push_back(place_of(folder));
  for (const fs::path& file : files) files_.try_emplace(staged(file), File{file, place_of(file), read_file(file)});
}

fs::path Stage::place_of(const fs::path& original) const {
  return full_path(original).lexically_relative(common_folder_);
}

std::string Stage::staged(const fs::path& original) const { return plain_path(place_of(original)); }

std::optional<std::string> Stage::shown(std::string_view printed) const {
  if (printed.starts_with(kCompiledRoot)) printed.remove_prefix(kCompiledRoot.size());
  const auto file = files_.find(plain_path(fs::path(printed).lexically_normal()));
  if (file == files_.end()) return std::nullopt;
  return file->second.shown_as;
}

void Stage::append(const fs::path& original, const std::string& text) { files_.at(staged(original)).bytes += text; }

std::vector<std::string> Stage::include_flags() const {
  std::vector<std::string> flags;
  flags.reserve(include_places_.size());
  for (const fs::path& place : include_places_) flags.push_back("-I" + plain_path(place));
  return flags;
}

std::vector<protocol::OwnFile> Stage::own_files() const {
  std::vector<protocol::OwnFile> own;
  for (const auto& [plain, file] : files_) {
    // A header's name is the plain folder of the file that includes it, and then whatever the #include says.
    std::set<std::string> spellings = {plain};
    fs::path folder;
    for (const fs::path& name : file.place) {
      spellings.insert(fs::path(plain_path(folder)) / file.place.lexically_relative(folder));
      folder /= name;
    }
    for (const std::string& name : spellings) own.push_back({std::string(kCompiledRoot) + name, file.shown_as});
  }
  return own;
}

void Stage::add_to(Digest& digest) const {
  for (const auto& [plain, file] : files_) digest.add(plain).add(file.bytes);
  for (const std::string& flag : include_flags()) digest.add(flag);
}

void Stage::write_to(const fs::path& folder) const {
  fs::create_directories(folder);
  for (const auto& [plain, file] : files_) {
    write_file(folder / plain, file.bytes);
    link_unusual_names(folder, file.place);
  }
}

}  // namespace cudalab::compile
