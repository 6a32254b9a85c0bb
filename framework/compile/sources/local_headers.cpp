#include "framework/compile/sources/local_headers.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "framework/support/files.hpp"

namespace cudalab::compile {
namespace {

namespace fs = std::filesystem;

struct HeaderName {
  std::string name;
  bool quoted = false;
};

void add_header_names(const std::string& line, std::vector<HeaderName>& names) {
  for (std::size_t open = 0; (open = line.find_first_of("\"<", open)) != std::string::npos;) {
    const bool quoted = line[open] == '"';
    const std::size_t close = line.find(quoted ? '"' : '>', ++open);
    if (close == std::string::npos) continue;
    names.push_back({line.substr(open, close - open), quoted});
    if (quoted) open = close + 1;
  }
}

std::vector<HeaderName> header_names_in(const fs::path& file) {
  std::vector<HeaderName> names;
  std::istringstream text(read_file(file));
  bool in_directive = false;
  for (std::string line; std::getline(text, line);) {
    if (in_directive || line.find('#') != std::string::npos) {
      add_header_names(line, names);
      in_directive = line.ends_with("\\") || line.ends_with("\\\r");
    }
  }
  return names;
}

}  // namespace

std::vector<fs::path> find_local_headers(const std::vector<fs::path>& files,
                                         const std::vector<fs::path>& include_folders,
                                         const std::vector<std::string>& defines) {
  std::vector<fs::path> found = files;
  std::set<fs::path> seen;
  for (const fs::path& file : files) seen.insert(fs::absolute(file).lexically_normal());
  const auto consider = [&](const fs::path& spelled) {
    const fs::path header = spelled.lexically_normal();
    std::error_code unusable;
    if (fs::is_regular_file(header, unusable) && seen.insert(fs::absolute(header).lexically_normal()).second) {
      found.push_back(header);
    }
  };
  for (std::size_t i = 0; i < found.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows meanwhile.
    std::vector<HeaderName> names = header_names_in(found[i]);
    for (const std::string& define : defines) add_header_names(define, names);
    for (const HeaderName& header : names) {
      if (header.name.starts_with('/')) continue;
      if (header.quoted) consider(found[i].parent_path() / header.name);
      for (const fs::path& folder : include_folders) consider(folder / header.name);
    }
  }
  return {found.begin() + static_cast<std::ptrdiff_t>(files.size()), found.end()};
}

}  // namespace cudalab::compile
