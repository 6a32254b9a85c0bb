#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "framework/memory/allocation.hpp"
#include "framework/ptx/source_hints.hpp"
#include "framework/trace/finding.hpp"

/// Uses of unwritten device bytes outside kernels. Copying them is no mistake, because they may be padding. It is a
/// mistake to download nothing else, to read them in host code, or to leave them in the output that a lab compares.
namespace cudalab::detectors {

/// Where some unwritten bytes came from. Each function below gives at most one finding for each of these.
struct UnwrittenBytes {
  Buffer buffer;                                ///< In which they were unwritten.
  ByteRange bytes;                              ///< The first run of them there.
  std::shared_ptr<memory::UnwrittenRead> read;  ///< Set if a kernel made them from other unwritten bytes.
  SourceLine copied_at;                         ///< The copy that took them out of the buffer, if one did.
  bool reported = false;
};

/// Nothing unless every byte of the download is unwritten.
std::optional<Finding> judge_download(const memory::Allocation& source, const ByteSet& bytes, const SourceLine& at,
                                      const ptx::SourceHints& hints);
std::optional<Finding> judge_host_read(UnwrittenBytes& unwritten, const SourceLine& at, const ptx::SourceHints& hints);
/// `in_output` is where the bytes are in the lab's array `output`.
std::optional<Finding> judge_output(UnwrittenBytes& unwritten, std::string_view output, ByteRange in_output,
                                    const ptx::SourceHints& hints);

}  // namespace cudalab::detectors
