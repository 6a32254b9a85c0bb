#include "framework/host/memory/checks.hpp"

#include <array>
#include <string_view>
#include <utility>

#include "framework/host/connection/client.hpp"
#include "framework/host/connection/connection.hpp"
#include "framework/host/memory/device_variables.hpp"
#include "framework/host/memory/heap.hpp"
#include "framework/host/memory/unwritten.hpp"
#include "framework/host/memory/variable_bounds.hpp"
#include "framework/host/tracking/host_thread.hpp"
#include "framework/protocol/regions.hpp"

namespace cudalab::host {
namespace {

/// False when this thread has lately reported this state at this instruction. A loop may repeat one mistake millions of
/// times, and finding its call stack is slow.
bool is_new(const void* caller, ByteState state) {
  constinit thread_local std::array<std::pair<const void*, ByteState>, 61> reported{};
  auto& slot =
      reported[(reinterpret_cast<std::uintptr_t>(caller) + static_cast<std::uint8_t>(state)) % reported.size()];
  return std::exchange(slot, {caller, state}) != std::pair(caller, state);
}

/// The first byte that makes the access wrong, whatever it does with the data. An access that only runs into the front
/// of some block began outside the heap, so we know nothing about it.
std::optional<ShadowMemory::Run> first_bad_run(ByteRange range) {
  for (auto run = shadow.first_run(range); run; run = shadow.first_run({run->range.end, range.end})) {
    if (is_unwritten(run->state)) continue;
    const bool related = run->range.begin == range.begin || run->state == ByteState::after_block;
    return related ? run : std::nullopt;
  }
  return std::nullopt;
}

/// `subject` is "host code" or "the copy".
MemoryError heap_error(std::string_view subject, ByteRange range, AccessMode mode, std::uint64_t bad_address) {
  const HeapBlock block = heap_block_near(bad_address);
  const std::string verb = writes(mode) ? "writes" : "reads";
  const auto offset = [&](std::uint64_t address) {
    return std::to_string(static_cast<std::int64_t>(address - block.range.begin));
  };
  const std::string bytes =
      range.size() == 1 ? "byte " + offset(range.begin) : "bytes " + offset(range.begin) + ".." + offset(range.end - 1);
  const std::string allocation = "a host allocation of " + std::to_string(block.range.size()) + " bytes";
  MemoryError error{.message = std::string(subject) + " " + verb + " ",
                    .note = verb + " " + bytes,
                    .allocated_at = block.allocated_at,
                    .freed_at = block.freed_at};
  if (block.is_freed) {
    error.kind = FindingKind::use_after_free;
    error.message += allocation + " after it was freed";
    error.help =
        "free the memory only after its last use. A std::vector frees its memory when it goes out of scope, and also "
        "when it grows";
  } else {
    error.message += bytes + " of " + allocation;
    error.help =
        "compare the index or the size with what was allocated. malloc and copies count bytes, so n floats need "
        "n * sizeof(float)";
  }
  return error;
}

/// The read is a use of unwritten bytes when at least `shortest_use` of them are in a row.
void check_read(ByteRange range, std::uint64_t shortest_use, const void* caller) {
  if (!shadow.first_run(range)) return;
  check_bounds(range, AccessMode::read, caller);
  shadow.remove_markers(range);
  for (auto run = shadow.first_run(range); run; run = shadow.first_run({run->range.end, range.end})) {
    if (!is_unwritten(run->state) || run->range.size() < shortest_use) continue;
    if (is_new(caller, run->state)) report_unwritten_read(*run);
    return;
  }
}

}  // namespace

void report(const MemoryError& error, protocol::CallSiteId site, Then then) {
  const RuntimeScope scope;
  const std::string text = error.message + "\n" + error.note + "\n" + error.help;
  send(protocol::HostFinding{.kind = static_cast<std::uint64_t>(error.kind),
                             .allocated_at = error.allocated_at,
                             .freed_at = error.freed_at,
                             .ends_run = then == Then::end_run},
       std::as_bytes(std::span(text)), site);
  if (then == Then::go_on) return;
  connection().flush();
  flush_and_exit();
}

void check_bounds(ByteRange range, AccessMode mode, const void* caller) {
  const std::optional<ShadowMemory::Run> bad = first_bad_run(range);
  if (!bad) return;
  const RuntimeScope scope;
  if (bad->state == ByteState::device_variable) return on_device_variable_access(bad->range.begin, mode);
  if (!writes(mode) && !is_new(caller, bad->state)) return;
  report(heap_error("host code", range, mode, bad->range.begin), current_call_site(),
         writes(mode) ? Then::end_run : Then::go_on);
}

void check_special_access(ByteRange range, AccessMode mode, const void* caller) {
  if (!thread_local_state.in_runtime) check_bulk_access(range, mode, caller);
}

void check_bulk_access(ByteRange range, AccessMode mode, const void* caller) {
  // Fewer unwritten bytes than this, among written ones, may be the padding of a struct.
  constexpr std::uint64_t kShortestUse = 16;
  if (!writes(mode)) return check_read(range, std::min(range.size(), kShortestUse), caller);
  if (!shadow.first_run(range)) return;
  check_bounds(range, mode, caller);
  shadow.mark_written(range);
}

void check_struct_read(ByteRange range, const void* caller) { check_read(range, range.size(), caller); }

std::optional<MemoryError> check_copy(const protocol::Region& region, const protocol::Extent& extent, AccessMode mode) {
  // All rows are in one block, so the gaps between them must be in it too.
  const ByteRange range{region.address, region.address + span_of(region, extent).value_or(0)};
  const std::optional<ShadowMemory::Run> bad = first_bad_run(range);
  if (!bad || bad->state == ByteState::device_variable) return check_variable_bounds(range, mode);
  const RuntimeScope scope;
  return heap_error("the copy", range, mode, bad->range.begin);
}

}  // namespace cudalab::host
