#include "framework/sandbox/warden/output_capture.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <string>

namespace cudalab::sandbox {

OutputCapture::OutputCapture(const ChildSpec& spec) : limit_(spec.limits.output_bytes) {
  if (spec.streams == Streams::attached || limit_ == 0) return;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (stream == STDERR_FILENO && spec.streams == Streams::merged) break;
    auto [reading_end, writing_end] = make_pipe();
    fchmod(writing_end.get(), S_IRUSR | S_IWUSR | S_IWOTH);  // So that another user can open /dev/stdout.
    pipes_.push_back({stream, std::move(reading_end), std::move(writing_end)});
  }
}

std::vector<PassedDescriptor> OutputCapture::program_ends() const {
  if (pipes_.empty()) return {};
  return {{pipes_.front().writing_end.get(), STDOUT_FILENO}, {pipes_.back().writing_end.get(), STDERR_FILENO}};
}

std::vector<int> OutputCapture::descriptors() const {
  std::vector<int> numbers;
  for (const Pipe& pipe : pipes_) numbers.insert(numbers.end(), {pipe.reading_end.get(), pipe.writing_end.get()});
  return numbers;
}

void OutputCapture::add_events(std::vector<pollfd>& events) const {
  for (const Pipe& pipe : pipes_) events.push_back({pipe.reading_end.get(), POLLIN, 0});
}

void OutputCapture::collect() {
  for (Pipe& pipe : pipes_) {
    int waiting = 0;
    if (ioctl(pipe.reading_end.get(), FIONREAD, &waiting) != 0 || waiting == 0) continue;
    std::string bytes(waiting, '\0');
    bytes.resize(checked(read(pipe.reading_end.get(), bytes.data(), bytes.size()), "read a child's output"));
    const std::uint64_t room = limit_ - std::min(limit_, pipe.printed);
    checked(write_all(pipe.stream, std::string_view(bytes).substr(0, room)) ? 0 : -1, "keep a child's output");
    pipe.printed += bytes.size();
  }
}

bool OutputCapture::cut_short() const {
  return std::any_of(pipes_.begin(), pipes_.end(), [&](const Pipe& pipe) { return pipe.printed > limit_; });
}

}  // namespace cudalab::sandbox
