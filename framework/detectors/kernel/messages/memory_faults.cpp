#include <fmt/format.h>

#include "framework/detectors/kernel/messages/fault_wording.hpp"
#include "framework/support/text.hpp"

namespace cudalab::detectors {
namespace {

bool has_target(const ptx::Fault& fault) { return fault.allocation != nullptr || fault.object != nullptr; }

/// "the shared array `tile` (1024 bytes)".
std::string describe_target(const ptx::Fault& fault) {
  if (fault.allocation != nullptr) return describe(fault.allocation->buffer);
  if (fault.object != nullptr) {
    return fmt::format("{} ({})", object_name(*fault.object, fault.space), counted(fault.object->size, "byte"));
  }
  return fmt::format("{} memory", space_name(fault.space));
}

/// "reads index 12 (bytes 48..51) of `tile`".
std::string describe_access(const ptx::Fault& fault) {
  if (fault.width == 0) return "passes it to `printf`, which reads it";
  if (!has_target(fault)) return fmt::format("{} {}", verb_for(fault.access), counted(fault.width, "byte"));
  std::string text = fmt::format("{} {}", verb_for(fault.access), element_at(fault.offset, fault.width));
  if (fault.allocation != nullptr) return fmt::format("{} of {}", text, short_name(fault.allocation->buffer));
  return fault.object->name.empty() ? text : fmt::format("{} of `{}`", text, fault.object->name);
}

bool is_dynamic_shared(const ptx::Fault& fault, const DiagnosticContext& context) {
  return fault.space == ptx::Space::shared && fault.object != nullptr && !context.shared_objects.empty() &&
         fault.object->offset == context.shared_objects.back().offset &&
         fault.object->size == context.dynamic_shared_bytes;
}

std::string out_of_bounds_help(const ptx::Fault& fault, const DiagnosticContext& context) {
  if (fault.wrapped) {
    return "the index is unsigned, like `threadIdx.x`, so a value below 0 becomes a very large number. Store the index "
           "in an `int`, and check that it is at least 0";
  }
  if (fault.offset < 0) {
    return "check that the index is at least 0 before you use it. For example, the first element has no neighbour at "
           "`i - 1`";
  }
  if (is_dynamic_shared(fault, context) && fault.object->size == 0) {
    return "pass the size of the `extern __shared__` array, in bytes, as the third argument of the launch: "
           "`kernel<<<blocks, threads, bytes>>>`";
  }
  if (fault.space == ptx::Space::shared && fault.block != 0) {
    return "each block has its own copy of a shared array. Index it with `threadIdx`, not with the thread's index in "
           "the whole grid";
  }
  if (is_dynamic_shared(fault, context)) {
    return "make the third argument of the launch large enough for every index. It is a number of bytes, not of "
           "elements";
  }
  if (fault.space != ptx::Space::global) {
    return "make the array large enough for every index, or check the index before you use it";
  }
  return "check the index before you use it, as in `if (i < n)`. Also check that `n` is the length of this buffer, and "
         "that you gave the buffer's size in bytes when you allocated it";
}

std::string uninitialized_help(const ptx::Fault& fault) {
  if (fault.space == ptx::Space::local) {
    return "give it a value where you declare it, as in `= 0` or `= {}`. If the threads of a block should fill this "
           "array together, declare it `__shared__`";
  }
  if (fault.space == ptx::Space::shared && fault.access == ptx::AccessKind::atomic) {
    return "shared memory does not start at 0. Set it to 0 and call `__syncthreads()` before the first atomic";
  }
  if (fault.space == ptx::Space::shared) {
    return "shared memory does not start at 0. Write every element that is read later, also in the threads that are "
           "past the end of the data";
  }
  return "`cudaMalloc` does not set memory to 0. Before the launch, fill everything that the kernel reads with "
         "`cudaMemcpy` or `cudaMemset`. Their sizes are in bytes, not in elements";
}

Finding with_line_of_free(Finding finding, const ptx::Fault& fault) {
  if (fault.allocation != nullptr && fault.allocation->buffer.released_at.known()) {
    finding.locations.push_back({fault.allocation->buffer.released_at, "frees it"});
  }
  return finding;
}

}  // namespace

Finding explain_out_of_bounds(const ptx::Fault& fault, const DiagnosticContext& context) {
  const std::string_view side = fault.offset < 0 ? "before the start of" : "past the end of";
  return fault_finding(fault, context,
                       {.kind = FindingKind::out_of_bounds,
                        .problem = fmt::format("a thread {} {} {}", verb_for(fault.access),
                                               has_target(fault) ? side : "outside its", describe_target(fault)),
                        .action = describe_access(fault),
                        .help = out_of_bounds_help(fault, context)});
}

Finding explain_use_after_free(const ptx::Fault& fault, const DiagnosticContext& context) {
  FaultText text{
      .kind = FindingKind::use_after_free,
      .problem = fmt::format("a thread {} {} after it was freed", verb_for(fault.access), describe_target(fault)),
      .action = describe_access(fault),
      .help =
          "free the memory only after its last use. If a destructor frees it, check whether the object is copied, "
          "because the destructor of the copy frees the memory too"};
  return with_line_of_free(fault_finding(fault, context, std::move(text)), fault);
}

Finding explain_double_free(const ptx::Fault& fault, const DiagnosticContext& context) {
  FaultText text{.kind = FindingKind::use_after_free,
                 .problem = fmt::format("a thread frees {} a second time", describe_target(fault)),
                 .action = "frees it a second time",
                 .help = "let only one thread call `free` for this pointer, and only once"};
  return with_line_of_free(fault_finding(fault, context, std::move(text)), fault);
}

Finding explain_foreign_free(const ptx::Fault& fault, const DiagnosticContext& context) {
  return fault_finding(fault, context,
                       {.kind = FindingKind::invalid_pointer,
                        .problem = "a thread frees memory that did not come from `malloc` in a kernel",
                        .action = "frees it",
                        .help = "pass `free` exactly the pointer that `malloc` returned. Memory from `cudaMalloc` must "
                                "be freed with `cudaFree` in host code"});
}

Finding explain_bad_call(const ptx::Fault& fault, const DiagnosticContext& context) {
  return fault_finding(fault, context,
                       {.kind = FindingKind::invalid_pointer,
                        .problem = "a thread calls a function through a pointer that does not point to device code",
                        .action = "calls it",
                        .help = "take the address of the function in device code, not in host code. Create an object "
                                "that has virtual functions in device code too"});
}

Finding explain_invalid_pointer(const ptx::Fault& fault, const DiagnosticContext& context) {
  // The address is not shown: a host pointer differs from run to run, and a report must not.
  constexpr std::uint64_t kNearNull = 1 << 22;
  const std::string_view verb = verb_for(fault.access);
  if (fault.address < kNearNull) {
    return fault_finding(
        fault, context,
        {.kind = FindingKind::invalid_pointer,
         .problem = fmt::format("a thread {} through a null pointer", verb),
         .action = describe_access(fault),
         .help = "check that you allocate the memory before the launch, and that the allocation "
                 "succeeds. `malloc` in a kernel returns a null pointer when the device heap is full"});
  }
  Finding finding =
      fault_finding(fault, context,
                    {.kind = FindingKind::invalid_pointer,
                     .problem = fmt::format("a thread {} through a pointer that the device cannot use", verb),
                     .action = describe_access(fault),
                     .help = "a kernel cannot use ordinary host memory. Copy the data to a buffer from `cudaMalloc`, "
                             "and pass that buffer. Do the same for pointers inside structs"});
  finding.notes.emplace_back(
      "a host address can also reach a kernel through a reference parameter, through a `__device__` variable that host "
      "code passes as an argument, or through an object with virtual functions that host code created");
  return finding;
}

Finding explain_misaligned(const ptx::Fault& fault, const DiagnosticContext& context) {
  return fault_finding(
      fault, context,
      {.kind = FindingKind::misaligned_access,
       .problem = fmt::format("a thread {} {} of {} at an address that is not a multiple of {}", verb_for(fault.access),
                              counted(fault.width, "byte"), describe_target(fault), fault.width),
       .action = describe_access(fault),
       .help = fmt::format("cast a pointer to a type of {0} bytes only when the address is a multiple of {0}. Add "
                           "padding so that it is, or access the elements one at a time",
                           fault.width)});
}

Finding explain_uninitialized(const ptx::Fault& fault, const DiagnosticContext& context) {
  if (fault.width == 0) {
    return fault_finding(fault, context,
                         {.kind = FindingKind::uninitialized_read,
                          .problem = "a thread uses a variable that was never given a value",
                          .action = "uses it here",
                          .help = uninitialized_help(fault)});
  }
  Finding finding = fault_finding(
      fault, context,
      {.kind = FindingKind::uninitialized_read,
       .problem = fmt::format("a thread uses a value from {} that nothing has written", describe_target(fault)),
       .action = describe_access(fault),
       .help = uninitialized_help(fault)});
  context.locate(finding, fault.other_site, "the value, or one computed from it, is used here");
  return finding;
}

}  // namespace cudalab::detectors
