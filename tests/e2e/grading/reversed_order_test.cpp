// A check with `reversed_order` fails an output that is right only in the emulator's usual order.
#include "tests/e2e/grading/graded_course.hpp"

namespace cudalab::test {
namespace {

/// Each thread must write its own index. With `by`, a thread takes that level of its index from a counter.
constexpr std::string_view kNumbering = R"(
__device__ int next_block, flags[4];
__global__ void number(int* out, int by) {
  __shared__ int block, next_warp, next_lane[2];
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  if (threadIdx.x == 0) {
    block = by == 1 ? atomicAdd(&next_block, 1) : blockIdx.x;
    next_warp = next_lane[0] = next_lane[1] = 0;
    // Waiting for a block with a lower index is no mistake.
    while (by == 4 && blockIdx.x > 0 && atomicAdd(&flags[blockIdx.x - 1], 0) == 0) {}
    atomicExch(&flags[blockIdx.x], 1);
  }
  __syncthreads();
  if (by == 3) lane = atomicAdd(&next_lane[warp], 1);
  if (by == 2) warp = __shfl_sync(~0u, lane == 0 ? atomicAdd(&next_warp, 1) : 0, 0);
  out[blockIdx.x * 64 + threadIdx.x] = block * 64 + warp * 32 + lane;
}
void solve(int* out, int by) {
  number<<<4, 64>>>(out, by);
  cudaDeviceSynchronize();
}
)";

TEST_CASE("`reversed_order` finds an output that depends on the order of blocks, warps or lanes") {
  const GradedCourse course;
  course.write("labs/x/reference.cpp", "void reference(int* out, int) { for (int i = 0; i < 256; ++i) out[i] = i; }\n");
  course.write("solutions/x/x.cu", kNumbering);
  course.define(
      "signature: void solve(int* out, int by)\nmemory: device\narrays: {out: 256}\n"
      "cases: {index: {by: 0}, blocks: {by: 1}, warps: {by: 2}, lanes: {by: 3}, waiting: {by: 4}}\n"
      "checks:\n"
      "  index: {title: t, reversed_order: true, when: by == 0}\n"
      "  blocks: {title: t, reversed_order: true, when: by == 1}\n"
      "  warps: {title: t, reversed_order: true, when: by == 2}\n"
      "  lanes: {title: t, reversed_order: true, when: by == 3}\n"
      "  waiting: {title: t, reversed_order: true, when: by == 4}\n");
  const Grade grade = course.grade(std::string(kNumbering));
  INFO(grade.text);
  for (const char* id : {"output", "findings", "index", "waiting"})
    CHECK_MESSAGE(grade.check(id).at("passed") == true, std::string(id));
  for (const char* id : {"blocks", "warps", "lanes"}) {
    CHECK_MESSAGE(grade.check(id).at("passed") == false, std::string(id));
    CHECK_MESSAGE(mentions(grade.check(id).dump(), "In the reverse order"), std::string(id));
  }
}

TEST_CASE("in the reverse order, the lanes' atomics are reversed on every core") {
  const GradedCourse course;
  course.write("labs/x/reference.cpp", "void reference(float* out, int n) { while (n--) out[n] = 1; }\n");
  course.write("solutions/x/x.cu", R"(
__global__ void add(float* out) {
  const int lane = threadIdx.x % 32;
  atomicAdd(&out[(blockIdx.x * 256 + threadIdx.x) / 32], lane == 0 ? 1e9f : lane == 1 ? -1e9f : lane == 31);
}
void solve(float* out, int n) { add<<<n / 8, 256>>>(out); cudaDeviceSynchronize(); }
)");
  course.define(
      "signature: void solve(float* out, int n)\nmemory: device\narrays: {out: {size: n, values: 0}}\n"
      "cases: {many: {n: 131072}}\nchecks:\n  any-order: {title: t, reversed_order: true}\n");
  const auto verdict_on = [&](const char* cores) {
    return course.grade_with({"--submission", "solutions", "--jobs", cores}).check("any-order");
  };
  const nlohmann::json on_one = verdict_on("1");
  CHECK(on_one.at("passed") == false);
  CHECK(verdict_on("2") == on_one);
}

}  // namespace
}  // namespace cudalab::test
