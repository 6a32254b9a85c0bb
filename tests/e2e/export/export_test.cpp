#include <doctest/doctest.h>

#include "framework/support/installation.hpp"
#include "tests/support/reported.hpp"
#include "tests/support/small_class.hpp"

namespace cudalab::test {
namespace {

namespace fs = std::filesystem;

/// The lab also has a hidden case with a data file, and files that are not for students.
struct OwnCourse : SmallCourse {
  OwnCourse() {
    write_file(lab / "secret.txt", "987654 3 5\n");
    write_file(lab / "notes for staff.txt", "987654");
    write_file(lab / "kernels.mine-1.cuh", "987654");
    write_file(lab / "first try.cuh", "__global__ void add() {}  // 987654");
    write_file(lab / ".stub/total.cu", right);
    write_file(lab / "helper.h", "#define ROUND_UP(n) ((n) + 255)\n");
    write_file(lab / "helper.inl", "inline int doubled(int x) { return 2 * x; }\n");
    write_file(lab / "figure.svg", "<svg/>");
    append_to(lab / "README.md",
              "See [the cases](lab.yaml), [their data](secret.txt) and ![this](./figure.svg 'It').\n");
    append_to(lab / "lab.yaml", "# 987654\nhidden_cases:\n  hush: {n: 3, in: {file: secret.txt}}\n");
  }

  Finished export_for(const std::string& kind) const { return run_cudalab({"export", kind, out}, {.folder = course}); }

  static Finished run_entry(const fs::path& script) {
    return run_command({script}, {.environment = {"PATH=" + build_path("bin").string() + ":" + std::getenv("PATH"),
                                                  "CUDALAB_CACHE=" + cache_folder().string()}});
  }

  /// The model answer, which also prints its first input.
  std::string nosy_answer() const {
    return "#include <cstdio>\n" +
           replaced(right, "  if (i < n)", "  if (i == 0) printf(\"first %d\\n\", in[0]);\n  if (i < n)");
  }
};

TEST_CASE_FIXTURE(OwnCourse, "a course for students holds no secret, and still shows the model answer's time") {
  REQUIRE(export_for("student").status == 0);
  CHECK(run_command({"grep", "-rlE", "987654|hush|atomicAdd", "labs"}, {.folder = out}).out.empty());
  CHECK(fs::exists(out / "labs/total/figure.svg"));
  CHECK(fs::exists(out / "labs/total/helper.h"));
  CHECK(fs::exists(out / "labs/total/helper.inl"));
  CHECK(!fs::exists(out / "solutions"));
  CHECK(!fs::exists(out / "tests"));
  const auto timing = [](const fs::path& where) {
    return run_reported({"grade", "total"}, {.folder = where}).report.at("labs").at(0).at("timing").at(0);
  };
  CHECK(timing(out).at("solution_ms") == timing(course).at("solution_ms"));
  CHECK(run_command({"cmake", "-S", out, "-B", scratch.path() / "build", "-G", "Ninja"}).status == 0);
  const std::string install = read_file(scratch.path() / "build/cmake_install.cmake");
  CHECK((fs::exists(out / "examples") || mentions(install, "OPTIONAL FILES \"" + (out / "examples").string())));
}

TEST_CASE_FIXTURE(OwnCourse, "exporting again brings the fix and keeps the work") {
  export_for("student");
  write_file(out / "labs/total/total.cu", "my work");
  append_to(out / "labs/total/README.md", "my notes");
  append_to(lab / "README.md", "a correction");
  append_to(lab / "total.cu", "// a better stub\n");

  CHECK(mentions(export_for("student").out, "kept the work in labs/total/total.cu; its stub has changed"));
  CHECK(read_file(out / "labs/total/total.cu") == "my work");
  CHECK(read_file(out / "labs/total/README.md").ends_with("a correction"));
  CHECK(read_file(out / "labs/total/README.md.mine-1").ends_with("my notes"));
  run_cudalab({"reset", "total"}, {.folder = out});
  CHECK(read_file(out / "labs/total/total.cu").ends_with("// a better stub\n"));

  CHECK(mentions(run_cudalab({"export", "student", "."}, {.folder = out}).err, "would mix the output with the course"));
  CHECK(
      mentions(run_command({"flock", out, build_path("bin/cudalab"), "export", "student", out}, {.folder = course}).err,
               "another cudalab is writing to"));
  out = out / "docs";
  CHECK(mentions(export_for("student").err, "neither empty nor an earlier export"));
}

TEST_CASE_FIXTURE(OwnCourse, "a shared header is exported, and stays when one more lab is exported") {
  write_file(course / "labs/common/first.h", "#include \"second.h\"\n");
  write_file(course / "labs/common/second.h", "#pragma once\n");
  write_file(course / "labs/common/unused.h", "#pragma once\n");
  append_to(lab / "reference.cpp", "#include \"../common/first.h\"\n");
  export_for("student");
  run_cudalab({"new", "second"}, {.folder = course});
  CHECK(run_cudalab({"export", "student", out, "--lab", "second"}, {.folder = course}).status == 0);
  for (const char* name : {"total/lab.yaml", "second/lab.yaml", "common/second.h"})
    CHECK(fs::exists(out / "labs" / name));
  CHECK(!fs::exists(out / "labs/common/unused.h"));
}

TEST_CASE_FIXTURE(OwnCourse, "an export is refused if it would give an answer away, or if the model answer fails") {
  const std::string another_answer = R"(__global__ void each(const int* v, int* s) { atomicAdd(s, v[blockIdx.x]); }
    void solve(const int* v, int* s, int count) { each<<<count, 1>>>(v, s); cudaStreamSynchronize(0); })";
  std::string kind = "student", cause = "holds the code of solutions/total/total.cu";
  SUBCASE("another answer in the stub's place") {
    write_file(lab / "total.cu", another_answer);
    cause = "labs/total/total.cu passes the lab";
    SUBCASE("for students") {}
    SUBCASE("for Gradescope") { kind = "gradescope"; }
    SUBCASE("for PrairieLearn") { kind = "prairielearn"; }
  }
  SUBCASE("in comments") { append_to(lab / "total.cu", "// " + replaced(right, "\n", "\n// ")); }
  SUBCASE("under #if 0") { append_to(lab / "total.cu", "#if 0\n" + right + "#endif\n"); }
  SUBCASE("in a header that the README names") {
    write_file(lab / "old.cuh", right);
    append_to(lab / "README.md", "old.cuh");
  }
  SUBCASE("another answer that the README links to") {
    write_file(lab / "example.cu", another_answer);
    append_to(lab / "README.md", "[an example](example.cu)");
    cause = "example.cu is an answer that passes";
  }
  SUBCASE("included from the solutions") {
    write_file(lab / "total.cu", "#include \"../../solutions/total/total.cu\"\n");
    cause = "takes nothing from solutions/";
  }
  SUBCASE("a model answer that fails only a hidden case") {
    write_file(course / "solutions/total/total.cu", replaced(right, "i < n", "i < n && n > 3"));
    cause = "its model answer does not pass";
  }
  const Finished refused = export_for(kind);
  CHECK(refused.status == 2);
  CHECK_MESSAGE(mentions(refused.err, cause), refused.err);
  CHECK(!fs::exists(out));
}

TEST_CASE_FIXTURE(SmallCourse, "a partly solved stub is refused, until the instructor accepts it") {
  const auto export_with = [&](const std::string& option) {
    return run_cudalab({"export", "student", out, option}, {.folder = course});
  };
  SUBCASE("after an export") { export_with("--lab=total"); }
  SUBCASE("after a commit") {
    const std::string commit =
        "git init -q && git add . && git -c user.name=a -c user.email=a@example.org commit -qm a";
    REQUIRE(run_command({"sh", "-c", commit}, {.folder = course}).status == 0);
  }
  write_file(lab / "total.cu", right.substr(0, right.find("void solve")) + read_file(lab / "total.cu"));
  CHECK(mentions(export_with("--lab=total").err, "total.cu gives more of the answer than the stub in"));
  CHECK(export_with("--accept-stubs").status == 0);
  CHECK(export_with("--lab=total").status == 0);
}

TEST_CASE_FIXTURE(OwnCourse, "a check that only a hidden case covers earns nothing in the students' course") {
  append_to(lab / "lab.yaml",
            "checks:\n  once: {title: one launch, points: 4, when: n == 3, "
            "rules: [{operation-count: {of: kernels, at_most: 1}}]}\n");
  REQUIRE(export_for("student").status == 0);
  write_file(out / "labs/total/total.cu", right);
  const nlohmann::json graded = run_reported({"grade", "total"}, {.folder = out}).report.at("labs").at(0);
  CHECK(graded.at("status") == "pass");
  CHECK(graded.at("score") == 6);
}

TEST_CASE_FIXTURE(SmallCourse, "exports of cudalab 0.1 still grade, and keep their work and their seed") {
  SUBCASE("for students") {
    copy_data("release-0.1/student", out);
    write_file(out / "labs/total/total.cu", right);
    const nlohmann::json graded = run_reported({"grade", "total"}, {.folder = out}).report.at("labs").at(0);
    CHECK(graded.at("score") == 6);
    CHECK(graded.at("timing").at(0).at("solution_ms") > 0);
    append_to(lab / "README.md", "a correction");
    CHECK(!mentions(run_cudalab({"export", "student", out}, {.folder = course}).out, "replaced"));
    CHECK(read_file(out / "labs/total/total.cu") == right);
    CHECK(read_file(out / "labs/total/README.md").ends_with("a correction"));
  }
  SUBCASE("for Gradescope") {
    copy_data("release-0.1/gradescope", out);
    const std::string seed = read_file(out / "course/seed");
    CHECK(run_cudalab({"export", "gradescope", out}, {.folder = course}).status == 0);
    CHECK(read_file(out / "course/seed") == seed);
    CHECK(is_private(out / "course/seed"));
  }
}

TEST_CASE_FIXTURE(OwnCourse, "the Gradescope bundle grades in that service's layout") {
  REQUIRE(export_for("gradescope").status == 0);
  const std::string seed = read_file(out / "course/seed");
  export_for("gradescope");
  CHECK(read_file(out / "course/seed") == seed);
  for (const char* name : {"", "course/seed", "autograder.zip", ".cudalab-export.json"}) CHECK(is_private(out / name));

  const fs::path root = scratch.path() / "autograder";
  fs::create_directories(root / "source");
  run_command({"cmake", "-E", "tar", "xf", out / "autograder.zip"}, {.folder = root / "source"});
  CHECK(fs::exists(root / "source/setup.sh"));
  fs::copy(root / "source/run_autograder", root);
  write_file(root / "submission/total.cu", nosy_answer());
  const Finished run = run_entry(root / "run_autograder");
  INFO(run.out, run.err);
  CHECK(run.status == 0);
  const std::string results = read_file(root / "results/results.json");
  const auto parsed = nlohmann::json::parse(results);
  double score = 0;
  for (const nlohmann::json& test : parsed.at("tests")) score += test.value("score", 0.0);
  CHECK(score == 6);
  CHECK(mentions(results, "first "));
  CHECK(!mentions(results + run.out + run.err, "987654"));
  CHECK(!mentions(results, seed.substr(0, seed.size() - 1)));
}

TEST_CASE_FIXTURE(OwnCourse, "the PrairieLearn bundle grades in that service's layout") {
  REQUIRE(export_for("prairielearn").status == 0);
  for (const char* name : {"", "serverFilesCourse/cudalab/seed"}) CHECK(is_private(out / name));
  CHECK(fs::exists(out / "questions/total/clientFilesQuestion/figure.svg"));
  CHECK(mentions(read_file(out / "questions/total/question.html"),
                 "({{options.client_files_question_url}}/figure.svg 'It')"));
  const auto info = nlohmann::json::parse(read_file(out / "questions/total/info.json"));
  const fs::path root = scratch.path() / "grade";
  write_file(root / "student/total.cu", right);
  fs::copy(out / "serverFilesCourse", root / "serverFilesCourse", fs::copy_options::recursive);
  fs::copy(out / "questions/total/tests", root / "tests");
  run_entry(scratch.path().string() + info.at("externalGradingOptions").at("entrypoint").get<std::string>());
  CHECK(nlohmann::json::parse(read_file(root / "results/results.json")).at("score") == doctest::Approx(1));
}

TEST_CASE_FIXTURE(OwnCourse, "installed outside the checkout, cudalab grades, exports, and serves plugin authors") {
  const fs::path prefix = scratch.path() / "installed";
  REQUIRE(run_command({"cmake", "--install", build_path(), "--prefix", prefix, "--component", "programs"}).status == 0);
  const std::string cudalab = prefix / "bin/cudalab";
  CHECK(run_command({cudalab, "grade", "--submission", "solutions", "--backend", "emulator"}, {.folder = course})
            .status == 0);
  CHECK(run_command({cudalab, "export", "student", out}, {.folder = course}).status == 0);
  CHECK(run_command({"test", "-x", out / "scripts/build"}).status == 0);

  const fs::path plugin = scratch.path() / "plugin";
  write_file(plugin / "hooks.cpp", "#include <cudalab/hooks.hpp>\n");
  write_file(plugin / "CMakeLists.txt",
             "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\nfind_package(cudalab 0.1 REQUIRED)\n"
             "add_library(p OBJECT hooks.cpp)\ntarget_link_libraries(p cudalab::hooks)\n");
  CHECK(run_command({"cmake", "-B", "b", "-G", "Ninja", "-DCMAKE_PREFIX_PATH=" + prefix.string()}, {.folder = plugin})
            .status == 0);
  CHECK(run_command({"cmake", "--build", "b"}, {.folder = plugin}).status == 0);
}

}  // namespace
}  // namespace cudalab::test
