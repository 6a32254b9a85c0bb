#pragma once

#include <array>
#include <string_view>

#include "framework/trace/operation.hpp"

namespace cudalab::rules {

/// A class of device operations that a rule can ask about.
struct WorkKind {
  std::string_view name;  ///< In lab.yaml.
  std::string_view singular;
  bool (*includes)(const Operation&);
  std::string_view plural = name;
};

template <Library kLibrary>
bool is_call_of(const Operation& op) {
  return op.kernel && op.kernel->library && op.kernel->library->library == kLibrary;
}

/// A library's call counts as a kernel too.
inline constexpr WorkKind kKernels{"kernels", "kernel", [](const Operation& op) { return op.kind == OpKind::kernel; }};
inline constexpr WorkKind kUploads{"uploads", "upload", [](const Operation& op) { return op.is_upload(); }};
inline constexpr WorkKind kDownloads{"downloads", "download", [](const Operation& op) { return op.is_download(); }};
inline constexpr WorkKind kCopies{"copies", "copy",
                                  [](const Operation& op) { return op.is_upload() || op.is_download(); }};
inline constexpr WorkKind kPeerCopies{"peer_copies", "peer copy", [](const Operation& op) { return op.is_peer_copy(); },
                                      "peer copies"};
inline constexpr WorkKind kLibraryCalls{"library_calls", "library call",
                                        [](const Operation& op) { return op.is_library_call(); }, "library calls"};
inline constexpr std::array kWorkKinds{
    kKernels,
    kUploads,
    kDownloads,
    kCopies,
    kPeerCopies,
    WorkKind{
        "device_copies", "copy within device memory",
        [](const Operation& op) { return op.kind == OpKind::copy && !on_host(op.copy.from) && !on_host(op.copy.to); },
        "copies within device memory"},
    WorkKind{"memsets", "memset", [](const Operation& op) { return op.kind == OpKind::fill; }},
    kLibraryCalls,
    WorkKind{"cublas_calls", "cuBLAS call", is_call_of<Library::cublas>, "cuBLAS calls"},
    WorkKind{"curand_calls", "cuRAND call", is_call_of<Library::curand>, "cuRAND calls"},
    WorkKind{"cufft_calls", "cuFFT call", is_call_of<Library::cufft>, "cuFFT calls"}};

}  // namespace cudalab::rules
