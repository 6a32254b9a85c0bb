#pragma once

#include "framework/detectors/runtime/call_problem.hpp"

/// Why a launch, or a call about a kernel or about the device, fails.
namespace cudalab::detectors::problems {

// The shape of a launch.

inline constexpr CallProblem kEmptyGrid{
    .message = "the grid is ({0}, {1}, {2}), so it has no blocks",
    .help =
        "do not launch when the input is empty. Otherwise round the number of blocks up: (n + threads - 1) / threads"};
inline constexpr CallProblem kEmptyBlock{.message = "the block is ({0}, {1}, {2}), so it has no threads",
                                         .help = "give each dimension of the block a size of at least 1"};
inline constexpr CallProblem kGridTooLarge{
    .message = "the grid is ({0}, {1}, {2}), but the limit is ({3}, {4}, {5})",
    .help = "use x for the longest side of the grid, and check that no count is negative"};
inline constexpr CallProblem kBlockTooLarge{.message = "the block is ({0}, {1}, {2}), but the limit is ({3}, {4}, {5})",
                                            .help = "use x for the longest side of the block"};
inline constexpr CallProblem kTooManyThreads{.message = "each block has {0} threads, but the limit is {1}",
                                             .help = "use smaller blocks, and more of them"};
inline constexpr CallProblem kSwappedGridAndBlock{
    .message = "each block has {0} threads, but the limit is {1}",
    .help = "check the order, which is <<<blocks, threads>>>. If it is right, use smaller blocks, and more of them"};
inline constexpr CallProblem kPastLaunchBounds{
    .message = "each block has {0} threads, but the kernel's __launch_bounds__ sets a limit of {1}",
    .help = "launch at most {1} threads in a block, or raise the number in __launch_bounds__"};
inline constexpr CallProblem kTooManyRegisters{
    .message =
        "each block has {0} threads and each thread needs {1} registers, but the device has enough registers for only "
        "{2} such threads in a block",
    .help =
        "launch at most {2} threads in a block, or add __launch_bounds__({0}) to the kernel so that the compiler uses "
        "fewer registers"};
inline constexpr CallProblem kSharedNeedsOptIn{
    .message = "each block asks for {0} bytes of dynamic shared memory, but the limit is {1}",
    .help =
        "the size is for one block, not for the whole grid. If one block needs this much, first call "
        "cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, {0})"};
inline constexpr CallProblem kSharedPastOptIn{
    .message =
        "each block asks for {0} bytes of dynamic shared memory, but the limit that was set for this kernel is {1}",
    .help = "raise the number in your call of cudaFuncSetAttribute to {0}"};
inline constexpr CallProblem kSharedTooLarge{
    .message = "each block asks for {0} bytes of dynamic shared memory, but the limit of this device is {1}",
    .help = "the size is for one block, not for the whole grid. Ask for less, or keep the data in global memory"};
inline constexpr CallProblem kCooperativeTooLarge{
    .message = "all {0} blocks must run at the same time, but only {1} fit on the device",
    .help =
        "launch at most {1} blocks, and let each one loop over the data. cudaOccupancyMaxActiveBlocksPerMultiprocessor "
        "tells you how many fit on each multiprocessor"};

// Kernels and variables.

inline constexpr CallProblem kNoSuchKernel{
    .message = "the kernel was not compiled for the device",
    .help = "do not put a kernel, or the launch that instantiates a template kernel, inside `#if __CUDA_ARCH__`"};
inline constexpr CallProblem kNoSuchVariable{.message = "the variable was not compiled for the device"};

// The device.

inline constexpr CallProblem kRefusedByHost{.message = "{0}"};
inline constexpr CallProblem kCallInCallback{
    .message = "a stream callback is not allowed to call CUDA functions",
    .help = "make this call outside the callback, after you have waited for the stream"};
inline constexpr CallProblem kNullFunction{.message = "the function is null"};
inline constexpr CallProblem kUnknownLimit{.message = "there is no such limit"};
inline constexpr CallProblem kLimitNotOnDevice{
    .message = "this limit exists only on devices with a compute capability below 9.0", .help = "remove this call"};
inline constexpr CallProblem kLimitTooLate{
    .message = "a kernel has already used {0}, so this limit can no longer change",
    .help = "move this call before the first launch"};

}  // namespace cudalab::detectors::problems
