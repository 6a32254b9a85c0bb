#include "tests/e2e/cli/course.hpp"

namespace cudalab::test {
namespace {

const std::vector<std::string> kFlags{"--json", "--html",       "--trace",       "--junit",
                                      "--csv",  "--gradescope", "--prairielearn"};

/// Checks that a command is refused before it has done anything.
void check_refused(const Finished& finished, std::string_view reason) {
  INFO(finished.err);
  CHECK(finished.status == 2);
  CHECK(finished.out.empty());
  CHECK(mentions(finished.err, reason));
}

/// Grades a lab for which nothing is handed in, so it takes no time.
Finished grade_nothing(const MiniatureCourse& course, const std::string& flags) {
  return course.shell("mkdir -p nothing; $CUDALAB grade one --backend emulator --submission nothing " + flags);
}

}  // namespace

TEST_CASE("no output flag replaces a file that cudalab did not write") {
  const MiniatureCourse course;
  course.write("p.cu", "#include <cstdio>\nint main() { puts(\"ran\"); }\n");
  course.shell("ln -s p.cu soft; ln p.cu hard");
  std::vector<std::vector<std::string>> commands{{"run", "p.cu", "--html"}, {"list", "--json"}, {"calibrate", "--out"}};
  for (const std::string& flag : kFlags) commands.push_back({"grade", "one", flag});
  for (const std::string file : {"p.cu", "soft", "hard", "labs/one/lab.yaml", "labs/two/../one/one.cu"}) {
    const std::string before = course.read(file);
    for (std::vector<std::string> command : commands) {
      command.push_back(file);
      check_refused(course.cudalab(command), "not one that cudalab wrote");
      CHECK(course.read(file) == before);
    }
  }
  CHECK_FALSE(course.has(".cudalab/progress.json"));
}

TEST_CASE("a file in the same format is not taken for a report, nor is a report that someone added to") {
  const MiniatureCourse course;
  const auto released = [](const char* name) { return read_file(source_path("tests/e2e/cli/released") / name); };
  for (const std::string& text :
       {std::string("student,score\r\nana,9\r\n"), std::string("{\n  \"schema\": 1,\n  \"labs\": [\"one\"]\n}\n"),
        std::string("{\n  \"score\": 9,\n  \"tests\": []\n}\n"),
        std::string("{\n  \"gradable\": true,\n  \"score\": 1\n}\n"), std::string("<!DOCTYPE html>\n<p>My notes</p>\n"),
        released("progress.json"), released("grades.csv") + "ana,9\r\n",
        released("grades.csv") + released("grades.csv"), released("grade.json") + "regraded\n",
        released("page.html") + "<p>Well done</p>\n", released("junit.xml") + "<!-- mine -->\n"}) {
    course.write("mine", text);
    check_refused(grade_nothing(course, "--csv mine"), "not one that cudalab wrote");
    CHECK(course.read("mine") == text);
  }
}

TEST_CASE("an earlier report, an empty file and a stream can be written to") {
  const MiniatureCourse course;
  for (const std::string& flag : kFlags) {
    course.write("report", "");
    for (int time = 0; time < 2; ++time) CHECK_MESSAGE(grade_nothing(course, flag + " report").status == 1, flag);
  }
  for (const char* name : {"grade.json", "run.json", "list.json", "page.html", "trace.json", "junit.xml", "grades.csv",
                           "gradescope.json", "prairielearn.json"}) {
    course.write(name, read_file(source_path("tests/e2e/cli/released") / name));
    CHECK_MESSAGE(grade_nothing(course, std::string("--csv ") + name).status == 1, name);
    CHECK(mentions(course.read(name), "one,missing"));
  }
  const std::string shown = grade_nothing(course, "--junit /dev/stdout --csv /dev/fd/1 --json - --html /dev/null").out;
  for (const char* part : {"one: MISSING", "</testsuites>", "one,missing", "\"schema\": 1"})
    CHECK(mentions(shown, part));

  course.shell("ln -s later/marks link");
  grade_nothing(course, "--csv link");
  course.shell("chmod 600 later/marks");
  grade_nothing(course, "--csv link");
  CHECK(course.shell("test -L link; stat -c %a later/marks").out == "600\n");
}

TEST_CASE("two outputs cannot be one file, and a place that cannot be written to is refused at once") {
  const MiniatureCourse course;
  course.shell("ln -s out link");
  check_refused(grade_nothing(course, "--json out --html ./out"), "--json and --html both name");
  check_refused(grade_nothing(course, "--json link --csv out"), "--json and --csv both name");
  check_refused(grade_nothing(course, "--json out > out"), "the shell already sends");
  check_refused(grade_nothing(course, "--json labs"), "is a folder");
  check_refused(grade_nothing(course, "--json labs/one/one.cu/report"), "cannot write");
  check_refused(grade_nothing(course, "--json ''"), "needs the name of a file");
}

TEST_CASE("a file that the program itself writes is not replaced by the report") {
  const MiniatureCourse course;
  course.write("p.cu", "#include <cstdio>\nint main() { fputs(\"results\", fopen(\"out\", \"w\")); }\n");
  CHECK(course.cudalab({"run", "p.cu", "--backend", "emulator", "--json", "out", "--html", "page"}).status == 2);
  CHECK(course.read("out") == "results");
  CHECK(course.has("page"));
  CHECK(course.shell("$CUDALAB run p.cu --backend emulator 2>/dev/full").status == 2);
}

TEST_CASE("a report that could not be written is status 2") {
  const MiniatureCourse course;
  const std::string passes = "grade one --backend emulator --submission solutions ";
  for (const std::string& command : {passes + ">/dev/full", passes + "--gradescope /dev/full", passes + ">&-",
                                     std::string("list >/dev/full"), std::string("list --json /dev/full"),
                                     std::string("explain leak >/dev/full"), std::string("--help >/dev/full")}) {
    const Finished finished = course.shell("$CUDALAB " + command);
    CHECK_MESSAGE(finished.status == 2, command);
    CHECK_MESSAGE(mentions(finished.err, "cannot write"), finished.err);
  }
}

}  // namespace cudalab::test
