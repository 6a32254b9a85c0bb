#pragma once

#include <cstddef>
#include <vector>

#include "framework/host/cuda/call.hpp"

/// Work in the one form that streams and graphs both take. Each function returns the new node, for such a target.
namespace cudalab::host {

struct LaunchShape {
  dim3 grid, block;
  std::size_t shared_bytes = 0;
  bool cooperative = false;
};

Handle submit_launch(Api& api, protocol::Target target, const void* function, const LaunchShape& shape,
                     void** arguments);
Handle submit_host_function(Api& api, protocol::Target target, cudaHostFn_t function, void* argument);
Handle submit_copy(Api& api, protocol::Target target, protocol::Copy copy);

/// The target is left for submit_copy. A variable's copy fails the call for a direction that cannot be right.
protocol::Copy linear_copy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind);
protocol::Copy volume_copy(Api& api, const cudaMemcpy3DParms* parameters);
protocol::Copy copy_to_variable(Api& api, const void* symbol, const void* from, std::size_t size, std::size_t offset,
                                cudaMemcpyKind kind);
protocol::Copy copy_from_variable(Api& api, void* to, const void* symbol, std::size_t size, std::size_t offset,
                                  cudaMemcpyKind kind);

/// Between a region of this process and its packed bytes.
std::vector<std::byte> gather(const protocol::Region& region, const protocol::Extent& extent);
void scatter(protocol::Bytes packed, const protocol::Region& region, const protocol::Extent& extent);

}  // namespace cudalab::host
