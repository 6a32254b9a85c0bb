#include "tests/e2e/grading/graded_course.hpp"

namespace cudalab::test {
namespace {

/// The message of `output`, for a kernel and a reference that set out[i] to these expressions.
std::string output_message(const std::string& answer, const std::string& expected) {
  const GradedCourse course;
  course.define(
      "signature: __global__ void k(const int* a, const int* b, int* out)\nlaunch: {grid: 1, block: 8}\n"
      "arrays: {a: {size: 8, values: i + 1}, b: {size: 8, values: 10 * i}, out: 8}\ncases: {only: {}}\n");
  std::filesystem::remove_all(course.path("solutions"));
  const std::string parameters = "(const int* a, const int* b, int* out) {\n";
  course.write("labs/x/reference.cpp",
               "void reference" + parameters + "  for (int i = 0; i < 8; ++i) out[i] = " + expected + ";\n}\n");
  return course
      .grade("__global__ void k" + parameters + "  const int i = threadIdx.x;\n  out[i] = " + answer + ";\n}\n")
      .check("output")
      .at("message");
}

TEST_CASE("a wrong element is shown only beside the inputs that it is computed from") {
  CHECK(mentions(output_message("0", "a[i] + b[i]"), "out[1] is 0, expected 12  (a[1] = 2, b[1] = 10)\n"));
  CHECK(mentions(output_message("0", "2 * a[i]"), "out[1] is 0, expected 4  (a[1] = 2)\n"));
  CHECK(mentions(output_message("0", "a[7 - i]"), "out[1] is 0, expected 7\n"));
  CHECK(mentions(output_message("0", "a[i] + a[(i + 1) % 8]"), "out[1] is 0, expected 5\n"));
}

TEST_CASE("an element that was written is not called unwritten, whatever its value") {
  const std::string message = output_message("0xA5A5A5A5", "a[i]");
  CHECK_MESSAGE(mentions(message, "out[0] is -1515870811"), message);
  CHECK_FALSE(mentions(message, "written"));
}

TEST_CASE("unwritten values in the graded output are an error, even where they happen to be right") {
  const GradedCourse course;
  course.define("signature: void solve(int* out)\narrays: {out: 8}\ncases: {only: {}}\n");
  std::filesystem::remove_all(course.path("solutions"));
  course.write("labs/x/reference.cpp", "void reference(int* out) { out[0] = 1; }\n");
  const std::string answer =
      "__global__ void k(int* d) { d[0] = 1; }\nvoid solve(int* out) {\n  int* d;\n  cudaMalloc(&d, 32);\n"
      "  k<<<1, 1>>>(d);\n  cudaMemcpy(out, d, 32, cudaMemcpyDefault);\n  cudaFree(d);\n}\n";
  const std::string definition = read_file(course.path("labs/x/lab.yaml"));
  for (const char* memory : {"pageable", "pinned", "managed", "device"}) {
    course.write("labs/x/lab.yaml", definition + "memory: " + memory + "\n");
    const Grade graded = course.grade(answer);
    CHECK_MESSAGE(graded.says("uninitialized-read"), std::string(memory), graded.text);
    CHECK(graded.status() == "fail");
  }
}

}  // namespace
}  // namespace cudalab::test
