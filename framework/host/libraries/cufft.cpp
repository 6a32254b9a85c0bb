// cuFFT's functions. Our transforms need no work area, so its size is always kFftWorkBytes and it is never used.
#include <library_types.h>

#include <array>
#include <atomic>

#include "framework/host/libraries/fft_plan.hpp"
#include "framework/host/never_destroyed.hpp"

namespace cudalab::host {
namespace {

constexpr LibraryVersion kFftVersion = CUDART_VERSION >= 13000 ? LibraryVersion{12, 0, 0} : LibraryVersion{11, 3, 0};
constexpr std::size_t kFftWorkBytes = 0;
constexpr int kFftForward = -1, kFftInverse = 1;

/// A cufftHandle is a small number. A destroyed plan keeps its entry, so that the emulator can explain a later use.
struct FftPlan {
  Handle handle = 0;
  bool destroyed = false;
  std::optional<FftShape> shape;
  cudaStream_t stream = nullptr;
};

HandleSettings<FftPlan>& fft_plans() { return never_destroyed<HandleSettings<FftPlan>>(); }

template <class Use>
int with_plan(std::string_view function, int number, Use use) {
  return LibraryApi::run(Library::cufft, function, [&](LibraryApi& api) {
    FftPlan* const plan = fft_plans().find(number);
    if (!plan || plan->destroyed) api.refuse_handle(kFftInvalidPlan, plan ? plan->handle : number);
    use(api, *plan);
  });
}

int create_plan(std::string_view function, int* result, std::optional<FftShape> shape) {
  return LibraryApi::run(Library::cufft, function, [&](LibraryApi& api) {
    static std::atomic<int> last_number = 0;
    api.require_pointer(kFftInvalidValue, result, "plan");
    if (shape) shape->check(api);
    const Handle handle = api.runtime.value(protocol::CreateLibraryHandle{Library::cufft});
    const int number = ++last_number;
    fft_plans().add(number, {.handle = handle, .shape = std::move(shape)});
    api.give(kFftInvalidValue, result, number, "plan");
  });
}

int make_plan(std::string_view function, int number, const FftShape& shape, std::size_t* work_size) {
  return with_plan(function, number, [&](LibraryApi& api, FftPlan& plan) {
    if (plan.shape) api.refuse(kFftInvalidPlan, "the plan has already been made", "create a new plan with cufftCreate");
    shape.check(api);
    if (work_size) api.give(kFftInvalidValue, work_size, kFftWorkBytes, "workSize");
    plan.shape = shape;
  });
}

int estimate_work(std::string_view function, const FftShape& shape, std::size_t* work_size) {
  return LibraryApi::run(Library::cufft, function, [&](LibraryApi& api) {
    shape.check(api);
    api.give(kFftInvalidValue, work_size, kFftWorkBytes, "workSize");
  });
}

template <class Size>
struct ManySide {
  const Size* embedding;
  Size stride, distance;
};

template <class Size>
FftShape shape_of_many(int rank, const Size* sizes, ManySide<Size> input, ManySide<Size> output, int type, Size batch) {
  const auto listed = [&](const Size* numbers) {
    return numbers && rank >= 1 && rank <= 3 ? std::vector<std::int64_t>(numbers, numbers + rank)
                                             : std::vector<std::int64_t>();
  };
  return {listed(sizes),
          type,
          batch,
          {listed(input.embedding), input.stride, input.distance},
          {listed(output.embedding), output.stride, output.distance}};
}

/// From two cudaDataTypes.
int fft_type_of(int input, int output) {
  constexpr auto kTypes = std::to_array<std::array<int, 3>>({{CUDA_C_32F, CUDA_C_32F, kC2C},
                                                             {CUDA_R_32F, CUDA_C_32F, kR2C},
                                                             {CUDA_C_32F, CUDA_R_32F, kC2R},
                                                             {CUDA_C_64F, CUDA_C_64F, kZ2Z},
                                                             {CUDA_R_64F, CUDA_C_64F, kD2Z},
                                                             {CUDA_C_64F, CUDA_R_64F, kZ2D}});
  if (is_one_of<int>(input, {CUDA_R_16F, CUDA_C_16F, CUDA_R_16BF, CUDA_C_16BF})) unsupported("cuFFT in half precision");
  for (const auto& [from, to, type] : kTypes) {
    if (from == input && to == output) return type;
  }
  return 0;
}

/// Without a `type`, the plan's own is meant.
int execute_plan(std::string_view function, int number, std::optional<int> type, const void* input, void* output,
                 int direction) {
  return with_plan(function, number, [&](LibraryApi& api, const FftPlan& plan) {
    if (!plan.shape)
      api.refuse(kFftInvalidPlan, "the plan has no size yet",
                 "after cufftCreate, call a function such as cufftMakePlan1d");
    const FftShape& shape = *plan.shape;
    if (type && *type != shape.type) {
      api.refuse(kFftInvalidType, "the plan was made for another type of transform",
                 "call the function of the plan's type, such as cufftExecR2C for CUFFT_R2C. The way back needs a plan "
                 "of its own");
    }
    api.require_pointer(kFftInvalidValue, input, "idata");
    api.require_pointer(kFftInvalidValue, output, "odata");
    if (shape.is_real(FftSide::input)) direction = kFftForward;
    if (shape.is_real(FftSide::output)) direction = kFftInverse;
    if (direction != kFftForward && direction != kFftInverse) {
      api.refuse(kFftInvalidValue, value_text("direction", direction), "pass CUFFT_FORWARD or CUFFT_INVERSE");
    }
    const protocol::Operand from = shape.operand(FftSide::input, input, input == output),
                            to = shape.operand(FftSide::output, output, input == output);
    if ((from.address | to.address) % (2 * size_of(from.element)) != 0) {
      api.refuse(kFftInvalidValue, "`idata` or `odata` does not start at a multiple of the size of a complex number",
                 "cuFFT needs this for real data too, so start at an even element");
    }
    api.submit({.handle = plan.handle,
                .stream = library_stream(plan.stream),
                .routine = direction == kFftForward ? protocol::Routine::forward_fft : protocol::Routine::inverse_fft},
               {from}, {to});
  });
}

}  // namespace

// Each way to give a shape has four functions. `parameters` is a list in parentheses.
#define CUDALAB_UNWRAP(...) __VA_ARGS__
#define CUDALAB_FFT_PLANS(form, parameters, ...)                                                                 \
  int cufftPlan##form(int* plan, CUDALAB_UNWRAP parameters) { return create_plan(__func__, plan, __VA_ARGS__); } \
  int cufftMakePlan##form(int plan, CUDALAB_UNWRAP parameters, std::size_t* work) {                              \
    return make_plan(__func__, plan, __VA_ARGS__, work);                                                         \
  }                                                                                                              \
  int cufftEstimate##form(CUDALAB_UNWRAP parameters, std::size_t* work) {                                        \
    return estimate_work(__func__, __VA_ARGS__, work);                                                           \
  }                                                                                                              \
  int cufftGetSize##form(int, CUDALAB_UNWRAP parameters, std::size_t* work) {                                    \
    return estimate_work(__func__, __VA_ARGS__, work);                                                           \
  }

extern "C" {

CUDALAB_FFT_PLANS(1d, (int nx, int type, int batch), FftShape{{nx}, type, batch})
CUDALAB_FFT_PLANS(2d, (int nx, int ny, int type), FftShape{{nx, ny}, type})
CUDALAB_FFT_PLANS(3d, (int nx, int ny, int nz, int type), FftShape{{nx, ny, nz}, type})
CUDALAB_FFT_PLANS(Many,
                  (int rank, int* n, int* inembed, int istride, int idist, int* onembed, int ostride, int odist,
                   int type, int batch),
                  shape_of_many<int>(rank, n, {inembed, istride, idist}, {onembed, ostride, odist}, type, batch))

int cufftMakePlanMany64(int plan, int rank, std::int64_t* n, std::int64_t* inembed, std::int64_t istride,
                        std::int64_t idist, std::int64_t* onembed, std::int64_t ostride, std::int64_t odist, int type,
                        std::int64_t batch, std::size_t* work) {
  return make_plan(
      __func__, plan,
      shape_of_many<std::int64_t>(rank, n, {inembed, istride, idist}, {onembed, ostride, odist}, type, batch), work);
}

int cufftXtMakePlanMany(int plan, int rank, std::int64_t* n, std::int64_t* inembed, std::int64_t istride,
                        std::int64_t idist, int input_type, std::int64_t* onembed, std::int64_t ostride,
                        std::int64_t odist, int output_type, std::int64_t batch, std::size_t* work,
                        int /*execution_type*/) {
  const int type = fft_type_of(input_type, output_type);
  return make_plan(
      __func__, plan,
      shape_of_many<std::int64_t>(rank, n, {inembed, istride, idist}, {onembed, ostride, odist}, type, batch), work);
}

int cufftCreate(int* plan) { return create_plan(__func__, plan, std::nullopt); }

int cufftDestroy(int number) {
  return with_plan(__func__, number, [](LibraryApi& api, FftPlan& plan) {
    plan.destroyed = true;
    api.runtime.ask(protocol::DestroyLibraryHandle{Library::cufft, plan.handle, plan.shape.has_value()});
  });
}

int cufftSetStream(int number, cudaStream_t stream) {
  return with_plan(__func__, number, [&](LibraryApi&, FftPlan& plan) { plan.stream = stream; });
}

int cufftGetSize(int number, std::size_t* work) {
  return with_plan(__func__, number,
                   [&](LibraryApi& api, FftPlan&) { api.give(kFftInvalidValue, work, kFftWorkBytes, "workSize"); });
}
int cufftSetAutoAllocation(int number, int /*automatic*/) {
  return with_plan(__func__, number, [](LibraryApi&, FftPlan&) {});
}
int cufftSetWorkArea(int number, void* /*area*/) {
  return with_plan(__func__, number, [](LibraryApi&, FftPlan&) {});
}

int cufftExecC2C(int plan, void* in, void* out, int direction) {
  return execute_plan(__func__, plan, kC2C, in, out, direction);
}
int cufftExecZ2Z(int plan, void* in, void* out, int direction) {
  return execute_plan(__func__, plan, kZ2Z, in, out, direction);
}
int cufftExecR2C(int plan, void* in, void* out) { return execute_plan(__func__, plan, kR2C, in, out, kFftForward); }
int cufftExecD2Z(int plan, void* in, void* out) { return execute_plan(__func__, plan, kD2Z, in, out, kFftForward); }
int cufftExecC2R(int plan, void* in, void* out) { return execute_plan(__func__, plan, kC2R, in, out, kFftInverse); }
int cufftExecZ2D(int plan, void* in, void* out) { return execute_plan(__func__, plan, kZ2D, in, out, kFftInverse); }
int cufftXtExec(int plan, void* in, void* out, int direction) {
  return execute_plan(__func__, plan, std::nullopt, in, out, direction);
}

int cufftGetVersion(int* version) {
  return LibraryApi::run(Library::cufft, __func__, [&](LibraryApi& api) {
    api.give(kFftInvalidValue, version, kFftVersion.major * 1000 + kFftVersion.minor * 100 + kFftVersion.patch,
             "version");
  });
}

int cufftGetProperty(int type, int* value) {
  return LibraryApi::run(Library::cufft, __func__,
                         [&](LibraryApi& api) { give_property(api, kFftInvalidType, kFftVersion, type, value); });
}
}

}  // namespace cudalab::host
