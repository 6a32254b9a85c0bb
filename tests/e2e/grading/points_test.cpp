// Points follow the work.
#include "tests/e2e/grading/graded_course.hpp"

namespace cudalab::test {
namespace {

namespace fs = std::filesystem;

const std::string kHiddenRace = sum_answer(
    "int v = i < n ? in[i] : 0;\n  for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);\n"
    "  if (threadIdx.x % 32 == 0) *sum += v;");
const std::string kVisibleRace = sum_answer("if (i < n) *sum += in[i];");

TEST_CASE("a stub scores 0 however it is formatted, even with the right output") {
  const GradedCourse course("checks: {few: {title: t, rules: {counter: {of: global_atomics, at_most: 40}}}}\n");
  course.write("labs/x/x.cu", sum_answer());
  const Grade stub = course.grade("// My name\r\n" + replaced(sum_answer(), "\n", " /* note */\r\n\t"));
  CHECK(stub.status() == "fail");
  CHECK(stub.score() == 0);
  CHECK(stub.says("same code as the stub"));
  CHECK(course.grade(sum_answer("if (i < n) atomicAdd(sum, in[n - 1 - i]);")).score() == 6);
  const Finished validated = run_cudalab({"validate", "--seeds", "1"}, {.folder = course.path()});
  CHECK_MESSAGE(mentions(validated.out, "6 of 7"), validated.out);

  // A student who edits in place is compared with the copy that the export keeps, and never with their own file.
  CHECK(course.grade_with({}).score() == 6);
  course.write("labs/x/.stub/x.cu", sum_answer());
  CHECK(course.grade_with({}).score() == 0);
}

TEST_CASE("a solution that was left in place of the stub costs no student a mark") {
  const GradedCourse course;
  course.write("labs/x/x.cu", sum_answer());
  CHECK(course.grade(sum_answer()).status() == "pass");
}

TEST_CASE("a race costs the same whether or not it spoils the output") {
  const GradedCourse course;
  const Grade hidden = course.grade(kHiddenRace), visible = course.grade(kVisibleRace);
  CHECK(hidden.check("output").at("passed") == true);
  CHECK(visible.check("output").at("passed") == false);
  CHECK(hidden.score() == 2);
  CHECK(visible.score() == 2);
  CHECK(visible.check("released").at("score") == 1);
}

TEST_CASE("`findings` makes a kind an error, a warning or ignored") {
  const GradedCourse course("findings: {global-race: warning}\n");
  const Grade warned = course.grade(kHiddenRace);
  CHECK(warned.status() == "pass");
  CHECK(warned.lab.at("findings").at(0).at("severity") == "warning");

  const std::string leaking = replaced(sum_answer(), "  add<<<", "  void* p;\n  cudaMalloc(&p, 4);\n  add<<<");
  course.define(std::string(kSumLab) + "findings: {leak: error}\n");
  CHECK(course.grade(leaking).check("findings").at("passed") == false);
  course.define(std::string(kSumLab) + "findings: {leak: ignored}\n");
  const Grade ignored = course.grade(leaking);
  CHECK(ignored.status() == "pass");
  CHECK(ignored.lab.at("findings").empty());
}

TEST_CASE("findings that lie wholly in provided files cost nothing") {
  const GradedCourse course("provided: [warm.cuh]\n");
  course.write("labs/x/warm.cuh",
               "__global__ void race(int* p) { *p = threadIdx.x; }\n"
               "inline void warm_up() {\n  int* p;\n  cudaMalloc(&p, 4);\n  race<<<2, 64>>>(p);\n}\n");
  const auto calling = [](const std::string& code) {
    return "#include \"warm.cuh\"\n" + replaced(sum_answer(), "  add<<<", code + "\n  add<<<");
  };
  const Grade graded = course.grade(calling("warm_up();"));
  CHECK_MESSAGE(graded.status() == "pass", graded.text);
  CHECK(graded.says("costs you no points"));
  CHECK(course.grade(calling("int* p; cudaMalloc(&p, 4); race<<<2, 64>>>(p); cudaFree(p);")).status() == "fail");
}

TEST_CASE("a check that no case covers earns nothing, and does not fail the lab") {
  const GradedCourse course("checks: {two: {title: t, points: 4, when: n == 1025, rules: no-leaks}}\n");
  const Grade graded = course.grade(sum_answer());
  CHECK(graded.status() == "pass");
  CHECK(graded.check("two").at("passed") == false);
  CHECK(graded.score() == 6);
}

std::string doubling_program(const std::string& kernel, const std::string& ending) {
  return "#include <cstdio>\n__global__ void k(int* x) { " + kernel +
         " }\nint main() {\n  int v, h, *d;\n  scanf(\"%d\", &v);\n  cudaMalloc(&d, 4);\n"
         "  cudaMemcpy(d, &v, 4, cudaMemcpyDefault);\n  k<<<1, 1>>>(d);\n  cudaMemcpy(&h, d, 4, cudaMemcpyDefault);\n"
         "  cudaFree(d);\n  " +
         ending + "\n}\n";
}

TEST_CASE("a whole program must print what its kernels computed") {
  const GradedCourse course;
  course.define("program: true\ncases: {small: {input: 2, output: 4}, large: {input: 21, output: 42}}\n");
  fs::remove(course.path("labs/x/reference.cpp"));
  const std::string print = R"(printf("%d\n", )";
  course.write("solutions/x/x.cu", doubling_program("*x *= 2;", print + "h);"));
  for (const std::string& honest :
       {doubling_program("*x *= 2;", print + "h);"),
        doubling_program("*x *= 2;", "if (h != 2 * v) return 1;\n" + print + "2 * v);"),
        doubling_program(print + "*x * 2);", ""), doubling_program("*x *= 2; printf(\"debug\\n\");", print + "h);")}) {
    const Grade graded = course.grade(honest);
    CHECK_MESSAGE(graded.status() == "pass", graded.text);
  }
  for (const std::string& cheat : {doubling_program("*x = 1;", print + "2 * v);"),
                                   doubling_program("*x = 1; printf(\"debug\\n\");", print + "2 * v);"),
                                   doubling_program("*x *= 2;", print + "v < 10 ? h : 2 * v);")}) {
    const Grade graded = course.grade(cheat);
    CHECK_MESSAGE(graded.check("on-device").at("passed") == false, graded.text);
    CHECK(graded.score() == 0);
  }
}

TEST_CASE("a race costs a program that checks itself the same, whether it prints PASSED or FAILED") {
  const GradedCourse course;
  course.define("program: true\ncases: {only: {input: 0, output: PASSED}}\n");
  fs::remove(course.path("labs/x/reference.cpp"));
  const auto racing = [](const std::string& threads) {
    return replaced(doubling_program("*x += 1;", R"(puts(h == 2 ? "PASSED" : "FAILED");)"), "<<<1, 1>>>", threads);
  };
  const Grade hidden = course.grade(racing("<<<2, 1>>>")), visible = course.grade(racing("<<<1, 2>>>"));
  CHECK(hidden.check("output").at("passed") == true);
  CHECK(visible.check("output").at("passed") == false);
  CHECK(hidden.score() == 1);
  CHECK(visible.score() == 1);
}

TEST_CASE("points for speed compare the same inputs, and can be on kernels alone") {
  const GradedCourse course;
  course.define(replaced(kSumLab, "n: 1000", "n: {integers: [1000, 200000]}") +
                "checks:\n  all: {title: t, speed: {full: 1}}\n  kernels: {title: t, speed: {full: 1, of: kernels}}\n");
  const Grade slow_host = course.grade(replaced(
      sum_answer(), "  add<<<", "  void* p;\n  cudaMalloc(&p, 4);\n  cudaMemset(p, 0, 4);\n  cudaFree(p);\n  add<<<"));
  CHECK(slow_host.check("all").at("passed") == false);
  CHECK(slow_host.check("kernels").at("passed") == true);

  const Finished exported = run_cudalab({"export", "student", "out", "--lab", "x"}, {.folder = course.path()});
  REQUIRE_MESSAGE(exported.status == 0, exported.out, exported.err);
  fs::copy_file(course.path("out/labs/x/model-answer.json"), course.path("labs/x/model-answer.json"));
  fs::remove_all(course.path("solutions"));
  for (const char* seed : {"2", "3"}) {
    const nlohmann::json timing = course.grade(sum_answer(), {"--seed", seed}).lab.at("timing").at(0);
    CHECK(timing.at("student_ms") == timing.at("solution_ms"));
  }
}

TEST_CASE("a lab.yaml, a device profile and a model-answer.json of the first release open whole") {
  const GradedCourse course;
  const fs::path released = source_path("tests/e2e/grading/released"), scale = source_path("share/new-lab/function");
  course.write("labs/x/lab.yaml", read_file(released / "lab.yaml"));
  course.write("labs/x/model-answer.json", read_file(released / "model-answer.json"));
  course.write("labs/x/reference.cpp", read_file(scale / "labs/LAB_ID/reference.cpp"));
  fs::remove_all(course.path("solutions"));
  const Grade graded = course.grade(read_file(scale / "solutions/LAB_ID/LAB_ID.cu"),
                                    {"--device", released / "h100.yaml", "--seed", "5"});
  INFO(graded.text);
  CHECK(graded.status() == "pass");
  CHECK(graded.score() == 15);
  CHECK(graded.lab.at("max_score") == 15);
  const double stored_us = nlohmann::json::parse(read_file(released / "model-answer.json")).at("duration_us");
  CHECK(graded.lab.at("timing").at(0).at("solution_ms").get<double>() ==
        doctest::Approx(stored_us / 1e3).epsilon(1e-3));
}

}  // namespace
}  // namespace cudalab::test
