// Labs that are existing assignments. The course beside this file has one lab of each kind.
#include <doctest/doctest.h>

#include "framework/support/text.hpp"
#include "tests/e2e/grading/graded_course.hpp"

namespace cudalab::test {
namespace {

namespace fs = std::filesystem;

class Assignments {
 public:
  Assignments() { fs::copy(source_path("tests/e2e/assignments/course"), course, fs::copy_options::recursive); }

  Finished cudalab(const std::vector<std::string>& words) const { return run_cudalab(words, {.folder = course}); }

  Grade grade(std::vector<std::string> words, const fs::path& folder = {}) const {
    words.insert(words.begin(), "grade");
    const Reported graded = run_reported(words, {.folder = folder.empty() ? course : folder});
    REQUIRE_MESSAGE(graded.report.contains("labs"), graded.out, graded.err);
    return {graded.report.at("labs").at(0), graded.out};
  }

  void edit(const std::string& file, std::string_view from, std::string_view to) const {
    write_file(course / file, replaced(read_file(course / file), from, to));
  }

  ScratchFolder scratch;
  fs::path course = scratch.path() / "my course", out = scratch.path() / "out";
};

TEST_CASE_FIXTURE(Assignments, "right answers pass, and printing the verdict or copying the expected file does not") {
  const Finished validated = cudalab({"validate", "--seeds", "1", "--backend", "emulator"});
  CHECK_MESSAGE(validated.status == 0, validated.out, validated.err);
  CHECK(mentions(validated.out, "verdict: the stub scores 0 of 12; 1 correct, 1 wrong"));
  CHECK(grade({"verdict", "--submission", "solutions/verdict/wrong/prints_the_verdict.cu"})
            .says("counts only when main.cpp prints it"));

  const Grade own = grade({"verdict", "--submission", "solutions", "--case", "square/small", "--set", "n=9"});
  CHECK(own.lab.at("cases").at(0).at("printed") == "Checked 9 values.\nTest passed\n\n");

  edit("labs/data-sets/lab.yaml", "stub_compiles: false", "");
  CHECK(mentions(cudalab({"validate", "data-sets", "--seeds", "1"}).out, "`stub_compiles: false`"));
}

TEST_CASE_FIXTURE(Assignments, "each function earns its own points") {
  write_file(course / "half/functions.cu",
             "__global__ void count(int* out, int) { out[threadIdx.x] = threadIdx.x; }\n");
  const Grade half = grade({"functions", "--submission", "half"});
  CHECK(half.status() == "fail");
  CHECK(half.score() == 4);
  CHECK(half.check("count/output").at("passed") == true);
  CHECK(mentions(half.check("twice/output").dump(), "there is no function `twice`"));
}

TEST_CASE_FIXTURE(Assignments, "the debugger and the picture show the part whose output is wrong") {
  write_file(course / "slip/functions.cu",
             "__global__ void count(int* out, int) { out[threadIdx.x] = threadIdx.x; }\n"
             "__global__ void twice(const int* in, int* out, int) { out[threadIdx.x] = 2 * in[threadIdx.x] + 1; }\n");
  const Finished debugged = run_cudalab({"debug", "functions", "--submission", "slip"}, {.folder = course});
  CHECK_MESSAGE(debugged.status == 0, debugged.err);
  CHECK_MESSAGE(mentions(debugged.out, "twice/few"), debugged.out);

  cudalab({"grade", "functions", "--submission", "slip", "--html", out});
  CHECK(mentions(read_file(out), R"("case":"twice/few")"));
}

TEST_CASE_FIXTURE(Assignments, "a batch uses the course's Makefile and test program, and names the student's line") {
  const fs::path student = scratch.path() / "class/eve";
  const std::string model = read_file(course / "solutions/verdict/arrays.cu");
  write_file(student / "src/arrays.cu", "#line 1 \"src/main.cpp\"\n" + replaced(model, "if (i < n)", "if (i <= n)"));
  write_file(student / "src/main.cpp", "#include <cstdio>\nint main() { puts(\"Test passed\"); }\n");
  write_file(student / "Makefile", "all:\n\tfalse\n");
  const Finished batch =
      cudalab({"batch", student.parent_path(), "--out", out, "--lab", "verdict", "--backend", "emulator"});
  REQUIRE_MESSAGE(fs::exists(out / "feedback/eve/verdict.html"), batch.out, batch.err);
  const std::string page = read_file(out / "feedback/eve/index.html");
  CHECK(mentions(page, "error[out-of-bounds]"));
  CHECK(mentions(page, "arrays.cu:4"));
}

TEST_CASE_FIXTURE(Assignments, "a course for students has the build and the visible data, and no hidden case") {
  const Finished exported = cudalab({"export", "student", out});
  REQUIRE_MESSAGE(exported.status == 0, exported.err);
  CHECK(run_command({"grep", "-rlE", "987654|1975308|n: 77", "labs"}, {.folder = out}).out.empty());
  for (const char* lab : {"verdict", "data-sets", "functions"}) {
    const Grade graded = grade({lab, "--submission", course / "solutions" / lab}, out);
    CHECK_MESSAGE(graded.status() == "pass", graded.text);
    CHECK(!graded.lab.at("timing").back().at("solution_ms").is_null());
  }
}

TEST_CASE_FIXTURE(Assignments, "a build command is contained, and its own mistakes cost a student nothing") {
  const std::string definition = read_file(course / "labs/verdict/lab.yaml");
  const auto with_build = [&](const std::string& command) {
    write_file(course / "labs/verdict/lab.yaml", replaced(definition, "build: make", "build: " + command));
    return grade({"verdict", "--submission", "solutions/verdict/wrong/prints_the_verdict.cu"});
  };
  for (const auto& [command, cause] : {std::pair("mkae", "cannot start one of its programs"),
                                       {"make everything", "No rule to make target"},
                                       {"touch other", "did not make `bin/check`"}}) {
    const Grade graded = with_build(command);
    CHECK(graded.status() == "error");
    CHECK_MESSAGE(graded.says(cause), graded.text);
  }
  if (mentions(cudalab({"doctor"}).out, "to grade other people's")) return;
  const Grade nosy = with_build("cat '" + (course / "solutions/verdict/arrays.cu").string() + "'");
  CHECK(nosy.says("cat:"));
  CHECK(!nosy.says("on_device"));
}

}  // namespace
}  // namespace cudalab::test
