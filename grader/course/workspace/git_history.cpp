#include "grader/course/workspace/git_history.hpp"

#include <fmt/format.h>

#include <sstream>

#include "framework/sandbox/child.hpp"
#include "framework/support/text.hpp"

namespace cudalab::workspace {
namespace {

std::optional<std::string> git_output(const std::filesystem::path& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"/usr/bin/env", "git", "--literal-pathspecs", "-c", "log.follow=false", "-c",
                                       "log.showSignature=false"});
  const sandbox::ChildResult git =
      sandbox::run({.command = arguments, .folder = folder, .containment = sandbox::Containment::none});
  return git.succeeded() ? std::optional(git.out) : std::nullopt;
}

/// Asks `git log` for commits, which it prints as four lines each.
std::vector<Commit> logged_commits(const std::filesystem::path& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"log", "--format=%h%n%an%n%ae%n%ct"});
  const std::string log = git_output(folder, arguments).value_or("");
  const std::vector<std::string_view> lines = lines_of(log);
  std::vector<Commit> commits;
  for (std::size_t i = 0; i + 3 < lines.size(); i += 4) {
    commits.push_back({.hash = std::string(lines[i]),
                       .author = {lower_case(lines[i + 1]), lower_case(lines[i + 2])},
                       .time = std::strtoll(std::string(lines[i + 3]).c_str(), nullptr, 10)});
  }
  return commits;
}

}  // namespace

std::vector<Commit> commits_changing(const std::filesystem::path& folder, const std::vector<std::string>& files) {
  std::vector<std::string> arguments{"--reverse", "--date-order", "--full-history", "--no-merges", "--"};
  arguments.insert(arguments.end(), files.begin(), files.end());
  return logged_commits(folder, arguments);
}

std::optional<std::string> text_at(const Commit& commit, const std::filesystem::path& folder, const std::string& file) {
  return git_output(folder, {"cat-file", "blob", fmt::format("{}:./{}", commit.hash, file)});
}

std::set<std::filesystem::path> committed_files(const std::filesystem::path& folder) {
  std::istringstream names(git_output(folder, {"ls-tree", "-r", "-z", "--name-only", "HEAD"}).value_or(""));
  std::set<std::filesystem::path> files;
  for (std::string name; std::getline(names, name, '\0');) files.insert(name);
  return files;
}

std::vector<Person> local_users(const std::filesystem::path& folder) {
  const auto setting = [&](const char* name) {
    return lower_case(trimmed(git_output(folder, {"config", name}).value_or("")));
  };
  std::vector<Person> users;
  if (Person user{setting("user.name"), setting("user.email")}; !user.name.empty() || !user.email.empty())
    users.push_back(std::move(user));
  for (const Commit& commit : logged_commits(folder, {"--walk-reflogs", "--grep-reflog=^commit", "-1", "HEAD"})) {
    users.push_back(commit.author);
  }
  return users;
}

}  // namespace cudalab::workspace
