#include <fmt/format.h>

#include "framework/support/files.hpp"
#include "grader/cli/commands/loop.hpp"
#include "grader/cli/progress_store.hpp"
#include "grader/cli/terminal/console.hpp"
#include "grader/cli/workspace.hpp"

namespace cudalab::cli {
namespace {

/// ID.mine-1.cu, ID.mine-2.cu and so on: no earlier version is overwritten.
std::filesystem::path free_name_beside(const std::filesystem::path& file) {
  for (int number = 1;; ++number) {
    std::filesystem::path name = file;
    name.replace_extension(fmt::format(".mine-{}{}", number, file.extension().string()));
    if (!std::filesystem::exists(name)) return name;
  }
}

void restore_file(const std::filesystem::path& file, const Stub& stub) {
  if (std::filesystem::exists(file)) {
    const std::string own = read_file(file);
    if (own == stub.text) {
      say(stdout, fmt::format("{} is already the stub ({}).", file.string(), stub.origin));
      return;
    }
    const std::filesystem::path kept = free_name_beside(file);
    write_file(kept, own);
    say(stdout, fmt::format("Your version is kept as {}.", kept.string()));
  }
  write_file(file, stub.text);
  say(stdout, fmt::format("{} is the stub again ({}).", file.string(), stub.origin));
}

}  // namespace

int reset_lab(const lab::Course& course, const std::string& id) {
  const lab::Lab& lab = course.lab(id);
  ProgressStore store(course);
  std::map<std::string, Stub> stubs;  // All are found before any file changes.
  for (const std::string& file : lab.files) stubs[shown_path(lab, file)] = stub_of(course, lab, file);
  for (const auto& [file, stub] : stubs) restore_file(file, stub);
  store.of(lab) = {};
  store.work_on(lab);
  store.save();
  return kExitPassed;
}

}  // namespace cudalab::cli
