#pragma once

#include "framework/support/text.hpp"
#include "tests/e2e/cli/course.hpp"
#include "tests/support/reported.hpp"

namespace cudalab::test {

inline constexpr std::string_view kSumLab =
    "signature: void solve(const int* in, int* sum, int n)\nmemory: device\n"
    "arrays: {in: {size: n, values: {integers: [1, 9]}}, sum: {size: 1, values: 0}}\ncases: {some: {n: 1000}}\n";

/// An answer to kSumLab whose kernel has this body.
inline std::string sum_answer(const std::string& body = "if (i < n) atomicAdd(sum, in[i]);") {
  return "__global__ void add(const int* in, int* sum, int n) {\n  const int i = blockIdx.x * 256 + threadIdx.x;\n  " +
         body +
         "\n}\nvoid solve(const int* in, int* sum, int n) {\n  add<<<(n + 255) / 256, 256>>>(in, sum, n);\n"
         "  cudaDeviceSynchronize();\n}\n";
}

/// One lab's part of a JSON report, and the text that was printed with it.
struct Grade {
  nlohmann::json lab;
  std::string text;

  std::string status() const { return lab.at("status"); }
  double score() const { return lab.at("score"); }
  nlohmann::json check(const std::string& id) const {
    for (const nlohmann::json& each : lab.at("checks")) {
      if (each.at("id") == id) return each;
    }
    return {};
  }
  /// Whether the report has these words, wherever its lines happen to break.
  bool says(std::string_view words) const { return mentions(lab.dump(), words); }
};

/// A course with the one lab `x`. By default that asks for the sum of an array, and has a model answer.
class GradedCourse {
 public:
  explicit GradedCourse(const std::string& more_keys = "") {
    define(std::string(kSumLab) + more_keys);
    write("labs/x/x.cu", "void solve(const int*, int*, int) {}\n");
    write("labs/x/reference.cpp", "void reference(const int* in, int* sum, int n) { while (n--) *sum += in[n]; }\n");
    write("solutions/x/x.cu", sum_answer());
  }

  void define(const std::string& keys) const { write("labs/x/lab.yaml", "format: 1\ntitle: X\n" + keys); }
  void write(const std::string& file, std::string_view text) const { write_file(path(file), text); }
  std::filesystem::path path(const std::string& file = "") const { return folder_.path() / file; }

  Grade grade_with(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"grade", "x"});
    const Reported graded = run_reported(flags, {.folder = path()});
    REQUIRE_MESSAGE(graded.report.contains("labs"), graded.out, graded.err);
    return {graded.report.at("labs").at(0), graded.out};
  }

  /// Grades `text` as the file answer/x.cu.
  Grade grade(const std::string& text, std::vector<std::string> flags = {}) const {
    write("answer/x.cu", text);
    flags.insert(flags.end(), {"--submission", "answer/x.cu"});
    return grade_with(flags);
  }

 private:
  ScratchFolder folder_;
};

}  // namespace cudalab::test
