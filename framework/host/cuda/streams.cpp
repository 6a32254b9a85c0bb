#include <map>
#include <mutex>

#include "framework/host/cuda/call.hpp"
#include "framework/host/never_destroyed.hpp"

namespace cudalab::host {
namespace {

/// Hints about caches and synchronisation, which a program can read back and which change nothing here.
struct StreamHints {
  std::mutex mutex;
  std::map<Handle, std::map<cudaStreamAttrID, cudaStreamAttrValue>> values;
};

protocol::StreamDescription describe_stream(Api& api, cudaStream_t stream) {
  return api.describe<protocol::StreamDescription>(protocol::DescribeStream{stream_handle(stream)});
}

template <class Use>
cudaError_t with_hints(std::string_view name, cudaStream_t stream, Use use) {
  return Api::run(name, [&](Api& api) {
    const protocol::StreamDescription description = describe_stream(api, stream);
    auto& hints = never_destroyed<StreamHints>();
    const std::lock_guard held(hints.mutex);
    auto& own = hints.values[stream_handle(stream)];
    own[cudaLaunchAttributePriority].priority = description.priority;
    use(api, own, hints);
  });
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return create(__func__, stream, protocol::CreateStream{}); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return create(__func__, stream, protocol::CreateStream{flags});
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return create(__func__, stream, protocol::CreateStream{flags, priority});
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return forward(__func__, protocol::Destroy{protocol::Destroy::stream, number(stream)});
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return Api::run(__func__, [&](Api& api) { api.at(flags) = describe_stream(api, stream).flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return Api::run(__func__, [&](Api& api) { api.at(priority) = describe_stream(api, stream).priority; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return Api::run(__func__, [&](Api& api) { api.at(id) = describe_stream(api, stream).id; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return Api::run(__func__, [&](Api& api) { api.at(device) = static_cast<int>(describe_stream(api, stream).gpu); });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, const cudaStreamAttrValue* value) {
  return with_hints(__func__, stream, [&](Api& api, auto& own, StreamHints&) { own[attribute] = api.at(value); });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, cudaStreamAttrValue* value) {
  return with_hints(__func__, stream, [&](Api& api, auto& own, StreamHints&) { api.at(value) = own[attribute]; });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return with_hints(__func__, to, [&](Api&, auto& own, StreamHints& all) { own = all.values[stream_handle(from)]; });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return forward(__func__, protocol::WaitForStream{stream_handle(stream)});
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return forward(__func__, protocol::WaitForStream{stream_handle(stream), protocol::WaitMode::query});
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return Api::run(__func__, [&](Api& api) {
    api.check(flags <= cudaEventWaitExternal, "the flags must be 0 or cudaEventWaitExternal");
    api.ask(protocol::WaitEvent{on_stream(stream), number(event), flags});
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return create(__func__, event, protocol::CreateEvent{}); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return create(__func__, event, protocol::CreateEvent{flags});
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return forward(__func__, protocol::Destroy{protocol::Destroy::event, number(event)});
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return forward(__func__, protocol::RecordEvent{on_stream(stream), number(event)});
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return Api::run(__func__, [&](Api& api) {
    api.check(flags <= cudaEventRecordExternal, "the flags must be 0 or cudaEventRecordExternal");
    api.ask(protocol::RecordEvent{on_stream(stream), number(event), flags});
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) { return forward(__func__, protocol::WaitForEvent{number(event)}); }
cudaError_t cudaEventQuery(cudaEvent_t event) {
  return forward(__func__, protocol::WaitForEvent{number(event), protocol::WaitMode::query});
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return Api::run(__func__, [&](Api& api) {
    api.ask(protocol::MeasureTime{number(start), number(stop)}, {},
            std::as_writable_bytes(std::span(&api.at(milliseconds), 1)));
  });
}
}

}  // namespace cudalab::host
