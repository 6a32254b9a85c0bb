#include <atomic>

#include "framework/host/cuda/call.hpp"
#include "framework/host/cuda/host_memory.hpp"
#include "framework/host/cuda/pools.hpp"

namespace cudalab::host {
namespace {

/// Settings that a program can read back. They do not change what the emulator does.
struct DeviceSettings {
  void reset() {
    flags = 0;
    cache = cudaFuncCachePreferNone;
  }

  std::atomic<unsigned> flags = 0;
  std::atomic<cudaFuncCache> cache = cudaFuncCachePreferNone;
};

void set_device_flags(Api& api, unsigned flags) {
  api.check((flags & ~cudaDeviceMask) == 0, "the flags are not valid device flags");
  never_destroyed<DeviceSettings>().flags = flags;
}

template <class Value>
cudaError_t give(std::string_view name, Value* result, Value value) {
  return Api::run(name, [&](Api& api) { api.at(result) = value; });
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) { return give(__func__, count, 1); }
cudaError_t cudaGetDevice(int* device) { return give(__func__, device, 0); }
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) { return give(__func__, device, 0); }
cudaError_t cudaDriverGetVersion(int* version) { return give(__func__, version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return give(__func__, version, CUDART_VERSION); }

cudaError_t cudaSetDevice(int device) {
  return Api::run(__func__, [&](Api& api) { api.check_device(device); });
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  return Api::run(__func__, [&](Api& api) {
    api.check_device(device);
    if ((flags & cudaInitDeviceFlagsAreValid) != 0) set_device_flags(api, device_flags);
  });
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
  return Api::run(__func__, [&](Api& api) {
    for (int i = 0; i < count; ++i) api.check_device((&api.at(devices))[i]);
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return Api::run(__func__, [&](Api& api) { set_device_flags(api, flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return give(__func__, flags, never_destroyed<DeviceSettings>().flags | cudaDeviceMapHost);
}

cudaError_t cudaDeviceSynchronize() { return forward(__func__, protocol::WaitForDevice{}); }

cudaError_t cudaDeviceReset() {
  return Api::run(__func__, [&](Api& api) {
    unmap_host_memory(api.ask(protocol::ResetDevice{}).payload);
    unshare_all_registered();
    restore_default_pool();
    never_destroyed<DeviceSettings>().reset();
  });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value) {
  return forward(__func__, protocol::SetLimit{limit, value});
}

cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit) {
  return Api::run(__func__, [&](Api& api) { api.at(value) = api.value(protocol::GetLimit{limit}); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  never_destroyed<DeviceSettings>().cache = preference;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return give(__func__, preference, never_destroyed<DeviceSettings>().cache.load());
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) { return cudaSuccess; }

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return give(__func__, banks, cudaSharedMemBankSizeFourByte);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = protocol::kGreatestPriority;
  return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return Api::run(__func__, [&](Api& api) {
    api.check_device(device);
    api.check_device(peer);
    api.at(can) = 0;
  });
}

cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }
}

}  // namespace cudalab::host
