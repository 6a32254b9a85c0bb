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
