#include <doctest/doctest.h>

#include "framework/support/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/reported.hpp"

namespace cudalab::test {
namespace {

namespace fs = std::filesystem;

Reported exec_in(const fs::path& folder, const std::string& script, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), "exec");
  flags.insert(flags.end(), {"--", "sh", "-c", script});
  return run_reported(flags, {.folder = folder});
}

/// Built once, in a folder with an unusual name.
const fs::path& project() {
  static const ScratchFolder scratch;
  static const fs::path folder = [] {
    fs::path copy = scratch.path() / "my prøject";
    fs::copy(source_path("tests/e2e/exec/project"), copy);
    const Reported built = exec_in(copy, "make");
    REQUIRE_MESSAGE(built.status == 0, built.err);
    CHECK(says(built, "no program ran on the emulator"));
    return copy;
  }();
  return folder;
}

/// "KIND FILE:LINE" for each finding.
std::vector<std::string> places(const nlohmann::json& findings) {
  std::vector<std::string> found;
  for (const nlohmann::json& finding : findings) {
    std::string& text = found.emplace_back(finding["kind"]);
    if (finding["locations"].empty()) continue;
    const nlohmann::json& at = finding["locations"][0];
    text += " " + at["file"].get<std::string>() + ":" + at["line"].dump();
  }
  return found;
}

using Places = std::vector<std::string>;

TEST_CASE("a project with its own libraries runs, and each private name keeps its own meaning") {
  const Reported ran = exec_in(project(), "./app");
  CHECK_MESSAGE(ran.out == "./app sum 416\n", ran.err);
  CHECK(ran.status == 0);
  CHECK(ran.report["findings"].empty());
  CHECK(ran.report["kernels"].size() == 1);
  CHECK(ran.report["kernels"][0]["name"] == "step");
  CHECK(read_file(project() / "twice.d").find("factor.cuh") != std::string::npos);
}

TEST_CASE("one report covers all programs, wherever they start and whatever the command does with their streams") {
  const Reported ran = exec_in(project(), "./app leak; cd /; \"$OLDPWD/app\" overrun >/dev/null 2>&1; true");
  CHECK(places(ran.report["findings"]) == Places{"leak fill.cu:7", "out-of-bounds fill.cu:1"});
  CHECK(says(ran, "found in the program `app overrun`"));
  CHECK(ran.report["timing"][0]["program"] == "app leak");
  CHECK(ran.report["exit_code"] == 0);
  CHECK(ran.status == 1);
}

TEST_CASE("the command sees each program's own status, and a crash as a failure") {
  const Reported ran = exec_in(project(), "./app seven >/dev/null; echo $?; ./app crash; echo $?; exit 3");
  CHECK(ran.out == "7\n1\n");
  CHECK(lines_of(ran.report["findings"][0]).contains(20));
  CHECK(ran.report["exit_code"] == 3);
}

TEST_CASE("a program that is killed, or left running, does not pass") {
  for (const std::string ending : {"kill -9 $!", "true"}) {
    const Reported ran =
        exec_in(project(), "rm -f waiting; ./app wait & until [ -e waiting ]; do sleep 0.05; done; " + ending);
    CHECK_MESSAGE(ran.report["findings"].back()["kind"] == "interrupted", ran.err);
    CHECK(ran.status == 1);
  }
}

TEST_CASE("outside `exec`, a program says how to start it") {
  const Finished alone = run_command({project() / "app"});
  CHECK(alone.status == 2);
  CHECK(says(alone, "cudalab exec -- "));
  CHECK(says(run_cudalab({"exec", "--", "app"}, {.folder = project()}), "write ./app"));
  CHECK(says(run_cudalab({"exec", "make"}), "after two dashes"));
}

TEST_CASE("accepted findings are known by their code and do not count, and others still do") {
  const fs::path file = project() / "accepted.yaml";
  CHECK(exec_in(project(), "./app overrun", {"--write-accepted", file}).status == 1);
  CHECK(read_file(file).find("line:") == std::string::npos);
  const Reported known = exec_in(project(), "./app overrun", {"--accepted", file, "--sarif", "log.sarif"});
  CHECK_MESSAGE(known.status == 0, known.err);
  CHECK(places(known.report["accepted"]) == Places{"out-of-bounds fill.cu:1"});
  const auto log = nlohmann::json::parse(read_file(project() / "log.sarif"));
  CHECK(log["runs"][0]["results"][0]["suppressions"][0]["status"] == "accepted");

  const Reported other = exec_in(project(), "./app leak", {"--accepted", file});
  CHECK(places(other.report["findings"]) == Places{"leak fill.cu:7"});
  CHECK(says(other, "no finding matches the entry at"));

  write_file(file, replaced(read_file(file), "reason: \"\"", "reason: mine"));
  CHECK(exec_in(project(), "true", {"--write-accepted", file}).status == 2);
}

TEST_CASE("a finding that stops the program fails, accepted or not") {
  const fs::path file = project() / "stops.yaml";
  exec_in(project(), "./app crash", {"--write-accepted", file});
  CHECK(exec_in(project(), "./app crash; true", {"--accepted", file}).status == 1);
  for (const auto& [text, message] :
       {std::pair("format: 1\naccepted: [{kind: timeout}]", "cannot be accepted"),
        std::pair("format: 1\naccepted: [{kind: leek}]", "leak"), std::pair("format: 2\nrules: []", "newer cudalab")}) {
    write_file(file, text);
    CHECK(says(exec_in(project(), "true", {"--accepted", file}), message));
  }
}

TEST_CASE("a missing device function is a link error that names it") {
  write_file(project() / "alone.cu", "__device__ int f(int);\n__global__ void k(int* x) { *x = f(1); }\nint main() {}");
  const Reported linked = exec_in(project(), "nvcc -rdc=true alone.cu -o alone");
  CHECK(linked.status == 1);
  CHECK_MESSAGE(says(linked, "f(int) [clone .device]"), linked.err);
}

TEST_CASE("an object that was compiled without cudalab, and a stripped program, are named") {
  REQUIRE(run_command({"/bin/sh", "-c", "gcc -fPIC -c greeting.c -o old.o"}, {.folder = project()}).status == 0);
  const Reported ran = exec_in(project(), "g++ main.o old.o -L. -lfill -ltwice -o mixed && strip mixed && ./mixed");
  CHECK_MESSAGE(says(ran, "old.o was not compiled under cudalab"), ran.err);
  CHECK_FALSE(says(ran, "main.o was not"));
  CHECK(says(ran, "`strip` has removed"));
  CHECK(ran.status == 2);
}

TEST_CASE("what NVIDIA's nvcc builds is refused, with the fix") {
  const ScratchFolder folder;
  write_file(folder.path() / "a.cu", "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }");
  const std::string nvcc = "'" CUDALAB_NVCC "'";
  // conda's nvcc takes the g++ that is beside it, so what it builds is refused only later, as below.
  if (!fs::exists(fs::path(CUDALAB_NVCC).parent_path() / "g++")) {
    const Reported by_path = exec_in(folder.path(), nvcc + " -c a.cu");
    CHECK(by_path.status == 1);
    CHECK_MESSAGE(says(by_path, "by its full path"), by_path.err);
  }

  const std::string build = nvcc + " -allow-unsupported-compiler -c a.cu && " + nvcc + " a.o";
  REQUIRE(run_command({"/bin/sh", "-c", build}, {.folder = folder.path()}).status == 0);
  CHECK(says(exec_in(folder.path(), "nvcc a.o -o mixed"), "make clean"));
  const Finished direct = run_cudalab({"exec", "--", "./a.out"}, {.folder = folder.path()});
  CHECK(direct.status == 2);
  CHECK(says(direct, "was built by NVIDIA's nvcc"));
  const Reported in_script = exec_in(folder.path(), "./a.out 2>/dev/null; true");
  CHECK(in_script.status == 2);
  CHECK(says(in_script, "make clean"));
}

TEST_CASE("`run` takes nvcc's flags, and after an edit compiles only the edited file") {
  const ScratchFolder folder;
  fs::copy(source_path("tests/e2e/exec/project"), folder.path());
  const auto run = [&](const std::vector<std::string>& more) {
    std::vector<std::string> words{"run",        "-arch=sm_35", "-O3",      "-rdc=true", "-std=c++17", "-Xcompiler",
                                   "-Wall",      "-o",          "app",      "-lcudart",  "-lm",        "main.cpp",
                                   "greeting.c", "fill.cu",     "twice.cu", "factor.cu"};
    words.insert(words.end(), more.begin(), more.end());
    return run_reported(
        words, {.folder = folder.path(), .environment = {"CUDALAB_CACHE=" + (folder.path() / "cache").string()}});
  };
  const auto objects = [&] {
    return std::ranges::count(fs::recursive_directory_iterator(folder.path() / "cache"), ".o",
                              [](const fs::directory_entry& file) { return file.path().extension(); });
  };
  write_file(folder.path() / "greeting.c", "const char* greeting(void) { return __TIME__; }");
  const Reported first = run({});
  REQUIRE_MESSAGE(first.out.ends_with(" 416\n"), first.err);
  const auto before = objects();
  write_file(folder.path() / "factor.cu", replaced(read_file(folder.path() / "factor.cu"), "return 1", "return 2"));
  CHECK(run({}).out == replaced(first.out, " 416", " 420"));
  CHECK(objects() <= before + 1);
  CHECK(says(run({"--keep"}), "cudalab exec -- nvcc"));
}

}  // namespace
}  // namespace cudalab::test
