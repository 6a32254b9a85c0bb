#include "framework/sandbox/dry_run.hpp"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "framework/sandbox/child.hpp"
#include "framework/support/files.hpp"

namespace cudalab::sandbox {
namespace {

namespace fs = std::filesystem;

/// Runs a script as a dry run and then for real, in a folder with some files.
class TwoRuns {
 public:
  TwoRuns() {
    write_file(folder_.path() / "log", "old\n");
    write_file(folder_.path() / "data/a", "a\n");
    write_file(folder_.path() / "data/deep/b", "b\n");
    fs::create_directory(folder_.path() / "empty");
    fs::create_symlink("data/a", folder_.path() / "link");
    fs::create_directory_symlink(folder_.path() / "data/deep", folder_.path() / "shortcut");
  }

  /// The script reports what it sees on descriptor 5, since a dry run's output is hidden.
  void run_script(const std::string& script, const Descriptor& input = memory_file()) {
    const Descriptor usual_input(dup(STDIN_FILENO));
    dup2(input.get(), STDIN_FILENO);
    const std::string before = listing();
    dry_run_then([&](const std::vector<std::string>& launcher) { dry_saw = run_shell(launcher, script, dry); },
                 [&](const DryRunResult& ended) {
                   result = ended;
                   CHECK(listing() == before);
                   real_saw = run_shell({}, script, real);
                 });
    dup2(usual_input.get(), STDIN_FILENO);
  }

  std::string read(const std::string& name) const { return read_file(folder_.path() / name); }
  const fs::path& folder() const { return folder_.path(); }

  DryRunResult result;
  ChildResult dry, real;
  std::string dry_saw, real_saw;

 private:
  std::string run_shell(std::vector<std::string> command, const std::string& script, ChildResult& ended) const {
    const Descriptor seen = memory_file();
    command.insert(command.end(), {"/bin/sh", "-c", script});
    ended = run({.command = command,
                 .environment = {"LC_ALL=C"},
                 .folder = folder_.path(),
                 .streams = Streams::attached,
                 .descriptors = {{seen.get(), 5}},
                 .containment = Containment::none});
    return read_from_start(seen.get());
  }

  std::string listing() const {
    ChildResult ended;
    return run_shell({}, "find . -printf '%p %y %s %m %T@ %l\\n' -type f -exec cat {} + >&5", ended);
  }

  ScratchFolder folder_;
};

Descriptor pipe_holding(std::string_view text) {
  auto [reading_end, writing_end] = make_pipe();
  REQUIRE(write_all(writing_end.get(), text));
  return std::move(reading_end);
}

}  // namespace

TEST_CASE("a dry run sees what a real run sees, and changes nothing") {
  for (const std::string script :
       {"echo new >>log; cat log; : >log; wc -c log; echo again >log; cat log",
        "mv log log.1; echo fresh >log; cat log log.1; rm log.1; cat log.1; ls",
        "echo through >>link; cat data/a; echo c >shortcut/c; ls data/deep; cat shortcut/../a; readlink link",
        "rmdir data; rmdir empty; mkdir data; rm -r data; ls; mkdir -p data/x/y; find data; cat link",
        "mv data old; mkdir data; echo n >data/a; echo more >>old/deep/b; cat link old/a old/deep/b; rm -r old; ls",
        "mkdir -p out/in; cd out/in; echo x >f; cat ../../log; /bin/pwd; realpath f; cd ..; ls -R",
        "cp -a data copy; ln log hard; ln -s log soft; echo z >>hard; cat soft; diff -r data copy; mv copy empty; ls *",
        "chmod 700 log; touch -d @99 data/a; truncate -s 2 log; stat -c '%a %s' log; stat -c %Y data/a",
        "printf '#!/bin/sh\\necho made >>log' >tool; chmod +x tool; ./tool; bash -c ./tool; cat log",
        "sed -i s/old/edited/ log; cat log; tar cf t.tar data; rm -r data; tar xf t.tar; cat data/*/b; ls -l | wc -l",
        "set -C; echo x >log; echo y >missing/f; echo z >data; cat log/f; echo quiet >/dev/null",
        "mkfifo p; echo hello >p & cat p; sleep 50 & kill $!; f=$(mktemp); echo t >$f; cat $f; rm $f"}) {
    TwoRuns runs;
    runs.run_script("exec >&5 2>&5; " + script);
    INFO(script);
    CHECK(runs.result.obstacle.value_or("") == "");
    CHECK_FALSE(runs.real_saw.empty());
    CHECK(runs.dry_saw == runs.real_saw);
  }
}

TEST_CASE("an effect happens once, wherever the file is") {
  const ScratchFolder elsewhere;
  TwoRuns runs;
  runs.run_script("echo new >>log; (echo far >>" + (elsewhere.path() / "far").string() + "); exit 3");
  CHECK(runs.read("log") == "old\nnew\n");
  CHECK(read_file(elsewhere.path() / "far") == "far\n");
  CHECK(describe(runs.dry, {}) == "exited with status 3");
  runs.run_script("kill -SEGV $$");
  CHECK(runs.dry.ending == ChildEnding::signalled);
  CHECK(runs.dry.code == SIGSEGV);
}

TEST_CASE("a dry run stops before an effect that it cannot hold back") {
  TwoRuns runs;
  REQUIRE(mkfifo((runs.folder() / "pipe").c_str(), S_IRUSR | S_IWUSR) == 0);
  runs.run_script("read line; exec 6<>pipe; echo $line >&5", pipe_holding("kept\n"));
  CHECK(runs.result.obstacle.value_or("").ends_with("/pipe, which is a device or a pipe"));
  CHECK(runs.dry_saw.empty());
  CHECK(runs.real_saw == "kept\n");
  runs.run_script("kill -CONT $PPID");
  CHECK(runs.result.obstacle == "the program sends a signal to another program");
}

TEST_CASE("both runs get the same input") {
  const std::string script = "read first; echo \"<$first>\" >&5; cat /dev/stdin | tail -n 1 >&5";
  TwoRuns runs;
  for (const Descriptor& input : {memory_file("one\ntwo\n"), pipe_holding("one\ntwo\n")}) {
    runs.run_script(script, input);
    CHECK(runs.dry_saw == "<one>\ntwo\n");
    CHECK(runs.real_saw == "<one>\ntwo\n");
  }

  const auto long_input = make_pipe();
  std::jthread writer([&] { write_all(long_input.second.get(), std::string(300'000, 'x')); });
  runs.run_script("head -c 300000 | wc -c >&5", long_input.first);
  CHECK(runs.dry_saw == "300000\n");
  CHECK(runs.real_saw == "300000\n");
}

TEST_CASE("input that the program does not read is left for others") {
  const Descriptor input = pipe_holding("mine\n");
  TwoRuns runs;
  runs.run_script("true", input);
  runs.run_script("cat >&5", input);
  CHECK(runs.real_saw == "mine\n");
}

TEST_CASE("a program that reads from a terminal is shown there, and its user types once") {
  const Descriptor keyboard(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  REQUIRE(unlockpt(keyboard.get()) == 0);
  const Descriptor terminal(open(ptsname(keyboard.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
  TwoRuns runs;
  runs.run_script("echo silent >>log", terminal);
  CHECK_FALSE(runs.result.shown_on_terminal);
  REQUIRE(write_all(keyboard.get(), "typed\n"));
  runs.run_script("echo asked >>log; head -n 1 >>log; cat log >&5", terminal);
  CHECK(runs.result.shown_on_terminal);
  CHECK(runs.dry_saw == "old\nsilent\nasked\ntyped\n");
  CHECK(runs.real_saw == runs.dry_saw);
}

}  // namespace cudalab::sandbox
