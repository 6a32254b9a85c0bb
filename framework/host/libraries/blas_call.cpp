#include "framework/host/libraries/blas_call.hpp"

#include <atomic>
#include <cstring>

#include "framework/host/cuda/work.hpp"
#include "framework/host/never_destroyed.hpp"

namespace cudalab::host {
namespace {

BlasSettings& live_blas_settings(LibraryApi& api, Handle handle) {
  BlasSettings* const settings = blas_handles().find(handle);
  if (!settings) api.refuse_handle(kBlasNotInitialized, handle);
  return *settings;
}

/// Threads may share a handle, so each has its own place for a result.
std::uint64_t own_result_offset() {
  static std::atomic<std::uint64_t> next_place = 0;
  thread_local const std::uint64_t place = next_place++ % protocol::kResultPlaces;
  return place * protocol::kBytesPerResultPlace;
}

}  // namespace

HandleSettings<BlasSettings>& blas_handles() { return never_destroyed<HandleSettings<BlasSettings>>(); }

BlasCall::BlasCall(LibraryApi& of, Handle given) : api(of), handle(given), settings(live_blas_settings(of, given)) {}

void BlasCall::use_scalar_on_host(const void* pointer, std::size_t size, AccessMode mode, std::string_view name) {
  api.use_on_host(kBlasInvalidValue, pointer, size, mode, name,
                  "pass the address of a variable of the host, or first call cublasSetPointerMode with "
                  "CUBLAS_POINTER_MODE_DEVICE");
}

Operand BlasCall::scalar(const void* pointer, std::string_view name, Element element, std::uint64_t count) {
  api.require_pointer(kBlasInvalidValue, pointer, name);
  Operand operand = blas_scalar_at(pointer, name, element, count);
  if (scalars_on_host()) {
    use_scalar_on_host(pointer, count * size_of(element), AccessMode::read, name);
    operand.place = Operand::immediate;
    std::memcpy(operand.values.data(), pointer, count * size_of(element));
  }
  return operand;
}

void BlasCall::submit(Routine routine, std::initializer_list<Operand> inputs, std::initializer_list<Operand> outputs,
                      protocol::Narrowing narrowing) {
  api.submit({.handle = handle, .stream = library_stream(settings.stream), .routine = routine, .narrowing = narrowing},
             inputs, outputs);
}

void BlasCall::submit_for_result(Routine routine, std::initializer_list<Operand> inputs, void* result,
                                 Element element) {
  api.require_pointer(kBlasInvalidValue, result, "result");
  if (!scalars_on_host()) return submit(routine, inputs, {blas_scalar_at(result, "result", element)});
  if (inputs.begin()->axes[0].count == 0) {
    use_scalar_on_host(result, size_of(element), AccessMode::write, "result");
    std::memset(result, 0, size_of(element));
    return;
  }
  const void* const place = pointer(settings.results + own_result_offset());
  submit(routine, inputs, {blas_scalar_at(place, "result", element)});
  submit_copy(api.runtime, {protocol::Target::blocking_call, library_stream(settings.stream)},
              linear_copy(result, place, size_of(element), cudaMemcpyDefault));
}

Element BlasCall::element_of(int type, std::string_view name) {
  switch (type) {
    case CUDA_R_32F:
      return Element::f32;
    case CUDA_R_64F:
      return Element::f64;
    case CUDA_R_16F:
      return Element::f16;
    case CUDA_R_16BF:
      return Element::bf16;
    case CUDA_R_8I:
      return Element::i8;
    case CUDA_R_32I:
      return Element::i32;
    case CUDA_C_32F:
    case CUDA_C_64F:
    case CUDA_C_16F:
    case CUDA_C_16BF:
    case CUDA_C_8I:
      unsupported("complex numbers in cuBLAS");
    default:
      api.refuse(kBlasNotSupported, value_text(name, type) + ", which is not a type that this function takes",
                 "pass the type of the elements, such as CUDA_R_32F for `float` or CUDA_R_16F for `half`");
  }
}

Operand blas_scalar_at(const void* pointer, std::string_view name, Element element, std::uint64_t count) {
  Operand operand = operand_at(pointer, name, element, {{{count, 1}}});
  operand.overlap = Operand::always;
  return operand;
}

Operand blas_constant(float value) {
  Operand operand = blas_scalar_at(nullptr, {}, Element::f32);
  operand.place = Operand::immediate;
  std::memcpy(operand.values.data(), &value, sizeof value);
  return operand;
}

Operand blas_vector(const BlasVector& vector, std::int64_t count, std::string_view name, Element element,
                    std::size_t axis) {
  Operand operand = operand_at(vector.data, name, element, {});
  const auto length = static_cast<std::uint64_t>(std::max<std::int64_t>(count, 0));
  operand.axes.at(axis) = {length, vector.increment};
  if (vector.increment < 0) {
    operand.address -= (length - 1) * static_cast<std::uint64_t>(vector.increment) * size_of(element);
  }
  return operand;
}

Operand scaled_by(std::uint8_t scalar, Operand input) {
  input.factor = scalar;
  return input;
}

Operand updated(Operand input) {
  input.overlap = Operand::if_same_elements;
  return input;
}

}  // namespace cudalab::host
