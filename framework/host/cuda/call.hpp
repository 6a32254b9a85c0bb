#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "framework/host/connection/client.hpp"
#include "framework/protocol/reader.hpp"
#include "framework/protocol/requests.hpp"

/// CUDA 13 gave the plain name to several functions that CUDA 12 has with a suffix.
#if CUDART_VERSION >= 13000
#define CUDALAB_NEWEST(name, suffix) name
#else
#define CUDALAB_NEWEST(name, suffix) name##suffix
#endif

namespace cudalab::host {

using protocol::Handle;

/// Leaves an API function early with an error.
struct ApiFailure : std::exception {
  explicit ApiFailure(cudaError_t error) : status(error) {}
  cudaError_t status;
};

/// One call of an API function, which makes any number of requests of the emulator.
class Api {
 public:
  /// Runs the function's body, and keeps its error as the thread's last one.
  template <class Body>
  static cudaError_t run(std::string_view name, Body body, std::optional<protocol::CallSiteId> site = std::nullopt) {
    Api api(name, site);
    try {
      body(api);
    } catch (const ApiFailure& failure) {
      return last_error() = failure.status;
    }
    return api.not_ready_ ? cudaErrorNotReady : cudaSuccess;
  }

  /// Throws ApiFailure when the request fails. "Not ready" is no failure, and has no payload.
  template <class Request>
  Answer ask(const Request& request, protocol::Bytes payload = {}, std::span<std::byte> answer = {}) {
    return ask_numbered(protocol::number_of<Request>(), {protocol::bytes_of(request), payload, answer});
  }

  template <class Request>
  std::uint64_t value(const Request& request, protocol::Bytes payload = {}) {
    return ask(request, payload).reply.value;
  }

  template <class Description, class Request>
  Description describe(const Request& request, protocol::Bytes payload = {}) {
    return protocol::Reader(ask(request, payload).payload).template take<Description>();
  }

  /// Fails the call, and has the emulator report why.
  [[noreturn]] void refuse(cudaError_t status, std::string_view reason);
  void check(bool condition, std::string_view otherwise, cudaError_t status = cudaErrorInvalidValue) {
    if (!condition) refuse(status, otherwise);
  }
  /// Fails the call if there is no such GPU.
  GpuId check_device(int device, cudaError_t otherwise = cudaErrorInvalidDevice);
  /// The call's later requests are for this GPU, and not for the thread's current one.
  void use_device(int device) { command_.gpu = check_device(device); }
  GpuId device() const { return command_.gpu; }
  int device_count();

  /// What a pointer argument points to. Fails the call for a null one.
  template <class Value>
  Value& at(Value* pointer) {
    check(pointer != nullptr, "one of the arguments is a null pointer");
    return *pointer;
  }

  /// Asks for a new handle or address, and stores it. A call that fails leaves `result` as it was.
  template <class Pointer, class Request>
  void create(Pointer* result, const Request& request, protocol::Bytes payload = {}) {
    Pointer& target = at(result);
    target = reinterpret_cast<Pointer>(value(request, payload));
  }

  static cudaError_t& last_error();
  static GpuId& current_device();

 private:
  Api(std::string_view name, std::optional<protocol::CallSiteId> site);
  Answer ask_numbered(std::uint32_t request, const Payload& payload);

  protocol::ApiCall command_;
  std::optional<protocol::CallSiteId> site_;
  bool not_ready_ = false;
};

/// The whole of an API function that is one request.
template <class Request>
cudaError_t forward(std::string_view name, const Request& request) {
  return Api::run(name, [&](Api& api) { api.ask(request); });
}

template <class Pointer, class Request>
cudaError_t create(std::string_view name, Pointer* result, const Request& request) {
  return Api::run(name, [&](Api& api) { api.create(result, request); });
}

/// While one exists, this thread's null stream is its per-thread stream.
class PerThreadDefault {
 public:
  PerThreadDefault();
  PerThreadDefault(const PerThreadDefault&) = delete;
  PerThreadDefault& operator=(const PerThreadDefault&) = delete;
  ~PerThreadDefault();
};

template <class Enum>
bool is_one_of(Enum value, std::initializer_list<Enum> values) {
  return std::ranges::find(values, value) != values.end();
}

inline std::uint64_t number(const volatile void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

template <class Pointer = void*>
Pointer pointer(std::uint64_t number) {
  return reinterpret_cast<Pointer>(number);
}

Handle stream_handle(cudaStream_t stream);
inline protocol::Target on_stream(cudaStream_t stream) { return {protocol::Target::stream, stream_handle(stream)}; }
inline protocol::Target blocking_call() { return {protocol::Target::blocking_call, stream_handle(nullptr)}; }

}  // namespace cudalab::host
