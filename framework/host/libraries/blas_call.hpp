#pragma once

#include <library_types.h>

#include <type_traits>

#include "framework/host/libraries/library_api.hpp"

namespace cudalab::host {

using protocol::Element;
using protocol::Operand;
using protocol::Routine;

inline constexpr LibraryStatus kBlasNotInitialized{1, "CUBLAS_STATUS_NOT_INITIALIZED"},
    kBlasInvalidValue{7, "CUBLAS_STATUS_INVALID_VALUE"}, kBlasMappingError{11, "CUBLAS_STATUS_MAPPING_ERROR"},
    kBlasNotSupported{15, "CUBLAS_STATUS_NOT_SUPPORTED"};

/// The values of cublasMath_t that change a result. Its one flag is not part of them.
enum class BlasMath : int { tensor_op = 1, tf32 = 3 };
inline constexpr int kBlasMathFlag = 16;

struct BlasSettings {
  std::uint64_t results = 0;  ///< See protocol::kResultAreaBytes.
  cudaStream_t stream = nullptr;
  int pointer_mode = 0, math_mode = 0, atomics_mode = 0;
};

HandleSettings<BlasSettings>& blas_handles();

/// A vector as a program passes it. With a negative increment, `data` is the place of its last element.
struct BlasVector {
  const void* data = nullptr;
  std::int64_t increment = 1;
};

/// A call that has a live cuBLAS handle.
struct BlasCall {
  /// Runs `routine` with the arguments, unless the handle is bad.
  template <class... Parameters>
  static int run(std::string_view function, Handle handle, void (*routine)(BlasCall&, Parameters...),
                 std::type_identity_t<Parameters>... arguments) {
    return LibraryApi::run(Library::cublas, function, [&](LibraryApi& entered) {
      BlasCall call(entered, handle);
      routine(call, arguments...);
    });
  }

  BlasCall(LibraryApi& of, Handle given);

  bool scalars_on_host() const { return settings.pointer_mode == 0; }
  BlasMath math() const { return static_cast<BlasMath>(settings.math_mode & ~kBlasMathFlag); }

  /// An input such as `alpha`, from where the pointer mode says.
  Operand scalar(const void* pointer, std::string_view name, Element element, std::uint64_t count = 1);
  /// Checks a scalar that the host reads or writes.
  void use_scalar_on_host(const void* pointer, std::size_t size, AccessMode mode, std::string_view name);

  void submit(Routine routine, std::initializer_list<Operand> inputs, std::initializer_list<Operand> outputs,
              protocol::Narrowing narrowing = protocol::Narrowing::none);
  /// For a routine whose one output is a scalar. If that is for the host, the call waits for it.
  void submit_for_result(Routine routine, std::initializer_list<Operand> inputs, void* result, Element element);

  /// The type of the elements, for the functions that take one. Complex types are unsupported.
  Element element_of(int type, std::string_view name);

  LibraryApi& api;
  Handle handle;
  BlasSettings& settings;
};

Operand blas_scalar_at(const void* pointer, std::string_view name, Element element, std::uint64_t count = 1);
Operand blas_constant(float value);
/// `axis` is 0 for a column and 1 for a row.
Operand blas_vector(const BlasVector& vector, std::int64_t count, std::string_view name, Element element,
                    std::size_t axis = 0);
/// The input is not read if the call's scalar of this number is 0.
Operand scaled_by(std::uint8_t scalar, Operand input);
/// The input may be exactly the output.
Operand updated(Operand input);

}  // namespace cudalab::host
