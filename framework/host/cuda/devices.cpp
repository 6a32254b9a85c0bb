#include <array>
#include <atomic>

#include "framework/host/cuda/call.hpp"
#include "framework/host/cuda/host_memory.hpp"
#include "framework/host/never_destroyed.hpp"
#include "framework/host/process.hpp"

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

DeviceSettings& settings_of(GpuId device) { return never_destroyed<std::array<DeviceSettings, kMostGpus>>()[device]; }

void set_device_flags(Api& api, unsigned flags) {
  api.check((flags & ~cudaDeviceMask) == 0, "the flags are not valid device flags");
  settings_of(api.device()).flags = flags;
}

template <class Value>
cudaError_t give(std::string_view name, Value* result, Value value) {
  return Api::run(name, [&](Api& api) { api.at(result) = value; });
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  return Api::run(__func__, [&](Api& api) { api.at(count) = api.device_count(); });
}

cudaError_t cudaGetDevice(int* device) { return give(__func__, device, static_cast<int>(Api::current_device())); }
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) { return give(__func__, device, 0); }
cudaError_t cudaDriverGetVersion(int* version) { return give(__func__, version, options().cuda_version); }
cudaError_t cudaRuntimeGetVersion(int* version) { return give(__func__, version, options().cuda_version); }

cudaError_t cudaSetDevice(int device) {
  return Api::run(__func__, [&](Api& api) { Api::current_device() = api.check_device(device); });
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  return Api::run(__func__, [&](Api& api) {
    api.use_device(device);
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
  return give(__func__, flags, settings_of(Api::current_device()).flags | cudaDeviceMapHost);
}

cudaError_t cudaDeviceSynchronize() { return forward(__func__, protocol::WaitForDevice{}); }

cudaError_t cudaDeviceReset() {
  return Api::run(__func__, [&](Api& api) {
    unmap_host_memory(api.ask(protocol::ResetDevice{}).payload);
    unshare_registered_on(api.device());
    settings_of(api.device()).reset();
  });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value) {
  return forward(__func__, protocol::SetLimit{limit, value});
}

cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit) {
  return Api::run(__func__, [&](Api& api) { api.at(value) = api.value(protocol::GetLimit{limit}); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  settings_of(Api::current_device()).cache = preference;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return give(__func__, preference, settings_of(Api::current_device()).cache.load());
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
  return Api::run(__func__,
                  [&](Api& api) { api.at(can) = api.check_device(device) != api.check_device(peer) ? 1 : 0; });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return Api::run(__func__, [&](Api& api) {
    api.check(flags == 0, "the flags must be 0");
    api.ask(protocol::SetPeerAccess{.peer = api.check_device(peer), .enabled = 1});
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return Api::run(__func__, [&](Api& api) { api.ask(protocol::SetPeerAccess{.peer = api.check_device(peer)}); });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int from, int to) {
  return Api::run(__func__, [&](Api& api) {
    api.check(api.check_device(from) != api.check_device(to), "the two devices are the same", cudaErrorInvalidDevice);
    constexpr int kLastAttribute = 5;
    api.check(attribute >= cudaDevP2PAttrPerformanceRank && attribute <= kLastAttribute, "there is no such attribute");
    api.at(value) = is_one_of(attribute, {cudaDevP2PAttrAccessSupported, cudaDevP2PAttrNativeAtomicSupported}) ? 1 : 0;
  });
}

cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }
}

}  // namespace cudalab::host
