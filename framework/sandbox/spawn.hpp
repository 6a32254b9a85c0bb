#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "framework/sandbox/child_spec.hpp"

// The parts from which a Child is made.
namespace cudalab::sandbox {

std::filesystem::path warden_program();

enum class ProcessGroup : std::uint8_t {
  ours,
  its_own,  ///< A signal to our group, such as Ctrl-C, does not reach it, so it can still clean up.
};

/// Starts a program found on the PATH, with `descriptors`. Of our environment it gets only LD_LIBRARY_PATH.
pid_t spawn(const std::vector<std::string>& command, const std::vector<PassedDescriptor>& descriptors,
            ProcessGroup group);

/// Waits for a process of ours, and says whether it succeeded.
bool reap(pid_t process);

Descriptor open_null_device();

/// LD_LIBRARY_PATH's setting, if we have one: our programs may need it to start.
std::vector<std::string> library_environment();

/// Fills in all that a contained child may read and write.
void add_allowed_paths(ChildSpec& spec, const ChildSetting& setting);

/// The start of a command that runs the rest in a view of the machine that holds only the paths that `spec` allows.
std::vector<std::string> bubblewrap_command(const ChildSpec& spec);

/// Fills in the account for Mechanism::other_user, and gives it the scratch folders in `spec`.
void add_other_user(ChildSpec& spec);

/// scratch_root() is removed when the last process that holds this descriptor has ended.
int sweeper_lifeline();

}  // namespace cudalab::sandbox
