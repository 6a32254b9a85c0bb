#pragma once

#include <cstddef>
#include <string_view>

namespace cudalab::protocol {

/// A plugin is the student's code as a shared object. A program exports its `main`. A lab's plugin also holds glue,
/// which needs no header of ours and exports one function:
///
///     extern "C" void cudalab_call_v1(void* const* arguments, void* result) {
///       *static_cast<float*>(result) = solve(*static_cast<int**>(arguments[0]), *static_cast<int*>(arguments[1]));
///     }
///
/// `arguments[i]` points at the value of argument i, suitably aligned: a scalar, an array's pointer, or a supplied
/// `void (*)()`. `result` points at kResultBytes zeroed bytes, aligned for any scalar.
using Entry = void (*)(void* const* arguments, void* result);

/// The ABI's version is part of the name, so a loader never calls glue of another version.
inline constexpr std::string_view kEntryName = "cudalab_call_v1";

inline constexpr std::size_t kResultBytes = 8;

/// The loader's `extern "C" [[noreturn]] void cudalab_unsupported(const char* name)`. A plugin defines each CUDA
/// function that the runtime lacks as a stub that calls this with the function's name.
inline constexpr std::string_view kUnsupportedName = "cudalab_unsupported";

}  // namespace cudalab::protocol
