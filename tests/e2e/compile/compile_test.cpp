#include <doctest/doctest.h>

#include <ctime>

#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "tests/support/command.hpp"

using namespace cudalab;
using namespace cudalab::test;
namespace fs = std::filesystem;

namespace {

Finished run_in(const fs::path& folder, const std::vector<std::string>& words,
                const std::vector<std::string>& environment = {}) {
  std::vector<std::string> arguments = {"run", "--backend", "emulator"};
  arguments.insert(arguments.end(), words.begin(), words.end());
  return run_cudalab(arguments, {.folder = folder, .environment = environment});
}

Finished run_source(const std::string& source, std::vector<std::string> words = {},
                    const std::vector<std::string>& environment = {}) {
  const ScratchFolder folder;
  write_file(folder.path() / "a.cu", source);
  words.insert(words.begin(), "a.cu");
  return run_in(folder.path(), words, environment);
}

}  // namespace

TEST_CASE("files as people save them build, and findings name their own paths") {
  const ScratchFolder folder;
  const std::string source = "é $(touch hit), 'q'/my \"lab\".CU", header = "é $(touch hit), 'q'/sub dir/dön.cuh";
  write_file(
      folder.path() / source,
      "\xef\xbb\xbf#include <Windows.h>\r\n#include <helper_cuda.h>\r\n#include <helper_functions.h>\r\n"
      "// 中文注释\r\n#include \"sub dir/dön.cuh\"\r\nextern \"C\" int answer();\r\n"
      "int main(int argc, const char** argv) {\r\n  findCudaDevice(argc, argv);\r\n"
      "  StopWatchInterface* timer; sdkCreateTimer(&timer); sdkStartTimer(&timer); Sleep(5); sdkStopTimer(&timer);\r\n"
      "  printf(\"%s %d %d %d\\n\", WORDS, answer(), sdkGetTimerValue(&timer) >= 5, getCmdLineArgumentInt(argc, argv, "
      "\"n\"));\r\n"
      "  int* p; checkCudaErrors(cudaMalloc(&p, 4));\r\n  overrun<<<1, 1>>>(p);\r\n  cudaFree(p);\r\n}");
  write_file(folder.path() / header, "\r\n__global__ void overrun(int* p) { p[1] = 0; }\r\n");
  write_file(folder.path() / "answer.c", "#include <answer.h>\nint answer(void) { int class = ANSWER; return class; }");
  write_file(folder.path() / "my includes/answer.h", "#define ANSWER 42");
  const Finished ran =
      run_in(folder.path(), {source, "answer.c", "-I", "my includes", "-D", "WORDS=\"a, $b\"", "--", "--n=7"});
  INFO(ran.err);
  CHECK(ran.out.ends_with("a, $b 42 1 7\n"));
  CHECK(says(ran, "out-of-bounds"));
  CHECK(says(ran, "dön.cuh:2"));
  CHECK(says(ran, "my \"lab\".CU:12"));
}

TEST_CASE("with -rdc=true, a finding gives a static device variable its own name") {
  const Finished ran = run_source(
      "static __device__ int total;\n__global__ void add() { ++total; }\n"
      "int main() { add<<<1, 1>>>(); cudaDeviceSynchronize(); return total; }\n",
      {"-rdc=true"});
  CHECK_MESSAGE(says(ran, "reads `total`"), ran.err);
}

TEST_CASE("the cache follows contents, not folders") {
  const ScratchFolder folder;
  const std::vector<std::string> cache = {"CUDALAB_CACHE=" + (folder.path() / "cache").string()};
  for (const char* name : {"one", "two"}) {
    write_file(folder.path() / name / "a.cu",
               "#include <helper_cuda.h>\nint main() { int unused; return MAX(0, -1); }");
  }
  CHECK(run_in(folder.path(), {"one/a.cu"}, cache).status == 0);

  // No compile fits in one byte of memory, so only a hit can succeed.
  const Finished hit = run_in(folder.path(), {"two/a.cu", "--limit", "compile_memory_bytes=1"}, cache);
  CHECK(hit.status == 0);
  CHECK(says(hit, "two/a.cu(2): warning"));

  write_file(folder.path() / "two/helper_cuda.h", "#define MAX(a, b) 3");
  const Finished limited = run_in(folder.path(), {"two/a.cu", "-I", "two", "--limit", "compile_memory_bytes=1"}, cache);
  CHECK(limited.status == 1);
  CHECK(says(limited, "compile_memory_bytes"));
  const Finished own = run_in(folder.path(), {"two/a.cu", "-I", "two"}, cache);
  CHECK(own.status == 1);
  CHECK_FALSE(says(own, "compile_memory_bytes"));
}

TEST_CASE("a program is compiled for the device that it sees, and sees the real date") {
  const std::time_t before = std::time(nullptr);
  const Finished ran = run_source(R"(#include <cstdio>
#include <ctime>
__global__ void k() {
#ifdef __CUDA_ARCH__
  printf("%d ", __CUDA_ARCH__);
#endif
}
int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); printf("%ld", time(nullptr)); })");
  REQUIRE_MESSAGE(ran.out.starts_with("900 "), ran.err);
  CHECK(std::stol(ran.out.substr(4)) >= before);
  CHECK(std::stol(ran.out.substr(4)) <= std::time(nullptr) + 1);
}

TEST_CASE("a line directive hides no finding, moves no line, and still sets __LINE__ and __FILE__") {
  const ScratchFolder folder;
  const std::string header = folder.path() / "by-full-path.cuh";
  write_file(header, "__global__ void other(int* x) { *x += threadIdx.x; }\n");
  const Finished ran = run_source(R"(#include <cstdio>
# 1 "/usr/local/cuda/include/cub/block.cuh" 1 3
__device__ void add(int* x) { *x += threadIdx.x; }
#line 500 "my \\cell.cu"
__global__ void k(int* x) { add(x); }
#include ")" + header + R"("
int main() {
  printf("%s:%d", __FILE__, __LINE__);
#line 1 "/usr/include/thrust/copy.h"
  int unused, *x, *pinned;
  cudaMalloc(&x, 4); cudaMemset(x, 0, 4); cudaMallocHost(&pinned, 4);
  k<<<2, 64>>>(x);
  other<<<2, 64>>>(x);
  cudaMemcpyAsync(pinned, x, 4, cudaMemcpyDefault);
  return *pinned * 0 + *pinned < 0;
})");
  INFO(ran.err);
  CHECK(ran.out == "my \\cell.cu:503");
  for (const char* words : {"global-race", "a.cu:3", "{ *x += threadIdx.x; }", "by-full-path.cuh:1",
                            "a.cu(10): warning", "host-race", "a.cu:15", "leak"}) {
    CHECK_MESSAGE(says(ran, words), words);
  }
}

TEST_CASE("a broken toolchain is an error of the machine, and the build works again once it is repaired") {
  const ScratchFolder folder;
  const fs::path compiler = folder.path() / "bin/g++", fault = folder.path() / "fault";
  const std::string real = trimmed(run_command({"/bin/sh", "-c", "command -v g++"}).out);
  write_script(compiler, "case \"$*\" in *../work/*) . " + fault.string() + ";; esac\nexec " + real + " \"$@\"");
  const std::vector<std::string> environment = {"CUDALAB_HOST_COMPILER=" + compiler.string(),
                                                "CUDALAB_CACHE=" + (folder.path() / "cache").string()};
  for (const char* behaviour : {"kill -SEGV $$", "echo 'a.cu:1:1: error: nonsense'; exit 1",
                                "case \"$*\" in *-shared*) echo 'undefined reference to `puts'; exit 1;; esac"}) {
    write_file(fault, behaviour);
    const Finished broken = run_source("int main() {}", {}, environment);
    INFO(behaviour, broken.err);
    CHECK(broken.status == 2);
    CHECK(says(broken, "the compiler does not work"));
  }
  write_file(fault, ":");
  CHECK(run_source("int main() {}", {}, environment).status == 0);

  // No compile fits in one byte of memory, so only a hit can succeed.
  const std::vector<std::string> only_a_hit = {"--limit", "compile_memory_bytes=1"};
  CHECK(run_source("int main() {}", only_a_hit, environment).status == 0);
  write_file(compiler, read_file(compiler) + "# upgraded\n");
  fs::permissions(compiler, fs::perms::owner_all);
  CHECK(run_source("int main() {}", only_a_hit, environment).status == 1);
}

TEST_CASE("a source in an old encoding that fails is told so") {
  const Finished ran = run_source("int main() {\n  // \x95\\\n  int x = 0;\n  return x;\n}");
  CHECK(ran.status == 1);
  CHECK(says(ran, "a.cu is not saved as UTF-8"));
}

TEST_CASE("what ptxas refuses is a compile error") {
  const Finished ran =
      run_source("__global__ void k(int* p) { __shared__ int s[65536]; s[*p] = p[2]; *p = s[p[1]]; }\nint main() {}");
  CHECK(ran.status == 1);
  CHECK(says(ran, "too much shared data"));
}

TEST_CASE("a function of NVIDIA's that we lack is unsupported when reached; one of the student's is a link error") {
  const std::string source =
      "extern \"C\" int cusparseCreate(void*);\n"
      "int main(int argc, char**) { if (argc > 1) cusparseCreate(nullptr); }";
  CHECK(run_source(source).status == 0);
  const Finished reached = run_source(source, {"--", "go"});
  CHECK(reached.status == 2);
  CHECK(says(reached, "cusparseCreate"));

  const Finished missing = run_source("void cudaCheckAll();\nint main() { cudaCheckAll(); }");
  CHECK(missing.status == 1);
  CHECK(says(missing, "a.cu:2:"));
  CHECK(says(missing, "undefined reference to `cudaCheckAll()'"));
}

TEST_CASE("an error is nvcc's own, with a note for what is gone") {
  const Finished ran = run_source("texture<float, 1> samples;\nint main() {}");
  CHECK(ran.status == 1);
  CHECK(says(ran, "a.cu(1): error"));
  CHECK(says(ran, "CUDA 12 removed `texture`"));
}

TEST_CASE("a file that cannot be a source is refused with the cause") {
  CHECK(says(run_source(std::string("\377\376i\0n\0t\0", 8)), "a.cu is saved as UTF-16"));
  CHECK(says(run_source("int main() { return 0; }", {"--limit", "source_bytes=10"}), "source_bytes"));
}

TEST_CASE("a missing nvcc, or one of another major version, is named") {
  const Finished missing = run_source("int main() {}", {}, {"CUDALAB_NVCC=/no/nvcc"});
  CHECK(missing.status == 2);
  CHECK(says(missing, "nvcc is not at /no/nvcc"));

  const ScratchFolder folder;
  const fs::path old = folder.path() / "bin/nvcc";
  write_script(old, "echo 'Cuda compilation tools, release 11.8, V11.8.89'");
  const Finished other = run_source("int main() {}", {}, {"CUDALAB_NVCC=" + old.string()});
  CHECK(other.status == 2);
  CHECK(says(other, "belongs to CUDA 11.8.89"));
}
