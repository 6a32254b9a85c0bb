#include <sys/socket.h>

#include "framework/sandbox/spawn.hpp"
#include "framework/support/files.hpp"

namespace cudalab::sandbox {
namespace {

/// nvcc gives a source's full path to a shell, so a temporary folder with an unusual name cannot be used.
std::filesystem::path plain_temporary_folder() {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+";
  std::error_code missing;
  const std::filesystem::path chosen =
      std::filesystem::canonical(std::filesystem::temp_directory_path(missing), missing);
  return !missing && chosen.native().find_first_not_of(kPlain) == std::string::npos ? chosen : "/tmp";
}

/// A folder, and the process that removes it when we and our wardens are gone.
class SweptFolder {
 public:
  SweptFolder() {
    auto [ours, theirs] = socket_pair();
    const Descriptor null = open_null_device();
    sweeper_ = spawn({warden_program(), std::string(kSweepJob), folder_.path()},
                     {{theirs.get(), 0}, {null.get(), 1}, {null.get(), 2}}, ProcessGroup::its_own);
    lifeline_ = std::move(ours);
  }

  ~SweptFolder() {
    shutdown(lifeline_.get(), SHUT_WR);
    reap(sweeper_);
  }

  const std::filesystem::path& path() const { return folder_.path(); }
  int lifeline() const { return lifeline_.get(); }

 private:
  ScratchFolder folder_{plain_temporary_folder()};
  Descriptor lifeline_;
  pid_t sweeper_ = 0;
};

const SweptFolder& swept_folder() {
  static const SweptFolder folder;
  return folder;
}

}  // namespace

const std::filesystem::path& scratch_root() { return swept_folder().path(); }

int sweeper_lifeline() { return swept_folder().lifeline(); }

}  // namespace cudalab::sandbox
