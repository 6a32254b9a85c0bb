#include "framework/sandbox/child.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"

using namespace cudalab;
using namespace cudalab::sandbox;
using namespace std::chrono_literals;

namespace {

ChildSetting shell(const std::string& script) {
  return {.command = {"/bin/sh", "-c", script}, .starts_programs = true};
}

ChildResult run_limited(const std::string& script, const ChildLimits& limits) {
  const ScratchFolder folder(scratch_root());
  ChildSetting setting = shell(script);
  setting.limits = limits;
  setting.folder = folder.path();
  setting.writable = {folder.path()};
  return run(setting);
}

}  // namespace

TEST_CASE("a child gets its input and gives its output and status") {
  ChildSetting setting = shell("cat; echo oops >&2; exit 3");
  setting.input = "hello\n";
  const ChildResult apart = run(setting);
  CHECK(apart.out == "hello\n");
  CHECK(apart.err == "oops\n");
  CHECK(describe(apart, {}) == "exited with status 3");
  setting.streams = Streams::merged;
  CHECK(run(setting).out == "hello\noops\n");
}

TEST_CASE("a signal is told from an exit status") {
  const ChildResult result = run(shell("kill -SEGV $$"));
  CHECK(result.ending == ChildEnding::signalled);
  CHECK(result.code == SIGSEGV);
}

TEST_CASE("a program that cannot start is an error that names it") {
  CHECK_THROWS_WITH_AS(run({.command = {"/no/such/program"}}),
                       "cannot start /no/such/program: No such file or directory", Error);
}

TEST_CASE("only an uncontained child has our environment") {
  setenv("CUDALAB_CANARY", "secret", 1);
  ChildSetting setting = shell("echo $CUDALAB_CANARY/$GIVEN");
  setting.environment = {"GIVEN=this"};
  CHECK(run(setting).out == "/this\n");
  setting.containment = Containment::none;
  CHECK(run(setting).out == "secret/this\n");
}

TEST_CASE("a child has the descriptors passed to it and no others") {
  const Descriptor first = memory_file("first"), second = memory_file("second");
  const Descriptor inheritable(dup(first.get()));
  ChildSetting setting = shell("cat <&3; cat <&5; for n in 4 6 7 8 9; do (: <&$n) 2>/dev/null && echo $n; done");
  setting.descriptors = {{second.get(), 3}, {first.get(), 5}};
  CHECK(run(setting).out == "secondfirst");
}

TEST_CASE("each limit ends a child and is named") {
  CHECK(run_limited("(while :; do :; done) & wait", {.processor_seconds = 0.1}).ending == ChildEnding::processor_limit);
  CHECK(run_limited("sleep 100", {.asleep_seconds = 0.1}).ending == ChildEnding::asleep_limit);
  CHECK(run_limited("tail /dev/zero", {.memory_bytes = 32 << 20}).ending == ChildEnding::memory_limit);
  CHECK(run_limited("sleep 9 & sleep 9 & sleep 9", {.threads = 2}).ending == ChildEnding::thread_limit);
  CHECK(run_limited("exec cat /dev/zero >a", {.file_bytes = 1 << 20}).ending == ChildEnding::file_limit);
  CHECK(run_limited("for n in 1 2 3; do head -c 500000 /dev/zero >$n; done; sleep 9", {.file_bytes = 1 << 20}).ending ==
        ChildEnding::file_limit);

  const ChildResult flood = run_limited("yes", {.output_bytes = 6});
  CHECK(flood.out == "y\ny\ny\n");
  CHECK(describe(flood, {.output_bytes = 6}) == "printed more than 6 bytes");
  CHECK(run_limited("echo 12345", {.output_bytes = 6}).succeeded());
}

TEST_CASE("output beyond the limit can be dropped while the child goes on, and does not count as a file") {
  const ChildLimits limits{.output_bytes = 6, .excess_output = ExcessOutput::discarded, .file_bytes = 1000};
  const ChildResult noisy = run_limited("yes | head -c 3000000 >&2; echo 42; exit 3", limits);
  CHECK(describe(noisy, limits) == "exited with status 3");
  CHECK(noisy.err == "y\ny\ny\n");
  CHECK(noisy.out == "42\n");
  CHECK(noisy.output_cut_short);
  CHECK_FALSE(run_limited("echo 12345", limits).output_cut_short);
}

TEST_CASE("waiting for a busy companion is not sleep") {
  Child busy(shell("while :; do :; done"));
  ChildSetting setting = shell("sleep 100");
  setting.limits.asleep_seconds = 0.3;
  setting.waits_for = &busy;
  Child waiting(setting);
  CHECK_FALSE(waiting.ends_within(700ms));
  busy.kill();
  CHECK(busy.wait().ending == ChildEnding::killed);
  CHECK(waiting.wait().ending == ChildEnding::asleep_limit);
}

TEST_CASE("nothing that a child started outlives it") {
  ChildSetting setting = shell("setsid sleep 100 & echo $!");
  setting.containment = Containment::none;
  const pid_t orphan = std::stoi(run(setting).out);
  CHECK_FALSE(std::filesystem::exists("/proc/" + std::to_string(orphan)));
}
