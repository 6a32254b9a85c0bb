#include "framework/sandbox/dry_run.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <thread>

#include "framework/sandbox/dry_run_files.hpp"
#include "framework/sandbox/spawn.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"

namespace cudalab::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kReplaying = "give the program its input again";

/// Puts another file in the place of our standard input while it lives.
class InputRedirection {
 public:
  explicit InputRedirection(const Descriptor& file)
      : original_(checked(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), kReplaying)) {
    checked(dup2(file.get(), STDIN_FILENO), kReplaying);
  }
  InputRedirection(const InputRedirection&) = delete;
  InputRedirection& operator=(const InputRedirection&) = delete;
  ~InputRedirection() { dup2(original_.get(), STDIN_FILENO); }

  const Descriptor& original() const { return original_; }

 private:
  Descriptor original_;
};

/// Copies `from` into the pipe `to`, until `from` ends or `stop` is requested.
void copy_into_pipe(const std::stop_token& stop, const Descriptor& from, const Descriptor& to) {
  const auto wait_for = [&](const Descriptor& file, short event) {
    constexpr int kPollMilliseconds = 20;
    pollfd waiting{file.get(), event, 0};
    while (!stop.stop_requested() && poll(&waiting, 1, kPollMilliseconds) <= 0) {
    }
    return !stop.stop_requested();
  };
  std::array<char, PIPE_BUF> bytes{};
  while (wait_for(to, POLLOUT) && wait_for(from, POLLIN)) {
    const ssize_t count = read(from.get(), bytes.data(), bytes.size());
    if (count <= 0 || !write_all(to.get(), {bytes.data(), static_cast<std::size_t>(count)})) return;
  }
}

/// Calls `reader` with a standard input that gives the recorded bytes, and then whatever has not been read yet.
void with_input_replayed(const fs::path& folder, const std::function<void()>& reader) {
  const Descriptor record(open((folder / kInputFile).c_str(), O_RDONLY | O_CLOEXEC));
  const bool ended = fs::exists(folder / kInputEndedFile);
  if (!record.is_open() || (size_of(record.get()) == 0 && !ended)) return reader();
  std::pair<Descriptor, Descriptor> pipe = make_pipe();
  const InputRedirection input(pipe.first);
  const std::jthread relay([&](const std::stop_token& stop) {
    const Descriptor writing_end = std::move(pipe.second);
    copy_into_pipe(stop, record, writing_end);
    if (!ended) copy_into_pipe(stop, input.original(), writing_end);
  });
  reader();
}

std::vector<std::string> prepared_launcher(const fs::path& folder, std::string_view output) {
  fs::create_directories(folder / kLayerFolder);
  write_file(folder / kObstacleFile, "");
  return {warden_program(), std::string(kDryRunJob), folder, std::string(output)};
}

}  // namespace

void dry_run_then(const std::function<void(const std::vector<std::string>& launcher)>& dry,
                  const std::function<void(const DryRunResult&)>& real) {
  const ScratchFolder scratch(scratch_root());
  const off_t input_position = lseek(STDIN_FILENO, 0, SEEK_CUR);
  DryRunResult result;
  fs::path folder = scratch.path() / kOutputHidden;
  dry(prepared_launcher(folder, kOutputHidden));
  if (fs::exists(folder / kNeedsTerminalFile)) {
    result.shown_on_terminal = true;
    folder = scratch.path() / kOutputShown;
    dry(prepared_launcher(folder, kOutputShown));
  }
  if (std::string obstacle = read_file(folder / kObstacleFile); !obstacle.empty())
    result.obstacle = std::move(obstacle);
  if (fs::exists(folder / kInputLostFile)) {
    throw Error(result.obstacle.value_or("") + ". Give the program its input from a file, or pass --backend emulator");
  }
  std::error_code
      ignored;  // The layer may take space that the real run needs. What is left goes with the scratch root.
  fs::remove_all(folder / kLayerFolder, ignored);
  if (input_position >= 0) lseek(STDIN_FILENO, input_position, SEEK_SET);
  with_input_replayed(folder, [&] { real(result); });
}

}  // namespace cudalab::sandbox
