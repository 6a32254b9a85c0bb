#include <map>
#include <mutex>

#include "framework/host/cuda/call.hpp"
#include "framework/host/never_destroyed.hpp"

namespace cudalab::host {
namespace {

/// Settings that a program can read back. They tune a real allocator, and change nothing in ours.
struct PoolSettings {
  std::mutex mutex;
  std::map<std::pair<Handle, cudaMemPoolAttr>, std::uint64_t> values;
};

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

GpuId device_at(Api& api, cudaMemLocation location, cudaError_t otherwise) {
  api.check(location.type == cudaMemLocationTypeDevice, "the `type` of the location must be cudaMemLocationTypeDevice");
  return api.check_device(location.id, otherwise);
}

}  // namespace

extern "C" {

cudaError_t cudaMallocAsync(void** address, std::size_t size, cudaStream_t stream) {
  return create(__func__, address, protocol::AllocateInStream{stream_handle(stream), protocol::kCurrentPool, size});
}

cudaError_t cudaMallocFromPoolAsync(void** address, std::size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return create(__func__, address, protocol::AllocateInStream{stream_handle(stream), number(pool), size});
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t stream) {
  return forward(__func__, protocol::FreeInStream{stream_handle(stream), number(address)});
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return Api::run(__func__, [&](Api& api) {
    api.at(pool) = pointer<cudaMemPool_t>(protocol::kDefaultPool + api.check_device(device));
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return Api::run(__func__, [&](Api& api) {
    api.use_device(device);
    api.create(pool, protocol::ChoosePool{});
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return Api::run(__func__, [&](Api& api) {
    api.use_device(device);
    api.ask(protocol::ChoosePool{number(pool)});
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
    api.use_device(location.id);
    api.create(pool, protocol::CreatePool{});
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return forward(__func__, protocol::Destroy{protocol::Destroy::pool, number(pool)});
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* list, std::size_t count) {
  return Api::run(__func__, [&](Api& api) {
    for (std::size_t i = 0; i < count; ++i) {
      const cudaMemAccessDesc& access = (&api.at(list))[i];
      api.ask(protocol::SetPoolAccess{number(pool), device_at(api, access.location, cudaErrorInvalidDevice),
                                      access.flags != cudaMemAccessFlagsProtNone});
    }
  });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool, cudaMemLocation* location) {
  return Api::run(__func__, [&](Api& api) {
    const GpuId device = device_at(api, api.at(location), cudaErrorInvalidValue);
    const protocol::PoolDescription description = describe_pool(api, pool);
    const bool has_access = device == description.gpu || (description.peers & protocol::only(device)) != 0;
    api.at(flags) = has_access ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone;
  });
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
