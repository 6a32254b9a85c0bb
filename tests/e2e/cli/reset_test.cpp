#include "tests/e2e/cli/course.hpp"

namespace cudalab::test {
namespace {

/// Runs a script in which `commit NAME` commits everything, and `work TEXT` adds a comment to the file of lab `one`.
Finished with_git(const MiniatureCourse& course, const std::string& script) {
  return course.shell(R"(
    commit() { git add -A; git -c user.name="$1" -c user.email="$1@example.invalid" commit -qm change; }
    work() { echo "// $1" >> labs/one/one.cu; }
    echo /.cudalab/ > .gitignore
  )" + script);
}

}  // namespace

TEST_CASE("reset keeps every version of the student's") {
  const MiniatureCourse course;
  course.cudalab({"list"});
  for (const char* version : {"first", "second"}) {
    course.write("labs/one/one.cu", version);
    CHECK(course.cudalab({"reset", "one"}).status == 0);
    CHECK(course.read("labs/one/one.cu") == kStub);
  }
  CHECK(course.read("labs/one/one.mine-1.cu") == "first");
  CHECK(course.read("labs/one/one.mine-2.cu") == "second");
  CHECK(mentions(course.cudalab({"reset", "one"}).out, "already the stub"));

  course.write("labs/one/.stub/one.cu", "shipped");
  course.cudalab({"reset", "one"});
  CHECK(course.read("labs/one/one.cu") == "shipped");
}

TEST_CASE("reset never takes the student's commits for the stub") {
  for (const std::string history :
       {"git init -q; commit ana; work first; commit ana; work second; commit ana",
        "git init -q; commit teacher; work first; echo '# mine' >> labs/one/lab.yaml; commit ana; work second",
        "git init -q; commit ana; work first; echo >> labs/one/lab.yaml; commit ana; $CUDALAB list; work second",
        "$CUDALAB list; work first; git init -q; commit ana; work second",
        // A new clone, where nothing says who the student is.
        "git init -q; commit ana; work first; commit ana; work second; commit ben; rm -r .git/logs; $CUDALAB list"}) {
    const MiniatureCourse course;
    const Finished reset = with_git(course, history + "; $CUDALAB reset one");
    INFO(history, "\n", reset.out, reset.err);
    CHECK(reset.status == 0);
    CHECK(course.read("labs/one/one.cu") == kStub);
    CHECK(mentions(course.read("labs/one/one.mine-1.cu"), "// first\n// second\n"));
  }
}

TEST_CASE("reset gives a stub that the staff corrected") {
  for (const std::string history :
       {"work corrected; commit teacher; work mine; commit ana",
        "work corrected; echo '# new' | tee -a labs/one/lab.yaml > labs/one/README.md; commit teacher; work mine; "
        "commit teacher",
        "work corrected; echo '# new' >> labs/one/lab.yaml; commit teacher; rm -r .git/logs; work mine"}) {
    const MiniatureCourse course;
    const Finished reset = with_git(course, "git init -q; commit teacher; " + history + "; $CUDALAB reset one");
    CHECK_MESSAGE(reset.status == 0, reset.err);
    CHECK(course.read("labs/one/one.cu") == std::string(kStub) + "// corrected\n");
  }
}

TEST_CASE("--begun leaves out a stub, but not work that is in the first commit") {
  for (const std::string history : {"git init -q; commit ana", "$CUDALAB list"}) {
    const MiniatureCourse course;
    course.write("labs/one/one.cu", kAnswer);
    const Finished graded = with_git(course, history + "; $CUDALAB grade --begun --json report.json");
    REQUIRE_MESSAGE(graded.status == 0, graded.out, graded.err);
    const nlohmann::json labs = course.json("report.json")["labs"];
    REQUIRE(labs.size() == 1);
    CHECK(labs[0]["id"] == "one");
  }
}

TEST_CASE("reset changes nothing when every version that it knows is an answer") {
  for (const std::string history : {"git init -q; commit ana", "$CUDALAB list"}) {
    const MiniatureCourse course;
    course.write("labs/one/one.cu", kAnswer);
    const Finished reset = with_git(course, history + "; work more; $CUDALAB reset one");
    CHECK(reset.status == 2);
    CHECK_MESSAGE(mentions(reset.err, "has your work in it"), reset.err);
    CHECK(course.read("labs/one/one.cu") == std::string(kAnswer) + "// more\n");
  }
}

}  // namespace cudalab::test
