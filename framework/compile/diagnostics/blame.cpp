#include "framework/compile/diagnostics/blame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "framework/compile/diagnostics/messages.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/support/text.hpp"
#include "framework/trace/kernel/library_record.hpp"

namespace cudalab::compile {
namespace {

/// What the tools, the shell and the C library say about trouble that is not in the source, in lower case. Each has a
/// space in it, so that no name from the source can match.
constexpr auto kTroubles = std::to_array<std::string_view>(
    {"no space left on device", "disk quota exceeded", "input/output error", "too many open files", "out of memory",
     "cannot allocate memory", "memory exhausted", "memory allocation failure", "internal compiler error",
     "internal error", "died due to signal", "terminated with signal", "signal terminated program",
     "segmentation fault", "cannot fork", "cannot execute", "error while loading shared libraries", ": not found"});

// Headers that programs often include, and that a complete installation has. Each name has a space on both sides.
constexpr std::string_view kCHeaders =
    " assert.h complex.h ctype.h errno.h fcntl.h fenv.h float.h inttypes.h limits.h locale.h malloc.h math.h memory.h"
    " omp.h pthread.h semaphore.h setjmp.h signal.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h"
    " sys/stat.h sys/time.h sys/types.h time.h unistd.h wchar.h"
    " cuComplex.h cublas_v2.h cufftXt.h cuda.h cuda_bf16.h cuda_fp16.h cuda_pipeline.h cuda_profiler_api.h "
    "cuda_runtime.h"
    " cuda_runtime_api.h cufft.h curand.h curand_kernel.h cusparse.h cooperative_groups.h device_launch_parameters.h"
    " math_constants.h mma.h nvtx3/nvToolsExt.h vector_types.h"
    " helper_cuda.h helper_functions.h helper_string.h helper_timer.h windows.h ";
constexpr std::string_view kCppHeaders =
    " algorithm any array atomic bits/stdc++.h bitset cassert cctype cerrno cfloat chrono cinttypes climits cmath"
    " complex condition_variable cstdarg cstddef cstdint cstdio cstdlib cstring ctime deque exception filesystem "
    "fstream"
    " functional future initializer_list iomanip ios iostream istream iterator limits list map memory mutex new numeric"
    " optional ostream queue random set sstream stack stdexcept string string_view thread tuple type_traits typeinfo"
    " unordered_map unordered_set utility valarray variant vector"
    " cooperative_groups/memcpy_async.h cooperative_groups/reduce.h cooperative_groups/scan.h cub/cub.cuh cuda/atomic"
    " cuda/barrier cuda/pipeline thrust/copy.h thrust/device_ptr.h thrust/device_vector.h thrust/execution_policy.h"
    " thrust/fill.h thrust/functional.h thrust/host_vector.h thrust/reduce.h thrust/scan.h thrust/sequence.h"
    " thrust/sort.h thrust/transform.h ";

bool has_text(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Whether the header belongs to one of the toolkit's libraries, and that whole library is missing.
bool is_in_missing_library(const std::string& header) {
  const std::string library = header.substr(0, header.find('/'));
  if (library == header || !contains({"thrust", "cub", "cuda", "cooperative_groups"}, library)) return false;
  return !std::filesystem::exists(toolkit().headers / library) &&
         !std::filesystem::exists(toolkit().headers / "cccl" / library);
}

/// Where to get a header of cuBLAS, cuRAND or cuFFT, which many toolkits lack. Empty for any other header.
std::string package_note(std::string_view header) {
  for (const std::string_view library : kLibraryPrefixes) {
    if (!header.starts_with(library)) continue;
    return fmt::format(" (it is in the package lib{}-dev, from NVIDIA or from conda-forge)", library);
  }
  return {};
}

/// gcc says "FILE:3:10: fatal error: HEADER: No such file or directory".
std::optional<std::string> missing_installed_header(const Diagnostic& error, const FailedBuild& build) {
  constexpr std::string_view kMissing = ": No such file or directory";
  if (!error.is_error || !error.message.ends_with(kMissing)) return std::nullopt;
  std::string header = error.message.substr(0, error.message.size() - kMissing.size());
  const std::string word = " " + header + " ";
  const bool is_standard = has_text(kCHeaders, word) || (!build.has_c_files && has_text(kCppHeaders, word));
  const bool wanted_by_toolchain = !error.at.known() && !build.has_c_files;
  if (is_standard || wanted_by_toolchain || is_in_missing_library(header)) return header;
  return std::nullopt;
}

/// A message about a line of the source, and the quoted source below it, may hold any words that the student wrote. Of
/// such a message, only the kind counts.
bool reports_trouble(const std::string& line, const Stage& stage) {
  if (line.starts_with(' ')) return false;
  std::string said = lower_case(line);
  if (const std::optional<std::string> message = after_own_location(line, stage)) {
    if (!message->starts_with("fatal error: error ")) return message->starts_with("internal ");
    said = lower_case(*message);
  }
  if (has_text(said, "file size limit exceeded")) return false;  // The limit file_bytes, which a huge array can pass.
  return said == "killed" || said.starts_with("aborted") ||
         std::ranges::any_of(kTroubles, [&](std::string_view trouble) { return has_text(said, trouble); });
}

/// Whether it is an error at a line of some file, or one of the errors that ptxas and the linkers give for wrong code.
bool finds_fault_with_code(std::string_view line) {
  if (line.starts_with("collect2")) return false;
  for (const std::string_view kind :
       {": error", ": fatal error", ": catastrophic error", ": Error", "; error", "; fatal"}) {
    const std::size_t found = line.find(kind);
    if (found == std::string_view::npos || found == 0) continue;
    if (const char before = line[found - 1]; before == ')' || (before >= '0' && before <= '9')) return true;
  }
  constexpr auto kCodeErrors = std::to_array<std::string_view>(
      {"ptxas error", "Unresolved extern function", "nvlink error", "undefined reference", "multiple definition",
       "relocation ", "detected in the compilation of", "File size limit exceeded", "cannot find -l"});
  return std::ranges::any_of(kCodeErrors, [&](std::string_view words) { return has_text(line, words); });
}

}  // namespace

std::optional<std::string> find_toolchain_fault(const FailedBuild& build) {
  for (const Diagnostic& diagnostic : diagnostics_in(build.output, shown_in(build.stage))) {
    if (const std::optional<std::string> header = missing_installed_header(diagnostic, build)) {
      return fmt::format("the header <{}> is not installed{}", *header, package_note(*header));
    }
  }
  for (const std::string_view line : lines_of(build.output)) {
    if (reports_trouble(std::string(line), build.stage)) return "a tool is missing or could not finish its work";
  }
  if (std::ranges::none_of(lines_of(build.output), finds_fault_with_code))
    return "a tool failed, and its message is not about the code";
  return std::nullopt;
}

}  // namespace cudalab::compile
