// A zero is always the student's own.
#include "tests/e2e/grading/graded_course.hpp"

namespace cudalab::test {
namespace {

TEST_CASE("a provided file that does not compile is an error of the course") {
  const GradedCourse course("provided: [helper.cpp]\n");
  course.write("labs/x/helper.cpp", "this does not compile\n");
  const Grade graded = course.grade(sum_answer());
  CHECK_MESSAGE(graded.status() == "error", graded.text);
  CHECK(graded.says("helper.cpp:1"));

  std::filesystem::remove_all(course.path("solutions"));
  course.write("labs/x/x.cu", sum_answer());
  CHECK(course.grade_with({}).status() == "error");

  course.write("labs/x/helper.cpp", "int absent();\nint helper() { return absent(); }\n");
  CHECK(course.grade(sum_answer()).says("nothing defines `absent()`"));
}

TEST_CASE("a compiler that crashes is an error of the course") {
  const GradedCourse course;
  const std::string real = trimmed(run_command({"/bin/sh", "-c", "command -v g++"}).out);
  write_script(course.path("bin/g++"), "case \"$*\" in *../work/*) kill -SEGV $$;; esac\nexec " + real + " \"$@\"");
  const Reported graded = run_reported({"grade", "x", "--submission", "solutions"},
                                       {.folder = course.path(),
                                        .environment = {"CUDALAB_HOST_COMPILER=" + course.path("bin/g++").string(),
                                                        "CUDALAB_CACHE=" + course.path("cache").string()}});
  CHECK(graded.status == 2);
  CHECK_MESSAGE(graded.report.at("labs").at(0).at("status") == "error", graded.out);
}

TEST_CASE("a provided header that the student's code breaks is the student's error") {
  const GradedCourse course("provided: [helper.h]\n");
  course.write("labs/x/helper.h", "inline int size() { return 1; }\n");
  CHECK(course.grade("#define size 1 1\n#include \"helper.h\"\n" + sum_answer()).status() == "fail");
}

TEST_CASE("a case that is too large for the limits is an error of the course") {
  const GradedCourse course("limits: {warp_instructions: 20}\n");
  const Grade graded = course.grade(sum_answer("if (i < n) atomicAdd(sum, in[n - 1 - i]);"));
  CHECK_MESSAGE(graded.status() == "error", graded.text);
  CHECK(graded.says("even the model answer fails on the case `some`"));

  course.define(std::string(kSumLab) + "limits: {warp_instructions: 10000}\n");
  CHECK(course.grade(sum_answer("while (*(volatile int*)in) atomicAdd(sum, 1);")).status() == "fail");

  course.define(std::string(kSumLab) + "limits: {device_memory_bytes: 1000}\n");
  CHECK(course.grade(sum_answer()).status() == "error");
}

TEST_CASE("a student's own headers are built, and replace nothing that the lab provides") {
  const GradedCourse course("provided: [one.h]\n");
  course.write("labs/x/one.h", "#define ONE 1\n");
  course.write("labs/common/zero.h", "#define ZERO 0\n");
  course.write("labs/x/x.cu", "#include \"../common/zero.h\"\nvoid solve(const int*, int*, int) {}\n");
  course.write("answer/one.h", "#define ONE 2\n");
  course.write("answer/util/mine.cuh", "#include \"inner.h\"\n");
  course.write("answer/util/inner.h", "#define MINE 1\n");
  const Grade graded = course.grade("#include \"one.h\"\n#include \"util/mine.cuh\"\n#include \"../common/zero.h\"\n" +
                                    sum_answer("if (i < n) atomicAdd(sum, in[i] * ONE * MINE + ZERO);"));
  CHECK_MESSAGE(graded.status() == "pass", graded.text);
}

TEST_CASE("a provided test program may include the student's file, under whatever name that is handed in") {
  const GradedCourse course;
  course.define(
      "program: true\nfiles: kernel.cu\nprovided: main.cu\nignore_lines: took\ncases: {a: {output: PASSED}}\n");
  std::filesystem::remove(course.path("labs/x/reference.cpp"));
  course.write("labs/x/kernel.cu", "__global__ void set(int*) {}\n");
  course.write("labs/x/main.cu",
               "#include <cstdio>\n#include \"kernel.cu\"\nint main() {\n  int* x;\n  cudaMallocManaged(&x, 4);\n"
               "  *x = 0;\n  set<<<1, 1>>>(x);\n  cudaDeviceSynchronize();\n  puts(\"it took 3 ms\");\n"
               "  puts(*x == 7 ? \"PASSED\" : \"FAILED\");\n}\n");
  const Grade graded = course.grade("__global__ void set(int* x) { *x = 7; }\n");
  CHECK_MESSAGE(graded.status() == "pass", graded.text);
  const Grade wrong = course.grade("__global__ void set(int* x) { x[0] = 6;\n x[1] = 7; }\n");
  CHECK_MESSAGE(wrong.status() == "fail", wrong.text);
  CHECK(mentions(wrong.text, "answer/x.cu:2"));
  CHECK(course.grade("__global__ void misspelt(int*) {}\n").status() == "fail");
}

TEST_CASE("rounding fails no right answer") {
  const GradedCourse course;
  const std::string lab =
      "signature: __global__ void k(const float* a, const float* b, float* c)\nlaunch: {grid: 8, block: 1000}\n"
      "arrays: {a: 8000, b: 8000, c: 8000}\ncases: {only: {}}\n";
  const auto answer = [](const std::string& factor) {
    return "__global__ void k(const float* a, const float* b, float* c) {\n"
           "  const int i = blockIdx.x * 1000 + threadIdx.x;\n  c[i] = " +
           factor + " * a[i] + b[i];\n}\n";
  };
  course.define(lab);
  course.write("labs/x/reference.cpp",
               "void reference(const float* a, const float* b, float* c) {\n"
               "  for (int i = 0; i < 8000; ++i) c[i] = 1.1 * a[i] + b[i];\n}\n");
  course.write("solutions/x/x.cu", answer("1.1f"));
  CHECK(course.grade(answer("1.1f")).status() == "pass");
  CHECK(course.grade(answer("1.1001f")).status() == "fail");

  course.define(lab + "tolerance: {relative: 1e-5}\n");
  const Grade strict = course.grade(answer("1.1f"));
  CHECK_MESSAGE(strict.status() == "error", strict.text);
  CHECK(strict.says("a wider `tolerance`"));
}

TEST_CASE("the lab's function may be extern \"C\", with the right parameters") {
  const GradedCourse course;
  const Grade graded = course.grade("extern \"C\" void solve(const int*, int*, int);\n" + sum_answer());
  CHECK_MESSAGE(graded.status() == "pass", graded.text);
  const Grade other = course.grade("extern \"C\" void solve(int* sum, int n) {}\n");
  CHECK(other.status() == "fail");
  CHECK_MESSAGE(other.says("has other parameters"), other.text);
}

TEST_CASE("too much debug output is cut short, and the answer passes") {
  const GradedCourse course("limits: {output_bytes: 2000}\n");
  const Grade graded = course.grade(
      "#include <cstdio>\n#include <iostream>\n"
      "__global__ void add(const int* in, int* sum) { printf(\"thread %d\\n\", threadIdx.x); atomicAdd(sum, "
      "in[threadIdx.x]); }\n"
      "void solve(const int* in, int* sum, int n) {\n  add<<<1, n>>>(in, sum);\n  cudaDeviceSynchronize();\n"
      "  for (int i = 0; i < 50000; ++i) { printf(\"host %d\\n\", i); std::cerr << i << '\\n'; }\n}\n");
  CHECK_MESSAGE(graded.status() == "pass", graded.text);
}

}  // namespace
}  // namespace cudalab::test
