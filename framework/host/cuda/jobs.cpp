#include "framework/host/cuda/jobs.hpp"

#include "framework/host/cuda/work.hpp"
#include "framework/host/memory/graph_buffers.hpp"

namespace cudalab::host {
namespace {

/// The emulator knows which copy the job belongs to, and adds its line to the finding.
void check_graph_copy(const protocol::Region& region, const protocol::Extent& extent, AccessMode mode) {
  std::optional<MemoryError> error = use_graph_buffer(region.address, mode);
  if (!error) error = check_copy(region, extent, mode);
  if (error) report(*error, 0, Then::end_run);
}

}  // namespace

std::vector<std::byte> do_job(protocol::Bytes bytes) {
  protocol::Reader reader(bytes);
  const auto job = reader.take<protocol::Job>();
  const protocol::Region region{job.argument, job.pitch, job.slice_pitch};
  const protocol::Extent extent{job.width, job.height, job.depth};
  switch (job.kind) {
    case protocol::Job::host_function:
      note_possible_wait();
      pointer<cudaHostFn_t>(job.function)(pointer(job.argument));
      break;
    case protocol::Job::stream_callback:
      note_possible_wait();
      pointer<cudaStreamCallback_t>(job.function)(pointer<cudaStream_t>(job.stream),
                                                  static_cast<cudaError_t>(job.status), pointer(job.argument));
      break;
    case protocol::Job::read_memory:
      check_graph_copy(region, extent, AccessMode::read);
      return gather(region, extent);
    case protocol::Job::write_memory:
      check_graph_copy(region, extent, AccessMode::write);
      scatter(reader.rest(), region, extent);
      break;
  }
  return {};
}

Handle submit_host_function(Api& api, protocol::Target target, cudaHostFn_t function, void* argument) {
  start_callback_thread();
  return api.value(protocol::RunOnHost{
      target, {protocol::Job::host_function, reinterpret_cast<std::uintptr_t>(function), number(argument)}});
}

extern "C" {

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* argument) {
  return Api::run(__func__, [&](Api& api) { submit_host_function(api, on_stream(stream), function, argument); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* argument, unsigned flags) {
  return Api::run(__func__, [&](Api& api) {
    api.check(flags == 0, "the flags must be 0");
    start_callback_thread();
    const protocol::Job job{protocol::Job::stream_callback, reinterpret_cast<std::uintptr_t>(function),
                            number(argument), number(stream)};
    api.ask(protocol::RunOnHost{on_stream(stream), job});
  });
}
}

}  // namespace cudalab::host
