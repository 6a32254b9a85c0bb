#include "framework/backends/gpu/card_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace cudalab::gpu {

sandbox::Descriptor lock_card(const std::string& uuid) {
  const std::string path = "/tmp/cudalab-" + uuid + ".lock";
  constexpr int kFlags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  constexpr mode_t kReadableByAll = 0444;
  sandbox::Descriptor lock(open(path.c_str(), kFlags | O_CREAT | O_EXCL, kReadableByAll));
  if (lock.is_open()) {
    fchmod(lock.get(), kReadableByAll);
  } else {
    lock = sandbox::Descriptor(sandbox::checked(open(path.c_str(), kFlags), "open " + path));
  }
  sandbox::checked(TEMP_FAILURE_RETRY(flock(lock.get(), LOCK_EX)), "lock " + path);
  return lock;
}

}  // namespace cudalab::gpu
