#pragma once

#include "framework/ptx/observer.hpp"

/// Unwritten reads in the padding of a pitched buffer. Such a buffer is recognised by its contents: every row is
/// written up to the same width, and the rows are a multiple of 512 bytes apart.
namespace cudalab::detectors {

bool is_in_row_padding(const ptx::Fault& fault);

/// Whether a kernel has updated a pitched buffer in place as if its rows had no padding: it has worked on the first
/// `width * height` bytes and no others. Computing in the padding is usually harmless, but this kernel has missed rows.
bool ignores_pitch(const ptx::Fault& fault);

}  // namespace cudalab::detectors
