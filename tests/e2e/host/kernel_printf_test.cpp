#include <doctest/doctest.h>

#include "framework/backends/emulated/run.hpp"
#include "framework/compile/build.hpp"
#include "framework/support/files.hpp"

namespace cudalab::test {

TEST_CASE("a build can drop the printf of device code, and nothing else changes") {
  const ScratchFolder folder;
  write_file(folder.path() / "noisy.cu", R"(#include <stdio.h>
    #include <iostream>
    constexpr int kSize = 3;
    __host__ __device__ void greet(const char* who) { std::printf("%s\n", who); }
    __global__ void noisy(volatile int* x) { greet("kernel"); x[1] = ::printf("%d %d\n", x[0]++, kSize); }
    int main() {
      int* x;
      cudaMallocManaged(&x, 8);
      x[0] = 40;
      noisy<<<1, 1>>>(x);
      cudaDeviceSynchronize();
      greet("host");
      printf("%d %d\n", x[0], x[1]);
    })");
  compile::BuildRequest request{.sources = {folder.path() / "noisy.cu"}, .drop_kernel_printf = true};
  const compile::Build build = compile::build(request);
  REQUIRE_MESSAGE(build.succeeded, build.output);
  CHECK(backends::run_on_emulator(build, {}).out == "host\n41 2\n");
  request.target = compile::Target::gpu;
  CHECK(compile::build(request).succeeded);
}

}  // namespace cudalab::test
