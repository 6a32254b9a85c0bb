#pragma once

#include "framework/emulator/calls/pools.hpp"
#include "framework/emulator/gpu/gpu.hpp"
#include "framework/emulator/graphs/captures.hpp"
#include "framework/emulator/graphs/graph_memory.hpp"
#include "framework/emulator/graphs/graphs.hpp"
#include "framework/emulator/process/process.hpp"

namespace cudalab::emulator {

/// Everything that CUDA calls act on. A folder depends only on those below it, with one exception:
///
///     server/    takes commands and gives answers
///     calls/     performs one request
///     graphs/    graphs, and the captures that make them
///     gpu/       the GPUs, and the streams and the scheduler that they share
///     textures/  the CUDA arrays and texture objects of a GPU; it and gpu/ use each other
///     process/   the state of the student's process
struct Runtime {
  explicit Runtime(Configuration configuration)
      : process(configuration),
        gpus(make_gpus(process, configuration.profile)),
        transfers(process, configuration.setup.spoiling),
        scheduler(process, transfers, gpus),
        streams(process.journal),
        events(process.journal, ResourceKind::event),
        pools(process.journal),
        graphs(process.journal),
        graph_memory(process.buffers),
        captures(streams, graphs) {}

  Process process;
  Gpus gpus;
  Transfers transfers;
  Scheduler scheduler;
  Streams streams;
  Handles<Event> events;
  Pools pools;
  Arrays arrays;
  Graphs graphs;
  GraphMemory graph_memory;
  Captures captures;
  /// When a query first said of each task that it was not ready.
  std::map<TaskId, double> first_queried_us;
};

}  // namespace cudalab::emulator
