// What cudalab does around a card, on a machine without one: a script takes the place of the GPU's loader.
#include <doctest/doctest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "framework/protocol/gpu_report.hpp"
#include "framework/support/files.hpp"
#include "tests/support/command.hpp"
#include "tests/support/paths.hpp"

using namespace cudalab;
using namespace cudalab::test;
namespace fs = std::filesystem;

namespace {

gpu::CardReport usable_card() {
  gpu::CardReport card{
      .compute_capability = 90, .copy_engines = 3, .multiprocessors = 132, .driver_major = 99, .count = 1};
  card.name.set("Mock Card");
  card.uuid.set("mock-" + std::to_string(getpid()));
  return card;
}

/// Runs a program on `card`, whose loader is the shell command `loader`.
Finished run_on_mock(const gpu::CardReport& card, const std::string& loader,
                     const std::string& program = "int main() {}\n", const CommandSetting& setting = {},
                     const std::vector<std::string>& flags = {"--backend", "gpu"}) {
  // A private /dev, with the file by which cudalab knows that there is a driver.
  std::vector<std::string> words = {"bwrap", "--bind", "/", "/", "--dev", "/dev", "--dir", "/dev/nvidiactl"};
  std::vector<std::string> probe = words;
  probe.emplace_back("true");
  if (const Finished tried = run_command(probe); tried.status != 0) skip_all("no bubblewrap: " + tried.err);

  const ScratchFolder folder;
  const std::string report = folder.path() / "card", script = folder.path() / "loader", source = folder.path() / "a.cu";
  write_file(report, std::string(reinterpret_cast<const char*>(&card), sizeof card));
  write_script(script, "[ $1 = detect ] && exec cat '" + report + "'\n" + loader);
  write_file(source, program);
  words.insert(words.end(), {"--bind", script, build_path("libexec/cudalab") / gpu::kGpuLoader,
                             build_path("bin/cudalab"), "run", source});
  words.insert(words.end(), flags.begin(), flags.end());
  return run_command(words, setting);
}

/// A command by which the loader reports a run that took 1 ms.
std::string report_finished(const fs::path& folder) {
  const gpu::Summary summary{.stage = gpu::Stage::finished, .sample_count = 1, .samples_ns = {1'000'000}};
  write_file(folder / "summary", std::string(reinterpret_cast<const char*>(&summary), sizeof summary));
  return "dd status=none conv=notrunc if='" + (folder / "summary").string() + "' of=/proc/self/fd/" +
         std::to_string(gpu::kReportFile);
}

}  // namespace

TEST_CASE("the emulator checks a program first, and leaves its files and input untouched for the card") {
  const ScratchFolder folder, work;
  for (const char* name : {"count", "deleted", "old-name"}) write_file(work.path() / name, "20");
  const gpu::CardReport card = usable_card();
  const Finished ran =
      run_on_mock(card, "echo * $(cat count) $(cat); " + report_finished(folder.path()),
                  read_file(source_path("tests/e2e/gpu/effects.cu")), {.folder = work.path(), .input = "1\n"});
  INFO(ran.err);
  CHECK(ran.status == 0);
  CHECK(ran.out == "count deleted old-name 20 1\n");
  CHECK(says(ran, "warning[leak]"));  // It is reported only of a program that returned 0.
  CHECK(says(ran, "1.00 ms measured"));
  fs::remove("/tmp/cudalab-" + card.uuid.get() + ".lock");
}

TEST_CASE("a program that cannot have a dry run runs once, on the emulator, and the report says why") {
  const ScratchFolder work;
  REQUIRE(mkfifo((work.path() / "pipe").c_str(), S_IRUSR | S_IWUSR) == 0);
  const Finished ran = run_on_mock(usable_card(), "echo on the card", R"(#include <cstdio>
      int main() { fputs("once", fopen("log", "a")); fflush(nullptr); fopen("pipe", "r+"); putchar(getchar()); })",
                                   {.folder = work.path(), .input = "x"});
  INFO(ran.err);
  CHECK(ran.status == 0);
  CHECK(ran.out == "x");
  CHECK(read_file(work.path() / "log") == "once");
  CHECK(says(ran, "the program ran only once, on the emulator"));
  CHECK(says(ran, "/pipe, which is a device or a pipe"));
}

TEST_CASE("the card's lock is held while a job runs on it, and no longer") {
  const gpu::CardReport card = usable_card();
  const std::string lock = "/tmp/cudalab-" + card.uuid.get() + ".lock";
  const std::string look = "flock --nonblock --shared " + lock + " echo free || echo taken";
  const Finished ran = run_on_mock(card, look);
  CHECK_MESSAGE(ran.out == "taken\n", ran.err);
  CHECK(run_command({"sh", "-c", look}).out == "free\n");
  fs::remove(lock);
}

TEST_CASE("a driver or a card that is too old is named, and nothing runs") {
  gpu::CardReport old_driver = usable_card(), old_card = usable_card();
  old_driver.driver_major = 11;
  old_card.compute_capability = 35;
  for (const auto& refusal : {std::pair{old_driver, "runs CUDA 11 at most"}, {old_card, "Mock Card is too old"}}) {
    const Finished ran = run_on_mock(refusal.first, "echo ran");
    CHECK(ran.status == 2);
    CHECK(ran.out.empty());
    CHECK_MESSAGE(ran.err.find(refusal.second) != std::string::npos, ran.err);
  }
}

TEST_CASE("with fewer cards than --gpus asks for, only the emulator runs the program") {
  const std::string program = "int main() { return cudaSetDevice(1); }\n";
  const Finished emulated = run_on_mock(usable_card(), "exit 9", program, {}, {"--gpus", "2"});
  CHECK_MESSAGE(emulated.status == 0, emulated.err);
  const Finished refused = run_on_mock(usable_card(), "exit 9", program, {}, {"--gpus", "2", "--backend", "gpu"});
  CHECK(refused.status == 2);
  CHECK(says(refused, "this computer has 1"));
}
