#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "framework/protocol/lineage.hpp"
#include "framework/trace/finding.hpp"

/// The words for where a value came from, which a failed check, the HTML report and `why` share.
namespace cudalab {

/// "7" or "(7, 2)": as many numbers as `size` has dimensions.
std::string coordinates_text(const std::array<std::uint32_t, 3>& at, const Dim3& size);

/// "out[248] = 17", or only the name if the value is not known.
std::string with_value(const protocol::TracedElement& element);

/// "in[240] to in[256]", or "b[3] to b[259] in steps of 64". The elements must be in order.
std::string elements_text(std::span<const protocol::TracedElement* const> elements);

/// "thread 248 of block 0 in the kernel `add`", "the upload", "host code".
std::string writer_text(const protocol::Step& step);

/// Why a link has no step, as in "nothing wrote d_out[3]".
std::string origin_text(const protocol::Link& link);

/// The thread that made the value and its inputs, or else the threads that wrote its neighbours. Empty if neither is
/// known.
std::vector<FindingLocation> first_steps(const protocol::Explanation& explanation, const protocol::Lineage& lineage);

}  // namespace cudalab
