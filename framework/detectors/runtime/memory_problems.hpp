#pragma once

#include "framework/detectors/runtime/call_problem.hpp"

/// Why an allocation, a free, a copy or a memset fails. In a problem about a buffer, {0} describes that buffer.
namespace cudalab::detectors::problems {

// Allocating and registering.

inline constexpr CallProblem kDeviceMemoryFull{
    .message = "it asks for {0} bytes, but the device has only {1} bytes free",
    .help = "check the size: a negative or uninitialised count becomes a huge number"};
inline constexpr CallProblem kHostAllocationTooLarge{
    .message = "it asks for {0} bytes, which is far more than the computer has",
    .help = "check the size: a negative or uninitialised count becomes a huge number"};
inline constexpr CallProblem kRegisterNothing{.message = "the pointer is null, or the size is 0",
                                              .follows_failure = true};
inline constexpr CallProblem kRegisterForeign{.message = "the range is not memory of this program"};
inline constexpr CallProblem kRegisterCudaMemory{
    .message = "CUDA allocated this memory, so it cannot be registered",
    .help = "remove this call. Only memory from malloc, new or a std::vector needs it"};
inline constexpr CallProblem kAlreadyRegistered{.message = "a part of the range is already registered",
                                                .help = "register each range only once",
                                                .other_line = "registered here"};
inline constexpr CallProblem kNotRegistered{.message = "the memory is not registered",
                                            .help = "call cudaHostUnregister once for each call of cudaHostRegister",
                                            .kind = FindingKind::api_error,
                                            .follows_failure = true};
inline constexpr CallProblem kNotTheRegisteredPointer{
    .message = "this pointer was not given to cudaHostRegister",
    .help = "pass the same pointer that you passed to cudaHostRegister"};

// Freeing.

inline constexpr CallProblem kFreeForeign{.message = "the pointer did not come from one of CUDA's allocation functions",
                                          .help =
                                              "use the function that matches the allocation: free after malloc, delete "
                                              "after new, and cudaFree after cudaMalloc",
                                          .follows_failure = true};
inline constexpr CallProblem kFreeTwice{
    .message = "{0} has already been freed",
    .help = "free it only once. If a destructor frees it, do not copy that object: pass it by reference"};
inline constexpr CallProblem kFreeProvided{.message = "{0} belongs to the code that called your function",
                                           .help = "free only the memory that you allocated"};
inline constexpr CallProblem kFreeVariable{.message = "{0} was not allocated by a call on the host",
                                           .help = "remove this call. A variable does not need to be freed"};
inline constexpr CallProblem kFreeHeap{.message = "{0} was allocated by a kernel",
                                       .help = "free it inside a kernel, with free or delete"};
inline constexpr CallProblem kFreeWithWrongCall{.message = "it cannot free {0}", .help = "use {1}"};
inline constexpr CallProblem kFreeInside{.message = "the pointer points {1} bytes into {0}",
                                         .help = "keep the pointer that the allocation gave you, and free that one"};
inline constexpr CallProblem kDestroyDefaultPool{.message = "the default memory pool cannot be destroyed",
                                                 .help = "remove this call"};

// Managed memory.

inline constexpr CallProblem kNotManaged{.message = "the pointer does not point to managed memory",
                                         .help = "allocate the memory with cudaMallocManaged, or remove this call",
                                         .follows_failure = true};
inline constexpr CallProblem kPastManaged{.message = "{1} bytes from this pointer go past the end of {0}",
                                          .help = "check the size, which is in bytes"};
inline constexpr CallProblem kAttachPart{
    .message = "it names only {1} bytes of {0}, but only a whole allocation can be attached",
    .help = "pass 0 as the length, which means the whole allocation"};
inline constexpr CallProblem kAttachToLegacyStream{
    .message = "cudaMemAttachSingle cannot be used with the legacy default stream",
    .help = "pass a stream that you created, or use cudaMemAttachGlobal"};

// Copies and memsets. The role is "source" or "destination".

inline constexpr CallProblem kUnknownDirection{
    .message = "{0} is not a cudaMemcpyKind",
    .help = "check the order of the arguments: destination, source, size, direction"};
inline constexpr CallProblem kPitchTooSmall{
    .message = "the rows are {0} bytes wide, but the pitch of the {1} is only {2}",
    .help =
        "give the pitch in bytes, not in elements. It is the distance from the start of one row to the start of the "
        "next"};
inline constexpr CallProblem kNoDevicePointer{
    .message = "the direction is {0}, but the {1} is ordinary host memory",
    .help =
        "pass the pointer that cudaMalloc gave you (`d_x`, not `&d_x`). For a __device__ variable, use "
        "cudaMemcpyToSymbol or cudaMemcpyFromSymbol"};
inline constexpr CallProblem kWrongDirection{.message = "the direction is {0}, but the {1} is ordinary host memory",
                                             .help =
                                                 "the destination comes first and the source second. If the pointers "
                                                 "are in that order, use {2}; if not, swap them"};
inline constexpr CallProblem kNullSide{
    .message = "the {0} is a null pointer",
    .help = "allocate it first. If another function allocates it, pass the pointer to that function by reference",
    .follows_failure = true};
inline constexpr CallProblem kSideInNoBuffer{.message = "the {0} does not point into any allocation",
                                             .help = "check how you compute this pointer",
                                             .kind = FindingKind::invalid_pointer};
inline constexpr CallProblem kSizeTooLarge{.message = "the size is larger than any memory",
                                           .help = "check that the size is not negative"};
inline constexpr CallProblem kSideFreed{.message = "the {1} is {0}, which has been freed",
                                        .help = "free the buffer after the last call that uses it",
                                        .kind = FindingKind::use_after_free};
inline constexpr CallProblem kSideOutOfBounds{
    .message = "the {1} is bytes {2}..{3} of {0}",
    .help =
        "compare the size and the offset with the allocation. Sizes count bytes, but pointer offsets count elements. "
        "The last chunk may be shorter than the others",
    .kind = FindingKind::out_of_bounds};
inline constexpr CallProblem kSideFarOutOfBounds{.message = "the {1} goes far past the end of {0}",
                                                 .help = "check that the size is not negative, and that it has a value",
                                                 .kind = FindingKind::out_of_bounds};
inline constexpr CallProblem kSideUnmapped{
    .message = "the {0} is not {1} bytes of this program's memory",
    .help = "check that the host buffer is allocated, is not freed yet, and is as large as the copy",
    .kind = FindingKind::invalid_pointer};
inline constexpr CallProblem kSideUnregistered{.message = "the {0} is no longer registered",
                                               .help = "call cudaHostUnregister after the last copy has finished",
                                               .kind = FindingKind::invalid_pointer};
inline constexpr CallProblem kElementSize{.message = "the elements have {0} bytes, but they must have 1, 2 or 4"};
inline constexpr CallProblem kFillPageable{
    .message = "the destination is ordinary host memory",
    .help = "pass the pointer that cudaMalloc gave you (`d_x`, not `&d_x`). For host memory, use memset"};

}  // namespace cudalab::detectors::problems
