#include "framework/host/memory/device_variables.hpp"

#include <link.h>

#include <algorithm>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "framework/host/connection/client.hpp"
#include "framework/host/memory/checks.hpp"
#include "framework/host/never_destroyed.hpp"
#include "framework/host/tracking/host_thread.hpp"
#include "framework/support/names.hpp"

namespace cudalab::host {
namespace {

struct DeviceVariable {
  ByteRange placeholder;
  std::string name;
  std::optional<protocol::CallSiteId> assigned_at;  ///< Set while an assignment waits to be reported.
};

struct DeviceVariables {
  std::mutex mutex;
  std::vector<DeviceVariable> all;

  /// Also stops checking the variable's placeholder.
  DeviceVariable* take(std::uint64_t address) {
    for (DeviceVariable& variable : all) {
      if (address - variable.placeholder.begin >= variable.placeholder.size()) continue;
      shadow.set(variable.placeholder, ByteState::plain);
      return &variable;
    }
    return nullptr;
  }
};

DeviceVariables& device_variables() { return never_destroyed<DeviceVariables>(); }

bool is_read_only(std::uint64_t address) {
  const auto holds = [](dl_phdr_info* object, std::size_t /*size*/, void* wanted) -> int {
    const std::uint64_t offset = *static_cast<std::uint64_t*>(wanted) - object->dlpi_addr;
    return std::ranges::any_of(std::span(object->dlpi_phdr, object->dlpi_phnum), [&](const auto& segment) {
      return segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0 && offset - segment.p_vaddr < segment.p_memsz;
    });
  };
  return dl_iterate_phdr(holds, &address) != 0;
}

/// The placeholder of a const variable has the right value, and host code may read it. Any other holds zeros.
bool holds_real_value(ByteRange placeholder) {
  constexpr std::uint64_t kBytesLookedAt = 4096;
  const std::span bytes(reinterpret_cast<const char*>(placeholder.begin), std::min(placeholder.size(), kBytesLookedAt));
  return is_read_only(placeholder.begin) || std::ranges::any_of(bytes, [](char byte) { return byte != 0; });
}

}  // namespace

void add_device_variable(ByteRange placeholder, const char* symbol) {
  const RuntimeScope scope;
  std::string name = demangled(symbol);
  const auto is_in = [&](const char* library) { return name.find(library) != std::string::npos; };
  if (holds_real_value(placeholder) || is_in("thrust::") || is_in("cub::") || is_in("cuda::")) return;
  shadow.set(placeholder, ByteState::device_variable);
  const std::lock_guard held(device_variables().mutex);
  device_variables().all.push_back({placeholder, std::move(name)});
}

void on_device_variable_access(std::uint64_t address, AccessMode mode) {
  const RuntimeScope scope;
  const std::lock_guard held(device_variables().mutex);
  DeviceVariable* variable = device_variables().take(address);
  if (variable == nullptr) return;
  if (writes(mode)) {
    variable->assigned_at = current_call_site();
    return;
  }
  report(
      {.kind = FindingKind::invalid_pointer,
       .message = "host code reads `" + variable->name + "`, which is a __device__ or __constant__ variable",
       .note = "this reads a placeholder on the host, not the value on the device",
       .help = "copy the value to a host variable with cudaMemcpyFromSymbol, or declare the variable as __managed__"},
      current_call_site(), Then::go_on);
}

void allow_placeholder_at(std::uint64_t address) {
  const std::lock_guard held(device_variables().mutex);
  if (DeviceVariable* variable = device_variables().take(address)) variable->assigned_at.reset();
}

void report_device_variable_assignments() {
  const RuntimeScope scope;
  const std::lock_guard held(device_variables().mutex);
  for (DeviceVariable& variable : device_variables().all) {
    const std::optional<protocol::CallSiteId> site = std::exchange(variable.assigned_at, std::nullopt);
    if (!site) continue;
    report(
        {.kind = FindingKind::invalid_pointer,
         .message = "host code assigns to `" + variable.name + "`, which is a __device__ or __constant__ variable",
         .note = "this changes a placeholder on the host, and kernels do not see the new value",
         .help = "put the value in a host variable, and copy that to `" + variable.name + "` with cudaMemcpyToSymbol"},
        *site, Then::go_on);
  }
}

}  // namespace cudalab::host
