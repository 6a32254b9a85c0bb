#include "framework/compile/diagnostics/notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "framework/support/text.hpp"
#include "framework/support/utf8.hpp"

namespace cudalab::compile {
namespace {

struct Removal {
  std::string_view name;
  int since;  ///< The major version of CUDA that first lacks it.
  std::string_view instead;
};

constexpr std::string_view kUseTextureObjects = "create a texture object with cudaCreateTextureObject";

constexpr auto kRemovals = std::to_array<Removal>({
    {"cudaThreadSynchronize", 13, "call cudaDeviceSynchronize"},
    {"cudaThreadExit", 13, "call cudaDeviceReset"},
    {"cudaThreadSetLimit", 13, "call cudaDeviceSetLimit"},
    {"cudaThreadGetLimit", 13, "call cudaDeviceGetLimit"},
    {"cudaThreadSetCacheConfig", 13, "call cudaDeviceSetCacheConfig"},
    {"cudaThreadGetCacheConfig", 13, "call cudaDeviceGetCacheConfig"},
    {"cudaSetDoubleForDevice", 13, "delete the call: every GPU has double precision"},
    {"cudaSetDoubleForHost", 13, "delete the call: every GPU has double precision"},
    {"cudaLaunchCooperativeKernelMultiDevice", 13, "call cudaLaunchCooperativeKernel for each device"},
    {"deviceOverlap", 13, "test asyncEngineCount > 0"},
    {"clockRate", 13, "ask cudaDeviceGetAttribute for cudaDevAttrClockRate"},
    {"memoryClockRate", 13, "ask cudaDeviceGetAttribute for cudaDevAttrMemoryClockRate"},
    {"computeMode", 13, "ask cudaDeviceGetAttribute for cudaDevAttrComputeMode"},
    {"kernelExecTimeoutEnabled", 13, "ask cudaDeviceGetAttribute for cudaDevAttrKernelExecTimeout"},
    {"singleToDoublePrecisionPerfRatio", 13,
     "ask cudaDeviceGetAttribute for cudaDevAttrSingleToDoublePrecisionPerfRatio"},
    {"maxTexture1DLinear", 13, "call cudaDeviceGetTexture1DLinearMaxWidth"},
    {"cooperativeMultiDeviceLaunch", 13, "test cooperativeLaunch, and launch on each device"},
    {"nvToolsExt.h", 13, "include <nvtx3/nvToolsExt.h>"},
    {"texture", 12, kUseTextureObjects},
    {"cudaBindTexture", 12, kUseTextureObjects},
    {"cudaBindTexture2D", 12, kUseTextureObjects},
    {"cudaBindTextureToArray", 12, kUseTextureObjects},
    {"cudaUnbindTexture", 12, "call cudaDestroyTextureObject"},
    {"__shfl", 9, "call __shfl_sync(0xffffffff, ...)"},
    {"__shfl_up", 9, "call __shfl_up_sync(0xffffffff, ...)"},
    {"__shfl_down", 9, "call __shfl_down_sync(0xffffffff, ...)"},
    {"__shfl_xor", 9, "call __shfl_xor_sync(0xffffffff, ...)"},
    {"__ballot", 9, "call __ballot_sync(0xffffffff, ...)"},
    {"__any", 9, "call __any_sync(0xffffffff, ...)"},
    {"__all", 9, "call __all_sync(0xffffffff, ...)"},
    {"cutil.h", 5, "include <helper_cuda.h>, and check calls with checkCudaErrors"},
    {"cutil_inline.h", 5, "include <helper_cuda.h>, and check calls with checkCudaErrors"},
});

/// Whether the error is that `name` is unknown, in the words of nvcc's front end or of gcc.
bool misses(const std::string& message, std::string_view name) {
  const auto says = [&](const std::string& words) { return message.find(words) != std::string::npos; };
  const auto starts = [&](std::string_view rest) { return message.starts_with(fmt::format("{}{}", name, rest)); };
  return says(fmt::format("\"{}\" is undefined", name)) || says(fmt::format("'{}' was not declared", name)) ||
         (says("cudaDeviceProp") &&
          (says(fmt::format("member \"{}\"", name)) || says(fmt::format("named '{}'", name)))) ||
         starts(" is not a template") || starts(": No such file");
}

struct Advice {
  std::string_view sign;  ///< Part of the message.
  std::string_view note;
  int since = 0;
};

constexpr std::string_view kNewPrefetch =
    "since CUDA 13, cudaMemPrefetchAsync and cudaMemAdvise take a cudaMemLocation in place of a device's number, as in "
    "cudaMemPrefetchAsync(pointer, bytes, {cudaMemLocationTypeDevice, device}, 0, stream)";

constexpr auto kAdvice = std::to_array<Advice>({
    {"\"cudaMemLocation\"", kNewPrefetch, 13},
    {"overloaded function \"cudaMemPrefetchAsync\"", kNewPrefetch, 13},
    {"overloaded function \"cudaMemAdvise\"", kNewPrefetch, 13},
    {"cudaGraphEdgeData",
     "since CUDA 13, the calls on a graph's edges take their edge data too. Pass nullptr for that argument.", 13},
    {"extended character",
     "code that was pasted from a web page or a PDF may contain special spaces, curly quotes or long dashes. Delete "
     "those characters and type them again."},
    {"Unresolved extern function",
     "cudalab compiles each file's device code separately. If several files call a __device__ function, define it as "
     "inline in a header. Or, with `cudalab run`, pass -rdc=true."},
});

}  // namespace

std::optional<std::string> why_not_source(std::string_view bytes) {
  const auto has = [&](std::string_view part) { return bytes.find(part) != std::string_view::npos; };
  const bool ascii_in_pairs =
      bytes.size() >= 4 && ((bytes[0] != 0 && bytes[1] == 0 && bytes[2] != 0 && bytes[3] == 0) ||
                            (bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0 && bytes[3] != 0));
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff") || ascii_in_pairs) {
    return "is saved as UTF-16, an encoding that nvcc cannot read. Save it as UTF-8.";
  }
  if (bytes.starts_with("%PDF")) return "is a PDF. Hand in the source code as a plain text file.";
  if (bytes.starts_with("PK\x03\x04"))
    return "is a zip archive or a Word document. Hand in the source code as a plain text file.";
  if (bytes.starts_with("{\\rtf")) return "is rich text (RTF). Save it as plain text.";
  if (bytes.starts_with("\177ELF")) return "is a compiled program. Hand in its source code.";
  bytes = without_byte_order_mark(bytes);
  if (bytes.starts_with('{') && has("\"cells\""))
    return "is a Jupyter notebook. Copy the code from its cell into a plain text file.";
  if (bytes.starts_with("%%")) return "begins with a notebook's %% command. Delete that line.";
  if (std::count(bytes.begin(), bytes.end(), '\0') > 8) return "is binary data, not source code.";
  return std::nullopt;
}

std::optional<LegacyEncoding> find_legacy_encoding(std::string_view bytes) {
  const auto is_high = [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; };
  LegacyEncoding found;
  int number = 0;
  for (std::string_view line : lines_of(bytes)) {
    ++number;
    if (std::ranges::none_of(line, is_high) || valid_utf8(line) == line) continue;
    if (found.first_line == 0) found.first_line = number;
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.ends_with('\\') && is_high(line[line.size() - 2])) {
      found.joined_line = number;
      break;
    }
  }
  return found.first_line == 0 ? std::nullopt : std::optional(found);
}

std::string describe(const LegacyEncoding& encoding, const std::string& name) {
  const std::string cause =
      encoding.joined_line != 0
          ? fmt::format("The compiler reads the last character of line {} as a backslash, and so joins line {} to it.",
                        encoding.joined_line, encoding.joined_line + 1)
          : fmt::format(
                "The compiler cannot read the characters that are not ASCII, first on line {}, and this can cause "
                "errors.",
                encoding.first_line);
  return fmt::format(
      "{} is not saved as UTF-8, but in an older encoding such as Windows-1252, GBK or Shift JIS. {} Save the file as "
      "UTF-8.",
      name, cause);
}

std::vector<std::string> notes_for(const std::vector<Diagnostic>& diagnostics, int cuda_major) {
  std::vector<std::string> notes;
  const auto add = [&](const std::string& note) {
    if (std::find(notes.begin(), notes.end(), note) == notes.end()) notes.push_back(note);
  };
  for (const Diagnostic& diagnostic : diagnostics) {
    if (!diagnostic.is_error) continue;
    for (const Removal& removal : kRemovals) {
      if (cuda_major < removal.since || !misses(diagnostic.message, removal.name)) continue;
      add(removal.since >= 12 ? fmt::format("CUDA {} removed `{}`: {}", removal.since, removal.name, removal.instead)
                              : fmt::format("`{}` is no longer part of CUDA: {}", removal.name, removal.instead));
    }
    for (const Advice& advice : kAdvice) {
      if (cuda_major >= advice.since && diagnostic.message.find(advice.sign) != std::string::npos) {
        add(std::string(advice.note));
      }
    }
  }
  return notes;
}

}  // namespace cudalab::compile
