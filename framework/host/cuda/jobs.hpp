#pragma once

#include <cstddef>
#include <vector>

#include "framework/protocol/frame.hpp"

namespace cudalab::host {

/// Does the Job in a Reply's payload, on the callback thread. Returns the payload of its JobDone.
std::vector<std::byte> do_job(protocol::Bytes job);

}  // namespace cudalab::host
