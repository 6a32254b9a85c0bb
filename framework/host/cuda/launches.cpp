#include <cstring>
#include <memory>
#include <utility>

#include "framework/host/cuda/symbols.hpp"
#include "framework/host/cuda/work.hpp"
#include "framework/host/memory/device_variables.hpp"

namespace cudalab::host {
namespace {

/// What stood between <<< and >>>. An argument may itself launch a kernel, so these form a stack.
struct PushedConfiguration {
  LaunchShape shape;
  cudaStream_t stream = nullptr;
  protocol::CallSiteId site = 0;
  PushedConfiguration* below = nullptr;
};

thread_local PushedConfiguration* pushed_configuration = nullptr;
thread_local std::optional<protocol::CallSiteId> popped_site;

cudaError_t launch(std::string_view name, const void* function, const LaunchShape& shape, void** arguments,
                   cudaStream_t stream) {
  const std::optional<protocol::CallSiteId> site = std::exchange(popped_site, std::nullopt);
  return Api::run(
      site ? "launch" : name, [&](Api& api) { submit_launch(api, on_stream(stream), function, shape, arguments); },
      site);
}

/// Attributes that only affect speed are ignored.
void apply_launch_attribute(const cudaLaunchAttribute& attribute, LaunchShape& shape) {
  if (attribute.id == cudaLaunchAttributeCooperative) {
    shape.cooperative = attribute.val.cooperative != 0;
  } else if (attribute.id == cudaLaunchAttributeClusterDimension) {
    const auto& cluster = attribute.val.clusterDim;
    if (cluster.x * cluster.y * cluster.z > 1) unsupported("thread block clusters");
  } else if (attribute.id == cudaLaunchAttributeProgrammaticEvent) {
    unsupported("programmatic events");
  } else if (attribute.id == cudaLaunchAttributeLaunchCompletionEvent) {
    unsupported("launch completion events");
  }
}

bool is_cluster_attribute(cudaFuncAttribute attribute) {
  return is_one_of(
      attribute, {cudaFuncAttributeClusterDimMustBeSet, cudaFuncAttributeRequiredClusterWidth,
                  cudaFuncAttributeRequiredClusterHeight, cudaFuncAttributeRequiredClusterDepth,
                  cudaFuncAttributeNonPortableClusterSizeAllowed, cudaFuncAttributeClusterSchedulingPolicyPreference});
}

cudaError_t count_resident_blocks(std::string_view name, int* blocks, const void* function, int threads,
                                  std::size_t shared_bytes) {
  return Api::run(name, [&](Api& api) {
    api.check(threads > 0, "a block needs at least one thread");
    api.at(blocks) = static_cast<int>(api.value(protocol::CountResidentBlocks{
        find_kernel(api, function).number, static_cast<std::uint64_t>(threads), shared_bytes}));
  });
}

}  // namespace

Handle submit_launch(Api& api, protocol::Target target, const void* function, const LaunchShape& shape,
                     void** arguments) {
  report_device_variable_assignments();
  const KnownKernel& kernel = find_kernel(api, function);
  api.check(arguments != nullptr || kernel.parameters.empty(),
            "the kernel takes arguments, but the array of arguments is a null pointer");
  std::vector<std::byte> parameters(kernel.description.parameter_bytes);
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    std::memcpy(parameters.data() + kernel.parameters[i].offset, arguments[i], kernel.parameters[i].size);
  }
  const protocol::Launch request{target,
                                 kernel.number,
                                 number(function),
                                 {shape.grid.x, shape.grid.y, shape.grid.z},
                                 {shape.block.x, shape.block.y, shape.block.z},
                                 shape.shared_bytes,
                                 shape.cooperative};
  return api.value(request, parameters);
}

extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream) {
  pushed_configuration =
      new PushedConfiguration{{grid, block, shared_bytes}, stream, current_call_site(), pushed_configuration};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes, void* stream) {
  return Api::run("launch", [&](Api& api) {
    api.check(pushed_configuration != nullptr, "a kernel is called without <<<blocks, threads>>>",
              cudaErrorMissingConfiguration);
    const std::unique_ptr<PushedConfiguration> top(std::exchange(pushed_configuration, pushed_configuration->below));
    *grid = top->shape.grid;
    *block = top->shape.block;
    *shared_bytes = top->shape.shared_bytes;
    *static_cast<cudaStream_t*>(stream) = top->stream;
    popped_site = top->site;
  });
}

/// A kernel's handle is the address of its host stub.
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* function) {
  *kernel = pointer<cudaKernel_t>(number(function));
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                               cudaStream_t stream) {
  return launch("launch", kernel, {grid, block, shared_bytes}, arguments, stream);
}

cudaError_t __cudaLaunchKernel_ptsz(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                                    std::size_t shared_bytes, cudaStream_t stream) {
  const PerThreadDefault per_thread;
  return __cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* function) {
  return Api::run(__func__, [&](Api& api) {
    find_kernel(api, function);
    __cudaGetKernel(&api.at(kernel), function);
  });
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                             cudaStream_t stream) {
  return launch(__func__, function, {grid, block, shared_bytes}, arguments, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        std::size_t shared_bytes, cudaStream_t stream) {
  return launch(__func__, function, {grid, block, shared_bytes, true}, arguments, stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* configuration, const void* function, void** arguments) {
  return Api::run(__func__, [&](Api& api) {
    const cudaLaunchConfig_t& given = api.at(configuration);
    LaunchShape shape{given.gridDim, given.blockDim, given.dynamicSmemBytes};
    for (unsigned i = 0; i < given.numAttrs; ++i) apply_launch_attribute(given.attrs[i], shape);
    submit_launch(api, on_stream(given.stream), function, shape, arguments);
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return Api::run(__func__, [&](Api& api) {
    const protocol::KernelDescription kernel = describe_kernel(api, function);
    cudaFuncAttributes& result = api.at(attributes) = {};
    result.sharedSizeBytes = kernel.static_shared_bytes;
    result.localSizeBytes = kernel.local_bytes;
    result.maxThreadsPerBlock = static_cast<int>(kernel.most_threads);
    result.numRegs = static_cast<int>(kernel.registers);
    result.ptxVersion = static_cast<int>(kernel.architecture);
    result.binaryVersion = api.describe<protocol::DeviceDescription>(protocol::DescribeDevice{}).compute_capability;
    result.maxDynamicSharedSizeBytes = static_cast<int>(kernel.most_dynamic_shared_bytes);
    result.preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return Api::run(__func__, [&](Api& api) {
    const KnownKernel& kernel = find_kernel(api, function);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
      api.ask(protocol::AllowDynamicShared{kernel.number, value});
    } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
      api.check(value >= cudaSharedmemCarveoutDefault && value <= 100,
                "the carveout must be a percentage from 0 to 100, or -1");
    } else {
      api.check(is_cluster_attribute(attribute), "there is no such attribute");
      unsupported("thread block clusters");
    }
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache /*preference*/) {
  return Api::run(__func__, [&](Api& api) { find_kernel(api, function); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig /*banks*/) {
  return Api::run(__func__, [&](Api& api) { find_kernel(api, function); });
}

cudaError_t cudaFuncGetName(const char** name, const void* function) {
  return Api::run(__func__, [&](Api& api) { api.at(name) = find_kernel(api, function).symbol.c_str(); });
}

cudaError_t cudaFuncGetParamInfo(const void* function, std::size_t index, std::size_t* offset, std::size_t* size) {
  return Api::run(__func__, [&](Api& api) {
    const KnownKernel& kernel = find_kernel(api, function);
    // Asking until this fails is the way to count the parameters, so it is no finding.
    if (index >= kernel.parameters.size()) throw ApiFailure(cudaErrorInvalidValue);
    api.at(offset) = kernel.parameters[index].offset;
    if (size) *size = kernel.parameters[index].size;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          std::size_t shared_bytes) {
  return count_resident_blocks(__func__, blocks, function, threads, shared_bytes);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   std::size_t shared_bytes, unsigned /*flags*/) {
  return count_resident_blocks(__func__, blocks, function, threads, shared_bytes);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(std::size_t* shared_bytes, const void* function, int blocks,
                                                      int threads) {
  return Api::run(__func__, [&](Api& api) {
    api.check(blocks > 0 && threads > 0, "the numbers of blocks and threads must be positive");
    const auto fits = [&](std::uint64_t bytes) {
      return api.value(protocol::CountResidentBlocks{find_kernel(api, function).number,
                                                     static_cast<std::uint64_t>(threads), bytes}) >=
             static_cast<std::uint64_t>(blocks);
    };
    api.check(fits(0), "that many blocks do not fit on one multiprocessor, even with no shared memory");
    std::uint64_t most = 0;
    for (std::uint64_t step = 1 << 20; step > 0; step /= 2) most += fits(most + step) ? step : 0;
    api.at(shared_bytes) = most;
  });
}
}

}  // namespace cudalab::host
