#include <atomic>
#include <map>
#include <mutex>

#include "framework/host/cuda/call.hpp"
#include "framework/host/cuda/pools.hpp"

namespace cudalab::host {
namespace {

/// Settings that a program can read back. They tune a real allocator, and change nothing in ours.
struct PoolSettings {
  std::mutex mutex;
  std::map<std::pair<Handle, cudaMemPoolAttr>, std::uint64_t> values;
};

std::atomic<Handle> current_pool = protocol::kDefaultPool;

protocol::PoolDescription describe_pool(Api& api, cudaMemPool_t pool) {
  return api.describe<protocol::PoolDescription>(protocol::DescribePool{number(pool)});
}

bool is_reuse_policy(cudaMemPoolAttr attribute) {
  return is_one_of(attribute, {cudaMemPoolReuseFollowEventDependencies, cudaMemPoolReuseAllowOpportunistic,
                               cudaMemPoolReuseAllowInternalDependencies});
}

bool is_high_watermark(cudaMemPoolAttr attribute) {
  return attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh;
}

bool is_settable(cudaMemPoolAttr attribute) {
  return is_reuse_policy(attribute) || is_high_watermark(attribute) || attribute == cudaMemPoolAttrReleaseThreshold;
}

bool is_readable(cudaMemPoolAttr attribute) {
  return is_settable(attribute) ||
         is_one_of(attribute, {cudaMemPoolAttrReservedMemCurrent, cudaMemPoolAttrUsedMemCurrent});
}

cudaError_t give_pool(std::string_view name, cudaMemPool_t* pool, int device, Handle handle) {
  return Api::run(name, [&](Api& api) {
    api.check_device(device);
    api.at(pool) = pointer<cudaMemPool_t>(handle);
  });
}

}  // namespace

void restore_default_pool() { current_pool = protocol::kDefaultPool; }

extern "C" {

cudaError_t cudaMallocAsync(void** address, std::size_t size, cudaStream_t stream) {
  return create(__func__, address, protocol::AllocateInStream{stream_handle(stream), current_pool, size});
}

cudaError_t cudaMallocFromPoolAsync(void** address, std::size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return create(__func__, address, protocol::AllocateInStream{stream_handle(stream), number(pool), size});
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t stream) {
  return forward(__func__, protocol::FreeInStream{stream_handle(stream), number(address)});
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return give_pool(__func__, pool, device, protocol::kDefaultPool);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return give_pool(__func__, pool, device, current_pool);
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return Api::run(__func__, [&](Api& api) {
    api.check_device(device);
    describe_pool(api, pool);
    current_pool = number(pool);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return Api::run(__func__, [&](Api& api) {
    const cudaMemLocation location = api.at(properties).location;
    api.check(properties->allocType != cudaMemAllocationTypeInvalid && location.type != cudaMemLocationTypeInvalid,
              "the pool needs an allocType and a location");
    if (properties->allocType != cudaMemAllocationTypePinned || location.type != cudaMemLocationTypeDevice) {
      unsupported("pools of host or managed memory");
    }
    api.check_device(location.id);
    api.create(pool, protocol::CreatePool{});
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  Handle destroyed = number(pool);
  current_pool.compare_exchange_strong(destroyed, protocol::kDefaultPool);
  return forward(__func__, protocol::Destroy{protocol::Destroy::pool, number(pool)});
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, std::size_t /*kept_bytes*/) {
  return forward(__func__, protocol::DescribePool{number(pool)});
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return Api::run(__func__, [&](Api& api) {
    api.check(is_settable(attribute), "the attribute cannot be set");
    api.ask(protocol::DescribePool{number(pool), is_high_watermark(attribute)});
    const std::uint64_t setting =
        is_reuse_policy(attribute) ? api.at(static_cast<int*>(value)) : api.at(static_cast<std::uint64_t*>(value));
    auto& settings = never_destroyed<PoolSettings>();
    const std::lock_guard held(settings.mutex);
    settings.values[{number(pool), attribute}] = setting;
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return Api::run(__func__, [&](Api& api) {
    api.check(is_readable(attribute), "there is no such attribute");
    api.check(value != nullptr, "the pointer for the value is null");
    const protocol::PoolDescription usage = describe_pool(api, pool);
    auto& settings = never_destroyed<PoolSettings>();
    const std::lock_guard held(settings.mutex);
    const std::uint64_t usual = is_reuse_policy(attribute) ? 1 : 0;
    const std::uint64_t setting = settings.values.try_emplace({number(pool), attribute}, usual).first->second;
    if (is_reuse_policy(attribute)) {
      *static_cast<int*>(value) = static_cast<int>(setting);
    } else if (attribute == cudaMemPoolAttrReleaseThreshold) {
      *static_cast<std::uint64_t*>(value) = setting;
    } else {
      *static_cast<std::uint64_t*>(value) = is_high_watermark(attribute) ? usage.most_used : usage.used;
    }
  });
}
}

}  // namespace cudalab::host
