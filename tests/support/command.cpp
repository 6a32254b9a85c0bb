#include "tests/support/command.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "framework/support/files.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/text.hpp"

namespace cudalab::test {

Finished run_command(const std::vector<std::string>& words, const CommandSetting& setting) {
  const ScratchFolder streams;
  const auto in = streams.path() / "in", out = streams.path() / "out", err = streams.path() / "err";
  write_file(in, setting.input);

  std::vector<std::string> line{"env", "-C", setting.folder.empty() ? source_path() : setting.folder};
  line.insert(line.end(), setting.environment.begin(), setting.environment.end());
  line.insert(line.end(), words.begin(), words.end());
  std::vector<char*> argv(line.size() + 1);
  for (std::size_t i = 0; i < line.size(); ++i) argv[i] = line[i].data();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "starting " + words.front());

  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out), read_file(err)};
}

Finished run_cudalab(std::vector<std::string> arguments, const CommandSetting& setting) {
  arguments.insert(arguments.begin(), build_path("bin/cudalab"));
  return run_command(arguments, setting);
}

bool says(const Finished& finished, std::string_view words) { return mentions(finished.err, words); }

void write_script(const std::filesystem::path& file, const std::string& text) {
  write_file(file, "#!/bin/sh\n" + text + "\n");
  std::filesystem::permissions(file, std::filesystem::perms::owner_all);
}

void skip_all(const std::string& reason) {
  constexpr int kSkipped = 77;
  std::printf("skipped: %s\n", reason.c_str());
  std::exit(kSkipped);
}

}  // namespace cudalab::test
