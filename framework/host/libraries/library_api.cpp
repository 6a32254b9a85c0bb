#include "framework/host/libraries/library_api.hpp"

#include <library_types.h>

#include <array>
#include <vector>

#include "framework/host/tracking/accesses.hpp"

namespace cudalab::host {
namespace {

using protocol::RefuseLibraryCall;

struct LibraryFailure : std::exception {
  explicit LibraryFailure(int status) : code(status) {}
  int code;
};

/// What each library returns when CUDA fails: EXECUTION_FAILED, LAUNCH_FAILURE and EXEC_FAILED.
constexpr std::array kRuntimeFailures{13, 201, 6};

std::string argument_text(std::string_view name) { return std::string("its argument `").append(name).append("`"); }

}  // namespace

int LibraryApi::run_erased(Library library, std::string_view function, void* body, void (*call)(void*, LibraryApi&)) {
  int status = 0;
  Api::run(function, [&](Api& api) {
    LibraryApi own(api, library);
    own.runtime_failure = kRuntimeFailures.at(static_cast<std::size_t>(library));
    try {
      call(body, own);
    } catch (const LibraryFailure& failure) {
      status = failure.code;
    } catch (const ApiFailure&) {
      status = own.runtime_failure;
    }
  });
  return status;
}

void LibraryApi::fail(LibraryStatus status, RefuseLibraryCall request, const std::string& text) {
  request.library = library_;
  status.name.copy(request.status.data(), request.status.size());
  runtime.ask(request, protocol::text_bytes(text));
  throw LibraryFailure(status.code);
}

void LibraryApi::refuse(LibraryStatus status, const std::string& reason, std::string_view help) {
  fail(status, {.cause = RefuseLibraryCall::argument}, (reason + '\n').append(help));
}

void LibraryApi::refuse_pointer(LibraryStatus status, const std::string& reason, std::string_view help) {
  fail(status, {.cause = RefuseLibraryCall::pointer}, (reason + '\n').append(help));
}

void LibraryApi::refuse_handle(LibraryStatus status, Handle handle) {
  fail(status, {.cause = RefuseLibraryCall::bad_handle, .handle = handle}, {});
}

void LibraryApi::require_pointer(LibraryStatus status, const void* pointer, std::string_view name) {
  if (!pointer) refuse(status, argument_text(name) + " is a null pointer", "check how this pointer gets its value");
}

void LibraryApi::use_on_host(LibraryStatus status, const void* pointer, std::size_t size, AccessMode mode,
                             std::string_view name, std::string_view help) {
  require_pointer(status, pointer, name);
  if (number(pointer) - memory::kDeviceWindow.begin < memory::kDeviceWindow.size()) {
    refuse_pointer(status, argument_text(name) + " points to device memory, but the library uses it on the host", help);
  }
  check_bulk_access(range_of(pointer, size), mode, nullptr);
  record_bulk_access(range_of(pointer, size), mode, nullptr);
}

void LibraryApi::submit(protocol::CallLibrary call, std::initializer_list<protocol::Operand> inputs,
                        std::initializer_list<protocol::Operand> outputs) {
  std::vector<protocol::Operand> operands(inputs);
  operands.insert(operands.end(), outputs);
  call.inputs = static_cast<std::uint16_t>(inputs.size());
  runtime.ask(call, std::as_bytes(std::span(operands)));
}

protocol::Operand operand_at(const void* address, std::string_view name, protocol::Element element,
                             const protocol::Axes& axes) {
  protocol::Operand operand{.address = number(address), .axes = axes, .element = element};
  name.copy(operand.name.data(), operand.name.size());
  return operand;
}

std::string value_text(std::string_view name, std::int64_t value) {
  return std::string("`").append(name).append("` is ").append(std::to_string(value));
}

void give_property(LibraryApi& call, LibraryStatus invalid, const LibraryVersion& version, int property, int* value) {
  if (property < MAJOR_VERSION || property > PATCH_LEVEL) {
    call.refuse(invalid, value_text("type", property), "pass MAJOR_VERSION, MINOR_VERSION or PATCH_LEVEL");
  }
  call.give(invalid, value, std::array{version.major, version.minor, version.patch}.at(property), "value");
}

}  // namespace cudalab::host
