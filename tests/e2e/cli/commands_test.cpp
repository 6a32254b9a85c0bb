#include <sstream>

#include "framework/support/text.hpp"
#include "framework/trace/finding_kind.hpp"
#include "tests/e2e/cli/course.hpp"

namespace cudalab::test {

TEST_CASE("a mistake on the command line is status 2 with its cause") {
  const MiniatureCourse course;
  const std::vector<std::pair<std::vector<std::string>, std::string>> mistakes{
      {{}, "[OPTIONS] SUBCOMMAND"},
      {{"grde"}, "did you mean `grade`?"},
      {{"grade", "tow"}, "two"},
      {{"grade", "solutions/one/one.cu"}, "`cudalab grade --submission solutions/one/one.cu`"},
      {{"run"}, "name the source file"},
      {{"run", "--html", "labs/one/one.cu"}, "not one that cudalab wrote"},
      {{"run", "labs/one/one.cu", "--keep"}, "cudalab exec -- nvcc"},
      {{"explain", "__syncthreads"}, "is mentioned under"},
      {{"grade", "--bakend", "gpu"}, "--bakend"},
      {{"grade", "--seed", "-1"}, "--seed"},
      {{"batch", "solutions", "--out", "marks", "--seed", "-1"}, "cannot be negative"},
      {{"grade", "--limit", "run_second=3"}, "run_seconds"},
      {{"grade", "--limit", "run_seconds=soon"}, "NAME=VALUE"},
      {{"grade", "--device", "h10"}, "h100"},
      {{"explain", "stream-rase"}, "did you mean `stream-race`?"},
      {{"run", "no\x1b[2J.cu"}, "no\\x1b[2J.cu: no such source file"},
  };
  for (const auto& mistake : mistakes) {
    const Finished finished = course.cudalab(mistake.first);
    INFO(finished.err);
    CHECK(finished.status == 2);
    CHECK(finished.out.empty());
    CHECK(mentions(finished.err, mistake.second));
  }
  CHECK(course.cudalab({"--version"}).out.starts_with("cudalab "));
  CHECK(mentions(course.cudalab({"help", "grade"}).out, "--submission"));
  const Finished no_gpu = course.shell("CUDA_VISIBLE_DEVICES= $CUDALAB grade --backend gpu");
  CHECK(no_gpu.status == 2);
  CHECK(mentions(no_gpu.err, "needs a GPU"));
}

TEST_CASE("run leaves the program its streams, arguments and macros") {
  const MiniatureCourse course;
  course.write("inc/word.h", "#define WORD \"hello\"\n");
  course.write("p.cu",
               "#include <cstdio>\n#include <cstdlib>\n#include <word.h>\nint main(int, char** argv) {\n"
               "  printf(\"%s %d %s %c\", WORD, N, argv[1], getchar());\n  return atoi(argv[2]);\n}\n");
  const auto run = [&](const std::string& code) {
    return course.cudalab({"run", "-I", "inc", "p.cu", "-DN=3", "--json", "r.json", "--", "--json", code}, "x");
  };
  const Finished good = run("0");
  CHECK_MESSAGE(good.status == 0, good.err);
  CHECK(good.out == "hello 3 --json x");
  CHECK(mentions(good.err, "no findings"));
  CHECK(run("7").status == 1);
  CHECK(course.json("r.json")["exit_code"] == 7);

  course.write("input.txt", "1 2 3\n");
  CHECK(mentions(course.cudalab({"run", "-Iinc", "-DN=3", "p.cu", "input.txt"}).err, "`-- input.txt`"));
  CHECK(course.cudalab({"run", "p.cu", "--json", "r.json"}).status == 1);
  CHECK(course.json("r.json")["compilation"]["succeeded"] == false);
}

TEST_CASE("grade writes every format, and the same JSON each time") {
  const MiniatureCourse course;
  course.write("labs/one/one.cu", kAnswer);
  const Finished graded = course.shell(
      "GITHUB_STEP_SUMMARY=summary.md $CUDALAB grade --backend emulator --github --json a.json --html r.html --csv "
      "r.csv "
      "--trace t.json --junit r.xml --gradescope g.json --prairielearn p.json");
  CHECK_MESSAGE(graded.status == 1, graded.err);
  CHECK(graded.out.starts_with("::stop-commands::"));
  CHECK(mentions(graded.out, "\n::error title=two"));
  CHECK(mentions(course.read("summary.md"), "1 of 2 labs passed"));
  CHECK(mentions(course.read("r.html"), "Model answer"));
  CHECK(mentions(course.read("r.csv"), "\ntwo,fail,0,"));
  CHECK(mentions(course.read("r.xml"), "<failure"));
  CHECK(mentions(course.read("t.json"), "one, case few: solution (modelled"));
  CHECK(course.json("g.json")["score"] == course.json("a.json")["labs"][0]["max_score"]);
  CHECK(course.json("p.json")["score"] == 0.5);
  course.cudalab({"grade", "--backend", "emulator", "--jobs", "1", "--json", "b.json"});
  CHECK(course.read("a.json") == course.read("b.json"));

  course.write("labs/two/lab.yaml", "format: 1\ntitel: x\n");
  CHECK(course.cudalab({"grade", "two"}).status == 2);
}

TEST_CASE("colour needs a terminal, and NO_COLOR turns it off") {
  const MiniatureCourse course;
  const std::string on_terminal = R"( TERM=xterm script -qec '"$CUDALAB" list' /dev/null)";
  CHECK(mentions(course.shell("NO_COLOR=" + on_terminal).out, "\x1b["));
  const std::string plain = course.shell("NO_COLOR=1" + on_terminal).out;
  CHECK(mentions(plain, "0 of 2"));
  CHECK_FALSE(mentions(plain, "\x1b"));
  CHECK_FALSE(mentions(course.cudalab({"list"}).out, "\x1b"));
}

TEST_CASE("explain has a section for every kind of finding, and for every name that it lists") {
  const std::string listing = run_cudalab({"explain"}).out;
  std::vector<std::string> names = finding_kind_names();
  for (const std::string_view line : lines_of(listing)) {
    std::istringstream words(line.starts_with("  ") ? replaced(line, ",", "") : "");
    for (std::string word; words >> word;) names.push_back(word);
  }
  CHECK(contains(names, "coalescing"));
  for (const std::string& name : names) {
    const Finished explained = run_cudalab({"explain", name});
    CHECK_MESSAGE(explained.status == 0, explained.err);
    CHECK_MESSAGE(lines_of(explained.out).size() > 2, name);
    CHECK_FALSE(mentions(explained.out, "```"));
    CHECK_FALSE(mentions(explained.out, ".md)"));
  }
}

TEST_CASE("explain takes a name as a student would type it") {
  const std::string expected = run_cudalab({"explain", "bank-conflict"}).out;
  CHECK(expected.starts_with("bank conflict\n"));
  CHECK(run_cudalab({"explain", "Bank Conflicts"}).out == expected);
  CHECK(run_cudalab({"explain", "bank", "conflict"}).out == expected);
  CHECK(run_cudalab({"explain", "LANES"}).out.starts_with("lane\n"));
  CHECK(run_cudalab({"explain", "error[uninitialised_read]"}).out.starts_with("error[uninitialized-read]\n"));
  CHECK(mentions(run_cudalab({"explain", "coalesce"}).err, "did you mean `coalescing`?"));
}

TEST_CASE("doctor runs a kernel, and says how to fix a problem") {
  const MiniatureCourse course;
  const Finished sound = course.cudalab({"doctor"});
  CHECK_MESSAGE(sound.status == 0, sound.out);
  CHECK(mentions(sound.out, "ran a kernel"));
  const Finished unsound = course.shell("CUDALAB_CACHE=labs/one/one.cu/cache $CUDALAB doctor");
  CHECK(unsound.status == 1);
  CHECK(mentions(unsound.out, "Set CUDALAB_CACHE"));
}

}  // namespace cudalab::test
