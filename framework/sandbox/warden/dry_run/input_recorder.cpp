#include "framework/sandbox/warden/dry_run/input_recorder.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>

#include "framework/sandbox/dry_run_files.hpp"
#include "framework/support/error.hpp"

namespace cudalab::sandbox {

InputRecorder::InputRecorder(std::filesystem::path folder, bool output_shown)
    : folder_(std::move(folder)),
      output_shown_(output_shown),
      record_(checked(creat((folder_ / kInputFile).c_str(), S_IRUSR | S_IWUSR), "keep the program's input")) {
  fstat(STDIN_FILENO, &input_);
}

bool InputRecorder::is_needed() {
  return isatty(STDIN_FILENO) != 0 || (lseek(STDIN_FILENO, 0, SEEK_CUR) < 0 && errno == ESPIPE);
}

bool InputRecorder::is_on_input(const StoppedCall& call) const {
  struct stat file {};
  return stat(call.link_to(call.int_argument(0)).c_str(), &file) == 0 && file.st_dev == input_.st_dev &&
         file.st_ino == input_.st_ino;
}

void InputRecorder::before_use() const {
  if (output_shown_) return;
  if (isatty(STDIN_FILENO) != 0) {
    leave_file(kNeedsTerminalFile);
    throw Error("the program reads from the terminal");
  }
  // The other end of the pipe may be waiting for a question that the dry run has hidden.
  constexpr int kLongestWaitMilliseconds = 5000;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (has_printed_ && poll(&input, 1, kLongestWaitMilliseconds) == 0) {
    throw Error("the program prints something and then waits for an answer from another program");
  }
}

void InputRecorder::after_read(const StoppedCall& call, std::int64_t result) const {
  if (result == 0 && call.argument(2) != 0) leave_file(kInputEndedFile);
  if (result <= 0) return;
  const std::string bytes = call.read_memory(call.argument(1), result);
  if (std::ssize(bytes) != result || !write_all(record_.get(), bytes)) {
    const int cause = errno;
    leave_file(kInputLostFile);
    errno = cause;
    checked(-1, "keep a copy of the program's input");
  }
}

void InputRecorder::leave_file(std::string_view name) const {
  const Descriptor file(checked(creat((folder_ / name).c_str(), S_IRUSR | S_IWUSR), "write to " + folder_.string()));
}

}  // namespace cudalab::sandbox
