#include "grader/course/lab_includes.hpp"

#include <algorithm>
#include <regex>

#include "framework/compile/sources/local_headers.hpp"
#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "grader/course/folders.hpp"
#include "grader/course/resemblance.hpp"
#include "grader/lab/includes.hpp"

namespace cudalab::course {

namespace fs = std::filesystem;

std::vector<fs::path> files_included_by(const lab::Lab& lab) {
  std::vector<fs::path> sources{lab.reference_file(), lab.hooks_file()};
  for (const std::string& name : lab.files) sources.push_back(lab.folder / name);
  for (const std::string& name : lab.provided) sources.push_back(lab.folder / name);
  std::erase_if(sources, [](const fs::path& file) { return !fs::is_regular_file(file); });
  return compile::find_local_headers(sources, {lab.folder}, {});
}

bool mentions_entry_point(const lab::Lab& lab, std::string_view text) {
  return std::ranges::any_of(lab.graded_parts(), [&](const lab::Lab* part) {
    const std::regex call("\\b" + (part->signature ? part->signature->name : "main") + "\\s{0,80}\\(");
    return std::regex_search(text.begin(), text.end(), call);
  });
}

bool is_helper_header(const lab::Lab& lab, const fs::path& file) {
  const fs::path inside = file.lexically_normal().lexically_relative(lab.folder);
  // `reset` sets work aside under a name with .mine- in it. Both ".." and .stub are system names.
  std::error_code absent;
  if (!lab::has_header_extension(file) || !fs::is_regular_file(file, absent) ||
      std::any_of(inside.begin(), inside.end(), is_system_name) ||
      file.filename().string().find(".mine-") != std::string::npos) {
    return false;
  }
  const fs::path readme = lab.folder / "README.md";
  if (fs::exists(readme) && read_file(readme).find(file.filename().string()) != std::string::npos) return true;
  const std::string text = read_file(file);
  return text.find("__global__") == std::string::npos && text.find("<<<") == std::string::npos &&
         !mentions_entry_point(lab, text) && !solution_revealed(lab, text);
}

}  // namespace cudalab::course
