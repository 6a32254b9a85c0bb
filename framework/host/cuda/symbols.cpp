#include "framework/host/cuda/symbols.hpp"

#include <map>
#include <mutex>

#include "framework/host/cuda/host_memory.hpp"
#include "framework/host/memory/device_variables.hpp"
#include "framework/host/never_destroyed.hpp"
#include "framework/host/tracking/call_stack.hpp"
#include "framework/protocol/plugin/device_unit.hpp"

namespace cudalab::host {
namespace {

struct Registered {
  std::uint64_t module = 0;
  const char* symbol = nullptr;
};

struct Registry {
  std::mutex mutex;
  std::map<const void*, Registered> functions, variables;
  std::map<std::pair<const void*, GpuId>, KnownKernel> kernels;
};

/// The handle that nvcc's code holds for a module is its key.
Registered registered_in(void** module, const char* symbol) { return {number(module), symbol}; }

void remember(std::map<const void*, Registered> Registry::*table, const void* address, Registered entry) {
  auto& registry = never_destroyed<Registry>();
  const std::lock_guard held(registry.mutex);
  (registry.*table).emplace(address, entry);
}

template <class Key, class Entry>
const Entry* look_up(std::map<Key, Entry> Registry::*table, const Key& address) {
  auto& registry = never_destroyed<Registry>();
  const std::lock_guard held(registry.mutex);
  const auto found = (registry.*table).find(address);
  return found == (registry.*table).end() ? nullptr : &found->second;
}

KnownKernel ask_for_kernel(Api& api, const void* function) {
  const Registered* entry = look_up(&Registry::functions, function);
  api.check(entry != nullptr, "the function is not a __global__ function", cudaErrorInvalidResourceHandle);
  const Answer answer = api.ask(protocol::FindKernel{entry->module}, protocol::text_bytes(entry->symbol));
  protocol::Reader reader(answer.payload);
  const auto description = reader.take<protocol::KernelDescription>();
  return {entry->symbol, answer.reply.value, description, reader.take_all<protocol::ParameterSlot>()};
}

protocol::PointerDescription ask_for_variable(Api& api, Registered entry) {
  return api.describe<protocol::PointerDescription>(protocol::FindVariable{entry.module},
                                                    protocol::text_bytes(entry.symbol));
}

}  // namespace

const KnownKernel& find_kernel(Api& api, const void* function) {
  const std::pair key(function, api.device());
  if (const KnownKernel* known = look_up(&Registry::kernels, key)) return *known;
  KnownKernel kernel = ask_for_kernel(api, function);
  auto& registry = never_destroyed<Registry>();
  const std::lock_guard held(registry.mutex);
  return registry.kernels.emplace(key, std::move(kernel)).first->second;
}

protocol::KernelDescription describe_kernel(Api& api, const void* function) {
  return ask_for_kernel(api, function).description;
}

protocol::PointerDescription find_variable(Api& api, const void* symbol) {
  const Registered* entry = look_up(&Registry::variables, symbol);
  api.check(entry != nullptr,
            "the symbol is not a __device__ or __constant__ variable. Pass the variable itself, without & or quotes",
            cudaErrorInvalidSymbol);
  return ask_for_variable(api, *entry);
}

extern "C" {

void** __cudaRegisterFatBinary(void* binary) {
  const auto& unit = *static_cast<const protocol::UnitDescriptor*>(binary);
  if (unit.magic != protocol::UnitDescriptor::kMagic) unsupported("a library that NVIDIA's nvcc has compiled");
  if (!in_plugin(number(binary))) unsupported("kernels in a library that is opened with dlopen");
  return pointer<void**>(protocol::module_key(unit.id, offset_in_plugin(number(binary)) >> protocol::kImageShift));
}

void __cudaRegisterFatBinaryEnd(void** /*module*/) {}
void __cudaUnregisterFatBinary(void** /*module*/) {}
char __cudaInitModule(void** /*module*/) { return 1; }

void __cudaRegisterFunction(void** module, const char* function, char* /*device_function*/, const char* symbol,
                            int /*thread_limit*/, uint3* /*thread*/, uint3* /*block*/, dim3* /*block_size*/,
                            dim3* /*grid_size*/, int* /*warp_size*/) {
  remember(&Registry::functions, function, registered_in(module, symbol));
}

void __cudaRegisterVar(void** module, char* variable, char* /*device_address*/, const char* symbol, int /*external*/,
                       std::size_t size, int /*constant*/, int /*global*/) {
  remember(&Registry::variables, variable, registered_in(module, symbol));
  add_device_variable({number(variable), number(variable) + size}, symbol);
}

/// Host code reaches a __managed__ variable through the pointer at `variable`.
void __cudaRegisterManagedVar(void** module, void** variable, char* /*device_address*/, const char* symbol,
                              int /*external*/, std::size_t /*size*/, int /*constant*/, int /*global*/) {
  const Registered entry = registered_in(module, symbol);
  Api::run("cudaGetSymbolAddress", [&](Api& api) {
    const protocol::PointerDescription found = ask_for_variable(api, entry);
    map_host_memory(found.address, found.size);
    *variable = pointer(found.address);
    remember(&Registry::variables, *variable, entry);
  });
}
}

}  // namespace cudalab::host
