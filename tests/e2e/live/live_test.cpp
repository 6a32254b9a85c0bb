// What a user sees while `cudalab run` goes on, on a real terminal and through a pipe.
#include <doctest/doctest.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <regex>

#include "framework/support/available_memory.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/reported.hpp"
#include "tests/support/text.hpp"

namespace cudalab::test {
namespace {

constexpr const char* kProgram = "tests/e2e/live/slow.cu";

int line_of(const std::string& mark) { return line_marked(read_file(source_path(kProgram)), mark); }

/// `cudalab run` with a pseudo-terminal of 30 rows as its standard streams.
class RunOnTerminal {
 public:
  /// A dumb terminal gets the same text as a pipe.
  RunOnTerminal(const char* scenario, const char* terminal_kind) {
    const std::string cudalab = build_path("bin/cudalab"), json = folder_.path() / "report.json",
                      folder = source_path();
    const winsize size{.ws_row = 30, .ws_col = 120};
    process_ = forkpty(&terminal_, nullptr, nullptr, &size);
    REQUIRE(process_ >= 0);
    if (process_ > 0) return;
    std::signal(SIGINT, SIG_DFL);
    setenv("TERM", terminal_kind, 1);
    setenv("NO_COLOR", "1", 1);
    if (chdir(folder.c_str()) == 0) {
      execl(cudalab.c_str(), "cudalab", "run", kProgram, "--backend", "emulator", "--json", json.c_str(), "--",
            scenario, nullptr);
    }
    _exit(127);
  }
  RunOnTerminal(const RunOnTerminal&) = delete;
  RunOnTerminal& operator=(const RunOnTerminal&) = delete;
  ~RunOnTerminal() { close(terminal_); }

  /// Reads until the text matches. False if cudalab ends first.
  bool shows(const std::string& pattern) {
    const std::regex wanted(pattern);
    while (!std::regex_search(text, wanted)) {
      if (!read_more()) return false;
    }
    return true;
  }

  void press_ctrl_c() const { REQUIRE(write(terminal_, "\003", 1) == 1); }
  void send(int signal) const { kill(process_, signal); }

  /// The signal that ended cudalab, or 0.
  int wait_for_end() {
    while (read_more()) continue;
    int status = 0;
    waitpid(process_, &status, 0);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  }

  nlohmann::json findings() const {
    return nlohmann::json::parse(read_file(folder_.path() / "report.json")).at("findings");
  }

  std::string text;

 private:
  bool read_more() {
    constexpr int kPatienceMilliseconds = 120'000;
    pollfd input{terminal_, POLLIN, 0};
    REQUIRE(poll(&input, 1, kPatienceMilliseconds) == 1);
    std::array<char, 4096> bytes{};
    const ssize_t count = read(terminal_, bytes.data(), bytes.size());
    if (count > 0) text.append(bytes.data(), count);
    return count > 0;
  }

  ScratchFolder folder_;
  int terminal_ = -1;
  pid_t process_ = 0;
};

/// Whether the last change to the rows that scroll made the whole screen scroll again.
bool terminal_is_restored(const std::string& text) {
  return text.rfind("\033[r") != std::string::npos && text.rfind("\033[r") > text.rfind("\033[1;29r");
}

TEST_CASE("a slow kernel shows its progress and earlier findings, and Ctrl-C says where it was") {
  RunOnTerminal run("kernel", "xterm");
  REQUIRE(run.shows(R"(\[30;1H.{0,20}launch 2, grind: \d+ of 1000000 blocks done, about \d+ (s|min|h) left)"));
  REQUIRE(run.shows(R"(error\[out-of-bounds\])"));
  run.press_ctrl_c();
  CHECK(run.wait_for_end() == SIGINT);
  INFO(run.text);
  CHECK(terminal_is_restored(run.text));
  CHECK(run.shows("1 error before the program was stopped"));
  const nlohmann::json findings = run.findings();
  REQUIRE(findings.size() == 2);
  CHECK(findings[0].at("kind") == "out-of-bounds");
  CHECK(findings[1].at("kind") == "interrupted");
  CHECK(findings[1].at("message").get<std::string>().find("in the kernel `grind`") != std::string::npos);
  CHECK(lines_of(findings[1]).contains(line_of("launching")));
}

TEST_CASE("a race is printed once while host code loops, and a signal to cudalab alone names the loop") {
  RunOnTerminal run("host", "dumb");
  REQUIRE(run.shows(R"(error\[stream-race\])"));
  run.send(SIGINT);
  CHECK(run.wait_for_end() == SIGINT);
  INFO(run.text);
  CHECK(run.text.find('\033') == std::string::npos);
  CHECK(run.text.find("error[stream-race]") == run.text.rfind("error[stream-race]"));
  CHECK(run.shows("not flushed"));
  const nlohmann::json findings = run.findings();
  REQUIRE(findings.size() == 2);
  CHECK(lines_of(findings[1]) == std::set{line_of("looping")});
}

TEST_CASE("another signal gives the terminal its last row back") {
  RunOnTerminal run("kernel", "xterm");
  REQUIRE(run.shows("blocks done"));
  run.send(SIGTERM);
  CHECK(run.wait_for_end() == SIGTERM);
  CHECK(terminal_is_restored(run.text));
}

TEST_CASE("a deadlock is reported with no limit on time") {
  const Reported run = run_reported({"run", kProgram, "--", "deadlock"});
  REQUIRE(run.report.at("findings").size() == 1);
  CHECK(run.report["findings"][0].at("kind") == "timeout");
  CHECK(lines_of(run.report["findings"][0]).contains(line_of("spinning")));
}

TEST_CASE("a limit that the user sets says that the program may just be too slow") {
  for (const auto& [limit, scenario] :
       {std::pair("warp_instructions=1M", "kernel"), std::pair("run_seconds=1", "host")}) {
    const Reported run = run_reported({"run", kProgram, "--limit", limit, "--", scenario});
    const nlohmann::json& last = run.report.at("findings").back();
    CHECK(last.at("kind") == "timeout");
    CHECK(last.at("help").get<std::string>().find("may just be too slow") != std::string::npos);
  }
}

TEST_CASE("device memory is limited by the computer, and not by the limit for grading") {
  const Reported run = run_reported({"run", kProgram, "--", "large"});
  INFO(run.err);
  constexpr std::uint64_t kEnough = 5ULL << 30;
  if (available_memory_bytes() > kEnough) CHECK(run.status == 0);
  CHECK(run_reported({"run", kProgram, "--limit", "device_memory_bytes=4G", "--", "large"}).status == 1);
}

}  // namespace
}  // namespace cudalab::test
