#pragma once

#include "framework/emulator/gpu/gpu.hpp"
#include "framework/emulator/graphs/captures.hpp"
#include "framework/emulator/graphs/graph_memory.hpp"
#include "framework/emulator/graphs/graphs.hpp"
#include "framework/emulator/process/process.hpp"

namespace cudalab::emulator {

/// Everything that CUDA calls act on. The folders depend on each other in one direction:
///
///     server/   takes commands and gives answers
///     calls/    performs one request
///     graphs/   graphs, and the captures that make them
///     gpu/      the state of one GPU
///     process/  the state of the student's process
///
/// A call reaches its GPU only through Call::gpu, which is the one place that chooses it.
struct Runtime {
  explicit Runtime(Configuration configuration)
      : process(configuration),
        gpu(process, std::move(configuration.profile), configuration.setup.spoiling),
        graphs(process.journal),
        graph_memory(process.buffers, gpu.memory),
        captures(gpu.streams, graphs) {}

  Process process;
  Gpu gpu;
  Graphs graphs;
  GraphMemory graph_memory;
  Captures captures;
};

}  // namespace cudalab::emulator
