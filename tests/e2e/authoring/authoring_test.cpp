#include "tests/e2e/cli/course.hpp"

namespace cudalab::test {
namespace {

namespace fs = std::filesystem;

/// Does what the tutorial says: a code block goes into, or onto the end of, the file that the line before it names.
int write_tutorial_files(const fs::path& course) {
  const std::string manual = read_file(source_path("docs/writing-labs.md"));
  constexpr std::string_view kLead = "`:\n\n```";
  int blocks = 0;
  for (std::size_t at = 0; (at = manual.find(kLead, at)) < manual.find("## Validating"); ++blocks) {
    const std::size_t line = manual.rfind('\n', at) + 1, name = manual.find('`', line) + 1;
    const fs::path file = course / manual.substr(name, at - name);
    const std::size_t code = manual.find('\n', at + kLead.size()) + 1;
    at = manual.find("```", code);
    const bool is_added = std::string_view(manual).substr(line).starts_with("Add to");
    write_file(file, (is_added ? read_file(file) : "") + manual.substr(code, at - code));
  }
  return blocks;
}

TEST_CASE("each form of new lab validates as it is, in an empty folder") {
  const ScratchFolder course;
  for (const char* form : {"function", "kernel", "program"}) {
    CHECK(run_cudalab({"new", form, "--form", form}, {.folder = course.path()}).status == 0);
  }
  const Finished validated = run_cudalab({"validate"}, {.folder = course.path()});
  CHECK_MESSAGE(mentions(validated.out, "3 of 3 labs valid"), validated.out, validated.err);
  CHECK(mentions(run_cudalab({"new", "kernel"}, {.folder = course.path()}).err, "exists already"));
  CHECK(run_cudalab({"new", "../out"}, {.folder = course.path()}).status == 2);
}

TEST_CASE("the tutorial's lab validates") {
  const ScratchFolder course;
  run_cudalab({"new", "dot-product"}, {.folder = course.path()});
  CHECK(write_tutorial_files(course.path()) == 6);
  CHECK(fs::remove(course.path() / "solutions/dot-product/wrong/no_guard.cu"));
  const Finished validated = run_cudalab({"validate", "dot-product"}, {.folder = course.path()});
  CHECK(validated.out ==
        "valid    dot-product: the stub scores 0 of 10; 1 correct, 1 wrong\n1 of 1 lab valid, on 3 seeds\n");
}

TEST_CASE("the example with hooks validates") {
  const Finished validated = run_cudalab({"validate"}, {.folder = source_path("examples")});
  CHECK_MESSAGE(mentions(validated.out, "valid    spmv: the stub scores 0 of 10; 2 correct, 2 wrong"), validated.out,
                validated.err);
}

TEST_CASE("validate names each broken promise") {
  const MiniatureCourse course;
  course.write("labs/one/one.cu", kAnswer);
  course.write("solutions/one/other.cu", kStub);
  course.write("solutions/one/wrong/right.cu", "// fails: output\n" + std::string(kAnswer));
  course.write("solutions/one/wrong/elsewhere.cu", "// fails: released\n" + std::string(kStub));
  course.write("solutions/one/wrong/unmarked.cu", kStub);
  course.write("solutions/one/wrong/misspelt.cu", "// fails: outptu\n");
  const Finished validated = course.cudalab({"validate", "--seeds", "1"});
  INFO(validated.out);
  CHECK(validated.status == 1);
  for (const char* words : {"one.cu: the stub must fail", "other.cu: a correct answer must pass",
                            "right.cu: a wrong answer must fail", "elsewhere.cu: it must fail for `released`",
                            "unmarked.cu: its first line must", "did you mean `output`?", "1 of 2 labs valid"}) {
    CHECK_MESSAGE(mentions(validated.out, words), words);
  }
}

TEST_CASE("a lab may have several files, and provide its own") {
  const MiniatureCourse course;
  course.write("labs/one/lab.yaml",
               course.read("labs/one/lab.yaml") + "files: [one.cu, value.cuh]\nprovided: wait.h\n");
  course.write("labs/one/wait.h", "inline void wait_for_device() { cudaDeviceSynchronize(); }\n");
  course.write("labs/one/value.cuh", "");
  course.write("solutions/one/value.cuh", "__device__ int value() { return threadIdx.x; }\n");
  course.write("solutions/one/one.cu",
               "#include \"value.cuh\"\n#include \"wait.h\"\n"
               "__global__ void count(int* out) { out[threadIdx.x] = value(); }\n"
               "void solve(int* out, int n) { count<<<1, n>>>(out); wait_for_device(); }\n");
  course.write("solutions/one/wrong/ones/value.cuh", "// fails: output\n__device__ int value() { return 1; }\n");
  const Finished validated = course.cudalab({"validate", "one", "--seeds", "1"});
  CHECK_MESSAGE(mentions(validated.out, "valid    one: the stub scores 0 of 6; 1 correct, 1 wrong"), validated.out);
}

TEST_CASE("validation names a mistake in the lab's own files") {
  const MiniatureCourse course;
  const auto validated = [&] { return course.cudalab({"validate", "one", "--seeds", "1"}).out; };
  course.write("labs/one/reference.cpp", "void solve(int*, int) {}\n");
  CHECK(mentions(validated(), "reference.cpp must define `void reference(int*, int)`"));
  course.write("labs/one/reference.cpp", "void reference(int* out, int n) { out[n + 4] = 1; }\n");
  CHECK(mentions(validated(), "does it stay inside the sizes"));
  course.write("labs/third/lab.yml", "");
  CHECK(mentions(course.cudalab({"validate", "third"}).out, "labs/third/lab.yaml"));
}

TEST_CASE("a hook that throws is the lab's fault, not the student's") {
  const MiniatureCourse course;
  course.write("labs/one/lab.yaml", course.read("labs/one/lab.yaml") + "hooks: {compare: compare}\n");
  course.write("labs/one/hooks.cpp",
               "#include <cudalab/hooks.hpp>\nusing namespace cudalab::hooks;\n"
               "std::string compare(const Case&, const Run& run) { run.outputs.get<float>(\"out\"); return {}; }\n");
  const Finished graded = course.cudalab({"grade", "one", "--submission", "solutions"});
  CHECK(graded.status == 2);
  CHECK_MESSAGE(mentions(graded.out, "the elements of `out` have another type"), graded.out);
}

}  // namespace
}  // namespace cudalab::test
