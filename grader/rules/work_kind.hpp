#pragma once

#include <array>
#include <string_view>

#include "framework/trace/operation.hpp"

namespace cudalab::rules {

/// A class of device operations that a rule can ask about.
struct WorkKind {
  std::string_view name;  ///< In lab.yaml, and the plural in messages.
  std::string_view singular;
  bool (*includes)(const Operation&);
};

inline constexpr WorkKind kKernels{"kernels", "kernel", [](const Operation& op) { return op.kind == OpKind::kernel; }};
inline constexpr WorkKind kUploads{"uploads", "upload", [](const Operation& op) { return op.is_upload(); }};
inline constexpr WorkKind kDownloads{"downloads", "download", [](const Operation& op) { return op.is_download(); }};
inline constexpr WorkKind kCopies{"copies", "copy",
                                  [](const Operation& op) { return op.is_upload() || op.is_download(); }};
inline constexpr std::array kWorkKinds{kKernels, kUploads, kDownloads, kCopies};

}  // namespace cudalab::rules
