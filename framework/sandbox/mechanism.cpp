#include <fmt/format.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "framework/sandbox/restrictions.hpp"
#include "framework/sandbox/spawn.hpp"
#include "framework/support/error.hpp"
#include "framework/support/installation.hpp"

namespace cudalab::sandbox {
namespace {

namespace fs = std::filesystem;

struct Account {
  uid_t user;
  gid_t group;
};

const std::optional<Account>& other_account() {
  static const std::optional<Account> account = []() -> std::optional<Account> {
    const char* name = std::getenv("CUDALAB_SANDBOX_USER");
    if (name == nullptr || *name == '\0' || geteuid() != 0) return std::nullopt;
    const passwd* entry = getpwnam(name);
    if (entry == nullptr || entry->pw_uid == 0) {
      throw Error(
          fmt::format("CUDALAB_SANDBOX_USER is `{}`, but it must name a user of this machine other than root", name));
    }
    return Account{entry->pw_uid, entry->pw_gid};
  }();
  return account;
}

/// bubblewrap can be installed and still fail, because the machine does not let it create namespaces.
bool bubblewrap_works() {
  ChildSpec spec;
  add_allowed_paths(spec, {.command = {warden_program()}});
  std::vector<std::string> command = bubblewrap_command(spec);
  command.insert(command.end(), {warden_program(), std::string(kProbeJob)});
  const Descriptor null = open_null_device();
  try {
    return reap(spawn(command, {{null.get(), 0}, {null.get(), 1}, {null.get(), 2}}, ProcessGroup::ours));
  } catch (const Error&) {
    return false;
  }
}

/// Without this, a closed cache would look like a mistake in every submission.
void require_open_way_to_cache(const ChildSpec& spec) {
  const fs::path cache = cache_folder();
  if (std::ranges::none_of(spec.readable, [&](const std::string& path) { return path.starts_with(cache.native()); }))
    return;
  for (fs::path folder = fs::canonical(cache); folder.has_relative_path(); folder = folder.parent_path()) {
    struct stat status {};
    checked(stat(folder.c_str(), &status), "look at " + folder.string());
    const mode_t needed = status.st_uid == spec.user ? S_IXUSR : status.st_gid == spec.group ? S_IXGRP : S_IXOTH;
    if ((status.st_mode & needed) != 0) continue;
    throw Error(
        fmt::format("submissions run as the user in CUDALAB_SANDBOX_USER, who cannot enter {}. Set "
                    "CUDALAB_CACHE to a folder outside it, such as /var/cache/cudalab",
                    folder.string()));
  }
}

/// Keeps other users out of each part of the cache that they could list. The folder of builds cannot be listed, and
/// stays open, so that a program can still load its own build by name.
void close_cache() {
  std::error_code ignored;
  for (const fs::directory_entry& part : fs::directory_iterator(cache_folder(), ignored)) {
    if ((part.status(ignored).permissions() & fs::perms::others_read) != fs::perms::none) {
      fs::permissions(part.path(), fs::perms::others_all, fs::perm_options::remove, ignored);
    }
  }
}

Mechanism find_mechanism() {
  const std::string_view only = environment_setting("CUDALAB_SANDBOX");
  bool understood = false;
  const auto allows = [&](std::string_view name) {
    understood = understood || only.empty() || only == name;
    return (only.empty() || only == name) && has_seccomp();
  };
  if (allows("landlock") && landlock_works_for({warden_program(), scratch_root(), cache_folder(), "."}))
    return Mechanism::landlock;
  if (allows("bubblewrap") && bubblewrap_works()) return Mechanism::bubblewrap;
  if (allows("user") && other_account()) return Mechanism::other_user;
  if (allows("none") || understood) return Mechanism::none;
  throw Error(fmt::format("CUDALAB_SANDBOX is `{}`, but must be landlock, bubblewrap, user or none", only));
}

}  // namespace

Mechanism mechanism() {
  static const Mechanism found = find_mechanism();
  return found;
}

std::string_view name_of(Mechanism mechanism) {
  switch (mechanism) {
    case Mechanism::landlock:
      return "Landlock";
    case Mechanism::bubblewrap:
      return "bubblewrap";
    case Mechanism::other_user:
      return "an unprivileged user";
    case Mechanism::none:
      break;
  }
  return "none";
}

void require_mechanism() {
  if (mechanism() != Mechanism::none) return;
  if (!has_seccomp()) {
    throw Error(
        "submissions cannot be contained on this machine, because it has no seccomp. This happens in a container for "
        "another kind of processor. Use another machine, or pass --no-sandbox if you trust every submission");
  }
  throw Error(
      "submissions cannot be contained on this machine: neither Landlock (Linux 5.13 and later) nor bubblewrap works "
      "here; install bubblewrap, or pass --no-sandbox if you trust every submission");
}

void add_other_user(ChildSpec& spec) {
  spec.user = other_account()->user;
  spec.group = other_account()->group;
  require_open_way_to_cache(spec);
  close_cache();
  const auto hand_over = [&](const fs::path& file) {
    checked(lchown(file.c_str(), spec.user, spec.group), "hand over " + file.string());
  };
  for (const auto* paths : {&spec.readable, &spec.writable}) {
    for (const std::string& path : *paths) {
      if (!path.starts_with(scratch_root().native() + "/") || !fs::exists(path)) continue;
      for (fs::path step = path; step != scratch_root();) {
        step = step.parent_path();
        fs::permissions(step, fs::perms::others_exec, fs::perm_options::add);
      }
      hand_over(path);
      if (!fs::is_directory(path)) continue;
      for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) hand_over(entry.path());
    }
  }
}

}  // namespace cudalab::sandbox
