#include <fmt/format.h>

#include "framework/detectors/kernel/messages/explain.hpp"
#include "framework/support/text.hpp"

namespace cudalab::detectors {
namespace {

/// Words for one fault. Each function gives the finding that it would be alone.
class FaultWording {
 public:
  FaultWording(const ptx::Fault& fault, const Scene& scene)
      : fault_(fault), scene_(scene), thread_(scene.thread_name(fault.block, fault.thread)) {}

  Finding finding() const {
    using enum ptx::FaultKind;
    switch (fault_.kind) {
      case out_of_bounds:
        return overrun();
      case use_after_free:
        return after_free(fmt::format("a thread {} {} after it was freed", verb_for(fault_.access), target()), act(),
                          "free it only after its last use; if a destructor frees it, look for a copy of its owner");
      case double_free:
        return after_free(fmt::format("a thread frees {} a second time", target()), "frees it a second time",
                          "let one thread free it, once");
      case foreign_free:
        return at_site(FindingKind::invalid_pointer, "a thread frees memory that `malloc` in a kernel did not give",
                       "frees it",
                       "pass `free` the very pointer that `malloc` gave; what `cudaMalloc` gave is for `cudaFree`");
      case bad_call:
        return at_site(FindingKind::invalid_pointer, "a thread calls through a pointer that is not a device function's",
                       "calls it",
                       "take a function's address, and construct an object with virtual functions, in device code");
      case invalid_pointer:
        return bad_pointer();
      case misaligned:
        return misalignment();
      case uninitialized:
        return unwritten();
      case absent_lane:
        return undefined_shuffle();
      case barrier_divergence:
        return divergence();
      case assertion:
        return at_site(FindingKind::api_error, fmt::format("the assertion `{}` fails", fault_.detail), "fails it",
                       "find out why it is false for this thread; the launch stops, and every later call returns "
                       "`cudaErrorAssert`");
      case trap:
        return at_site(
            FindingKind::api_error, with_detail("a thread traps"), "stops the launch here",
            scene_.in_toolkit(fault_.site)
                ? "look for `__trap()`, or a `grid.sync()` in a launch not made with `cudaLaunchCooperativeKernel`"
                : "look for `__trap()`, or a function that ends without `return`");
      case deadlock:
        return at_site(FindingKind::timeout, with_detail("threads wait for each other for ever"), "waits here",
                       "every thread that a barrier or the mask of a `_sync` call names must reach it");
      case budget_spent:
        return at_site(FindingKind::timeout, with_detail("the instruction budget runs out"), "was still running here",
                       "check that the loop's condition becomes false for every thread, and that its step is never 0");
      case limit:
        return at_site(FindingKind::limit, with_detail("a limit is passed"), "passes it here",
                       "use less; a limit that has a name can also be raised");
      case unsupported:
        break;
    }
    return at_site(FindingKind::unsupported, fmt::format("{} is not supported by the emulator", fault_.detail),
                   "reaches it here",
                   "this is no mistake of yours; `docs/cuda-support.md` says what the emulator runs");
  }

 private:
  Finding at_site(FindingKind kind, std::string_view what, std::string_view act, std::string help) const {
    Finding finding{.kind = kind, .message = fmt::format("in `{}`, {}", scene_.kernel, what), .help = std::move(help)};
    scene_.locate(finding, fault_.site, fmt::format("{} {}", thread_, act));
    return finding;
  }

  std::string with_detail(std::string_view what) const {
    return fault_.detail.empty() ? std::string(what) : fmt::format("{}: {}", what, fault_.detail);
  }

  bool has_target() const { return fault_.allocation != nullptr || fault_.object != nullptr; }

  std::string target() const {
    if (fault_.allocation != nullptr) return describe(fault_.allocation->buffer);
    if (fault_.object != nullptr) {
      return fmt::format("{} ({})", object_name(*fault_.object, fault_.space), counted(fault_.object->size, "byte"));
    }
    constexpr std::array<std::string_view, 4> kSpaces{"global", "shared", "local", "constant"};
    return fmt::format("{} memory", kSpaces.at(static_cast<std::size_t>(fault_.space)));
  }

  std::string act() const {
    if (fault_.width == 0) return "has `printf` read it";
    if (!has_target()) return fmt::format("{} {}", verb_for(fault_.access), counted(fault_.width, "byte"));
    std::string text = fmt::format("{} {}", verb_for(fault_.access), element_at(fault_.offset, fault_.width));
    if (fault_.allocation != nullptr) return fmt::format("{} of {}", text, short_name(fault_.allocation->buffer));
    return fault_.object->name.empty() ? text : fmt::format("{} of `{}`", text, fault_.object->name);
  }

  bool is_dynamic_shared() const {
    return fault_.space == ptx::Space::shared && fault_.object != nullptr && !scene_.shared_objects.empty() &&
           fault_.object->offset == scene_.shared_objects.back().offset &&
           fault_.object->size == scene_.dynamic_shared_bytes;
  }

  std::string overrun_help() const {
    if (fault_.wrapped) {
      return "the index is unsigned, as `threadIdx.x` is, so it wraps round below 0: make it an `int` before you test "
             "it";
    }
    if (fault_.offset < 0) return "guard the first elements, which have no neighbour below them";
    if (is_dynamic_shared() && fault_.object->size == 0) {
      return "give the size of an `extern __shared__` array, in bytes, as the launch's third argument";
    }
    if (fault_.space == ptx::Space::shared && fault_.block != 0) {
      return "each block has a shared array of its own: index it with `threadIdx`, not with the grid-wide index";
    }
    if (is_dynamic_shared()) return "the launch's third argument is in bytes, and must cover every index that is used";
    if (fault_.space != ptx::Space::global) return "make the array large enough for every index, or bound the index";
    return "guard the access, as in `if (i < n)`, and check that `n` is this buffer's length and its size is in bytes";
  }

  Finding overrun() const {
    const std::string_view where = fault_.offset < 0 ? "before the start of" : "past the end of";
    const std::string what =
        fmt::format("a thread {} {} {}", verb_for(fault_.access), has_target() ? where : "outside its", target());
    return at_site(FindingKind::out_of_bounds, what, act(), overrun_help());
  }

  Finding after_free(std::string_view what, std::string_view act, std::string help) const {
    Finding finding = at_site(FindingKind::use_after_free, what, act, std::move(help));
    if (fault_.allocation != nullptr && fault_.allocation->buffer.released_at.known()) {
      finding.locations.push_back({fault_.allocation->buffer.released_at, "frees it"});
    }
    return finding;
  }

  Finding bad_pointer() const {
    // The address is not shown: a host pointer differs from run to run, and a report must not.
    constexpr std::uint64_t kNearNull = 1 << 22;
    const std::string_view verb = verb_for(fault_.access);
    if (fault_.address < kNearNull) {
      return at_site(FindingKind::invalid_pointer, fmt::format("a thread {} through a null pointer", verb), act(),
                     "check that the pointer is allocated before the launch, and that the allocation succeeded; a "
                     "`malloc` in a kernel gives null when its heap is full");
    }
    Finding finding =
        at_site(FindingKind::invalid_pointer,
                fmt::format("a thread {} through a pointer that the device cannot use", verb), act(),
                "a kernel cannot reach ordinary host memory: copy the data to a `cudaMalloc` buffer and pass that, "
                "pointers inside structs too");
    finding.notes.emplace_back(
        "a reference parameter, a `__device__` variable named in host code, and an object with virtual functions that "
        "the host made, all hold host addresses too");
    return finding;
  }

  Finding misalignment() const {
    const std::string what =
        fmt::format("a thread {} {} of {} at an address that is not a multiple of {}", verb_for(fault_.access),
                    counted(fault_.width, "byte"), target(), fault_.width);
    return at_site(FindingKind::misaligned_access, what, act(),
                   fmt::format("cast to a wider type only at a multiple of its {} bytes: pad the rows, or take the "
                               "elements one by one",
                               fault_.width));
  }

  std::string unwritten_help() const {
    if (fault_.space == ptx::Space::local) {
      return "give it a value where it is declared, as in `= 0` or `= {}`; but an array that a block's threads fill "
             "together must be `__shared__`";
    }
    if (fault_.space == ptx::Space::shared && fault_.access == ptx::AccessKind::atomic) {
      return "shared memory starts with leftovers: clear it, and call `__syncthreads()`, before the first atomic";
    }
    if (fault_.space == ptx::Space::shared) {
      return "shared memory starts with leftovers: write every element that is read, in threads past the end of the "
             "data too";
    }
    return "`cudaMalloc` does not clear memory: before the launch, copy to or `cudaMemset` all that is read, padding "
           "too; their sizes are in bytes";
  }

  Finding unwritten() const {
    if (fault_.width == 0) {
      return at_site(FindingKind::uninitialized_read, "a thread uses a variable that was never given a value",
                     "uses it here", unwritten_help());
    }
    Finding finding = at_site(FindingKind::uninitialized_read,
                              fmt::format("a thread uses a value from {} that nothing has written", target()), act(),
                              unwritten_help());
    scene_.locate(finding, fault_.other_site, "the value, or one computed from it, is used here");
    return finding;
  }

  Finding undefined_shuffle() const {
    return at_site(FindingKind::undefined_shuffle, "a result depends on a shuffle from a lane that takes no part in it",
                   "reads a lane that has returned, is outside the mask or is beyond the block",
                   "keep all 32 lanes in the call, and give those with no element a neutral value such as 0");
  }

  Finding divergence() const {
    Finding finding =
        at_site(FindingKind::barrier_divergence, "threads of one block wait at different barriers", "waits here",
                "move `__syncthreads()` out of the branch or loop, so that all threads reach the same one");
    scene_.locate(finding, fault_.other_site, scene_.thread_name(fault_.block, fault_.other_thread) + " waits here");
    finding.notes.emplace_back("a barrier in conditional code is defined only if the whole block takes the same way");
    return finding;
  }

  const ptx::Fault& fault_;
  const Scene& scene_;
  std::string thread_;
};

}  // namespace

Finding explain_faults(std::span<const ptx::Fault> faults, const Scene& scene) {
  Finding finding = FaultWording(faults.front(), scene).finding();
  for (const ptx::Fault& fault : faults.subspan(1)) {
    const Finding repeat = FaultWording(fault, scene).finding();
    if (scene.line_of(fault.site).known()) scene.locate(finding, fault.site, repeat.locations.front().note);
  }
  return finding;
}

Finding explain_endless_wait(ptx::Site site, const Scene& scene) {
  Finding finding{.kind = FindingKind::timeout,
                  .message = fmt::format("`{}` waits for ever for a value that nothing will write", scene.kernel),
                  .help =
                      "check that whoever is to write it can run: work queued behind this kernel, and host code "
                      "that waits for it, cannot"};
  scene.locate(finding, site, "its threads spin here");
  return finding;
}

Finding explain_overflow(const Scene& scene) {
  return {.kind = FindingKind::limit,
          .message = fmt::format("`{}` touches too much memory in one launch to be checked for races", scene.kernel),
          .help = "run it on a smaller input"};
}

}  // namespace cudalab::detectors
