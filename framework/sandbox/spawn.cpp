#include "framework/sandbox/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "framework/sandbox/argv.hpp"
#include "framework/support/installation.hpp"

namespace cudalab::sandbox {

std::filesystem::path warden_program() { return helper_program("cudalab-warden"); }

std::vector<std::string> library_environment() {
  const char* folders = std::getenv("LD_LIBRARY_PATH");
  if (folders == nullptr) return {};
  return {std::string("LD_LIBRARY_PATH=") + folders};
}

Descriptor open_null_device() { return Descriptor(checked(open("/dev/null", O_RDWR | O_CLOEXEC), "open /dev/null")); }

pid_t spawn(const std::vector<std::string>& command, const std::vector<PassedDescriptor>& descriptors,
            ProcessGroup group) {
  // Copies above every target keep one move from overwriting the source of the next.
  int above = 0;
  for (const PassedDescriptor& passed : descriptors) above = std::max(above, passed.as + 1);
  std::vector<Descriptor> copies;
  copies.reserve(descriptors.size());
  for (const PassedDescriptor& passed : descriptors) {
    copies.emplace_back(checked(fcntl(passed.ours, F_DUPFD_CLOEXEC, above), "pass a descriptor to a child process"));
  }
  const std::vector<std::string> environment = library_environment();
  const std::vector<char*> arguments = as_argv(command), variables = as_argv(environment);

  posix_spawn_file_actions_t moves;
  posix_spawn_file_actions_init(&moves);
  for (std::size_t i = 0; i < copies.size(); ++i) {
    posix_spawn_file_actions_adddup2(&moves, copies[i].get(), descriptors[i].as);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, group == ProcessGroup::its_own ? POSIX_SPAWN_SETPGROUP : 0);
  pid_t process = 0;
  const int failure = posix_spawnp(&process, arguments[0], &moves, &attributes, arguments.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&moves);
  errno = failure;
  checked(-failure, "start " + command.front());
  return process;
}

bool reap(pid_t process) {
  int status = 0;
  return TEMP_FAILURE_RETRY(waitpid(process, &status, 0)) == process && status == 0;
}

}  // namespace cudalab::sandbox
