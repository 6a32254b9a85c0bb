#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cudalab::protocol {

/// What ptxas gave one kernel, or one __device__ function that it did not inline, on the build's architecture.
struct FunctionResources {
  std::string symbol;                   ///< As the PTX spells it.
  std::uint32_t registers = 0;          ///< For each thread of a kernel; 0 for a __device__ function.
  std::uint32_t stack_frame_bytes = 0;  ///< Of one call of this function, with the registers that it spills.
  /// Of a kernel together with the functions that it calls. Recursion is not counted: its depth is not known.
  std::uint32_t cumulative_stack_bytes = 0;
  std::uint32_t spill_store_bytes = 0;
  std::uint32_t static_shared_bytes = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(symbol, registers, stack_frame_bytes, cumulative_stack_bytes, spill_store_bytes, static_shared_bytes);
  }
};

/// The functions of one PTX module, each once.
using ModuleResources = std::vector<FunctionResources>;

}  // namespace cudalab::protocol
