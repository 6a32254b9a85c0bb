#pragma once

#include <driver_types.h>

#include <cstdint>
#include <map>

namespace cudalab::emulator {

/// The values of cudaDeviceGetLimit on a new or freshly reset device, as an H100 gives them.
inline std::map<std::uint64_t, std::uint64_t> default_device_limits() {
  return {{cudaLimitStackSize, 1024},
          {cudaLimitPrintfFifoSize, 8'650'752},
          {cudaLimitMallocHeapSize, 8 << 20},
          {cudaLimitDevRuntimeSyncDepth, 2},
          {cudaLimitDevRuntimePendingLaunchCount, 2048},
          {cudaLimitMaxL2FetchGranularity, 64},
          {cudaLimitPersistingL2CacheSize, 0}};
}

}  // namespace cudalab::emulator
