#include "framework/emulator/gpu/transfers.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>

#include "framework/emulator/calls/failure.hpp"
#include "framework/protocol/regions.hpp"
#include "framework/support/text.hpp"

namespace cudalab::emulator {
namespace {

using protocol::Extent;
using protocol::Region;

/// A shorter unwritten run may be a struct's padding.
constexpr std::uint64_t kShortestReportedRun = 16;

[[noreturn]] void fail_on_buffer(FindingKind kind, const Buffer& buffer, std::string reason, std::string help) {
  Finding finding{.kind = kind, .message = std::move(reason), .help = std::move(help)};
  add_history(finding, buffer);
  throw CallFailure(cudaErrorInvalidValue, std::move(finding));
}

[[noreturn]] void fail_on_pointer(std::string reason, std::string help) {
  throw CallFailure(cudaErrorInvalidValue,
                    {.kind = FindingKind::invalid_pointer, .message = std::move(reason), .help = std::move(help)});
}

void check_pitch(const Region& region, const Extent& extent, std::string_view role, bool of_copy) {
  const bool several_rows = extent.height > 1 || extent.depth > 1;
  if ((several_rows || (of_copy && region.pitch != 0)) && region.pitch < extent.width) {
    fail(of_copy && several_rows ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue,
         fmt::format("rows are {} bytes wide, but the {}'s pitch is only {}", extent.width, role, region.pitch),
         "a pitch is the distance between rows in bytes, not in elements");
  }
}

bool is_device_only(MemoryKind kind) { return !on_host(kind) && kind != MemoryKind::managed; }

/// Hardware lets a wrong direction pass where the device can reach a side that was called the device's.
void check_direction(std::uint32_t direction, CopyRecord kinds) {
  constexpr std::array<std::string_view, 4> kNames{"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                                   "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};
  if (direction == cudaMemcpyDefault) return;
  const bool wrong_source = (direction & 2) != 0 && kinds.from == MemoryKind::pageable;
  const bool wrong_destination = (direction & 1) != 0 && kinds.to == MemoryKind::pageable;
  if (!wrong_source && !wrong_destination) return;
  const std::size_t actual = (is_device_only(kinds.from) ? 2 : 0) + (is_device_only(kinds.to) ? 1 : 0);
  fail(cudaErrorInvalidValue,
       fmt::format("the direction is {}, but the {} is ordinary host memory", kNames.at(direction),
                   wrong_destination ? "destination" : "source"),
       actual == cudaMemcpyHostToHost
           ? "pass the pointer that cudaMalloc gave, not its address; copy to a variable with cudaMemcpyToSymbol"
           : fmt::format("the destination comes first; these pointers make it {}", kNames.at(actual)));
}

CopyDirection stated_direction(std::uint32_t kind) {
  switch (kind) {
    case cudaMemcpyHostToHost:
      return CopyDirection::host_to_host;
    case cudaMemcpyHostToDevice:
      return CopyDirection::host_to_device;
    case cudaMemcpyDeviceToHost:
      return CopyDirection::device_to_host;
    case cudaMemcpyDeviceToDevice:
      return CopyDirection::device_to_device;
    default:
      return CopyDirection::inferred;
  }
}

ByteSet bytes_in(std::uint64_t offset, const Region& region, const Extent& extent) {
  ByteSet bytes;
  for_each_row(region, extent, [&](std::uint64_t row, std::uint64_t) {
    bytes.append({offset + row, offset + row + extent.width});
  });
  return bytes;
}

}  // namespace

Transfers::Side Transfers::find_side(const Region& region, const Extent& extent, std::string_view role) {
  if (region.address == 0) {
    fail(cudaErrorInvalidValue, fmt::format("the {} is a null pointer", role),
         "allocate it first; a function that allocates must be given the pointer by reference");
  }
  const std::optional<std::uint64_t> span = span_of(region, extent);
  const bool in_windows = region.address >= memory::kDeviceWindow.begin && region.address < memory::kHostWindow.end;
  memory::Allocation* allocation =
      in_windows ? buffers_.space().nearest(region.address) : buffers_.live(region.address);
  if (!allocation) {
    if (in_windows) fail_on_pointer(fmt::format("the {} points into no allocation", role), "check its arithmetic");
    if (!span) fail(cudaErrorInvalidValue, "the size is larger than any memory", "check that it is not negative");
    return {};
  }
  const Buffer& buffer = allocation->buffer;
  if (buffer.released) {
    fail_on_buffer(FindingKind::use_after_free, buffer,
                   fmt::format("the {} is {}, which has been freed", role, describe(buffer)),
                   "free the buffer after the last call that uses it");
  }
  const std::uint64_t offset = region.address - buffer.address;
  if (!span || offset > buffer.size || *span > buffer.size - offset) {
    const auto first = static_cast<std::int64_t>(offset);
    fail_on_buffer(FindingKind::out_of_bounds, buffer,
                   span ? fmt::format("the {} is bytes {}..{} of {}", role, first,
                                      first + static_cast<std::int64_t>(*span) - 1, describe(buffer))
                        : fmt::format("the {} runs far past the end of {}", role, describe(buffer)),
                   "sizes count bytes and pointer offsets count elements; a last chunk may be shorter than the rest");
  }
  return {allocation, offset};
}

CopyRecord Transfers::check(const protocol::Copy& copy) {
  if (copy.direction > cudaMemcpyDefault) {
    fail(cudaErrorInvalidMemcpyDirection, fmt::format("{} is no cudaMemcpyKind", copy.direction));
  }
  if (is_empty(copy.extent)) return {};
  check_pitch(copy.to, copy.extent, "destination", true);
  check_pitch(copy.from, copy.extent, "source", true);
  const MemoryKind to = find_side(copy.to, copy.extent, "destination").kind();
  const CopyRecord kinds{find_side(copy.from, copy.extent, "source").kind(), to, stated_direction(copy.direction)};
  check_direction(copy.direction, kinds);
  if (copy.to_unmapped != 0 || copy.from_unmapped != 0) {
    fail_on_pointer(fmt::format("the {} is not {} bytes of the program's memory",
                                copy.to_unmapped != 0 ? "destination" : "source", packed_size(copy.extent)),
                    "check that the host buffer is allocated, not yet freed, and as large as the copy");
  }
  return kinds;
}

MemoryKind Transfers::check(const protocol::Fill& fill) {
  const std::uint32_t element = fill.element_bytes;
  if ((element != 1 && element != 2 && element != 4) || fill.extent.width % element != 0) {
    fail(cudaErrorInvalidValue, fmt::format("elements are {} bytes; they must be 1, 2 or 4", element));
  }
  if (is_empty(fill.extent)) return MemoryKind::device;
  check_pitch(fill.to, fill.extent, "destination", false);
  const MemoryKind kind = find_side(fill.to, fill.extent, "destination").kind();
  if (kind == MemoryKind::pageable) {
    fail(cudaErrorInvalidValue, "the destination is ordinary host memory",
         "pass the pointer that cudaMalloc gave, not its address; for host memory use memset");
  }
  return kind;
}

void Transfers::run(const CopyWork& work, OpId operation) try {
  const protocol::Copy& copy = work.request;
  if (is_empty(copy.extent)) return;
  const auto side = [&](MemoryKind kind, const Region& region, std::string_view role) {
    if (kind == MemoryKind::pageable) return Side{};
    const Side found = find_side(region, copy.extent, role);
    if (!found.allocation) fail_on_pointer(fmt::format("the {} is no longer registered", role), "unregister it later");
    return found;
  };
  const Side from = side(work.kinds.from, copy.from, "source");
  const Side to = side(work.kinds.to, copy.to, "destination");
  const bool to_host = !on_host(from.kind()) && !is_device_only(to.kind());
  const bool to_device = !is_device_only(from.kind()) && !on_host(to.kind());
  if (to_host) check_written(from, copy, operation);
  record(operation, from, copy.from, copy.extent, AccessMode::read, to_host);

  const std::uint64_t width = copy.extent.width;
  if (!to.allocation && from.allocation) work.staging->resize(packed_size(copy.extent));
  for_each_row(copy.from, copy.extent, [&](std::uint64_t row, std::uint64_t packed) {
    const std::uint64_t index = packed / width;
    const std::uint64_t source = from.offset + row;
    const std::uint64_t target =
        to.offset + index / copy.extent.height * copy.to.slice_pitch + index % copy.extent.height * copy.to.pitch;
    if (from.allocation && to.allocation) {
      memory::copy(*to.allocation, target, *from.allocation, {source, source + width});
      spoiler_.after_copy(*from.allocation, {source, source + width}, *to.allocation, target);
    } else if (from.allocation) {
      std::memcpy(work.staging->data() + packed, from.allocation->data + source, width);
      spoiler_.after_download(*from.allocation, {source, source + width}, work.staging->data() + packed);
    } else if (to.allocation) {
      std::memcpy(to.allocation->data + target, work.staging->data() + packed, width);
      to.allocation->mark_written({target, target + width});
      spoiler_.after_overwrite(*to.allocation, {target, target + width});
    }
  });
  record(operation, to, copy.to, copy.extent, AccessMode::write, to_device);
} catch (CallFailure& failure) {
  report_late(std::move(failure.finding), operation);
}

void Transfers::run(const protocol::Fill& fill, OpId operation) try {
  if (is_empty(fill.extent)) return;
  check(fill);
  const Side to = find_side(fill.to, fill.extent, "destination");
  const std::uint64_t width = fill.extent.width;
  for_each_row(fill.to, fill.extent, [&](std::uint64_t row, std::uint64_t) {
    std::byte* const data = to.allocation->data + to.offset + row;
    std::memcpy(data, &fill.value, fill.element_bytes);
    for (std::uint64_t done = fill.element_bytes; done < width; done *= 2) {
      std::memcpy(data + done, data, std::min(done, width - done));
    }
    to.allocation->mark_written({to.offset + row, to.offset + row + width});
    spoiler_.after_overwrite(*to.allocation, {to.offset + row, to.offset + row + width});
  });
  record(operation, to, fill.to, fill.extent, AccessMode::write, false);
} catch (CallFailure& failure) {
  report_late(std::move(failure.finding), operation);
}

void Transfers::report_late(Finding finding, OpId operation) {
  const Operation& late = journal_.operation(operation);
  finding.message = fmt::format("when {} runs, {}", describe(late), finding.message);
  if (late.at.known()) finding.locations.insert(finding.locations.begin(), {late.at, "issued here"});
  finding.operations = {operation};
  journal_.report(std::move(finding));
}

void Transfers::record(OpId operation, const Side& side, const Region& region, const Extent& extent, AccessMode mode,
                       bool with_values) {
  if (!side.allocation) return;
  Operation& transfer = journal_.operation(operation);
  Access& access = transfer.accesses.emplace_back(
      Access{side.allocation->id, mode, bytes_in(side.offset, region, extent), transfer.at});
  if (with_values && keep_values_) fill_values(access, transfer.at);
}

void Transfers::fill_values(Access& access, const SourceLine& at) {
  journal_.count_values(access.bytes.size(), at);
  const std::byte* const data = buffers_.space().at(access.buffer).data;
  access.values.reserve(access.bytes.size());
  access.bytes.for_each(
      [&](ByteRange range) { access.values.insert(access.values.end(), data + range.begin, data + range.end); });
}

void Transfers::keep_kernel_values(Operation& kernel) {
  spoiler_.after_kernel(kernel, buffers_.space());
  if (!keep_values_) return;
  for (Access& access : kernel.accesses) {
    const Buffer& buffer = buffers_.space().at(access.buffer).buffer;
    if (writes(access.mode) && seen_by_both(buffer.kind) && !buffer.released) fill_values(access, kernel.at);
  }
}

void Transfers::check_written(const Side& source, const protocol::Copy& copy, OpId operation) {
  const memory::Allocation& allocation = *source.allocation;
  if (allocation.all_written()) return;
  std::uint64_t unwritten = 0;
  std::optional<ByteRange> first, first_long;
  bytes_in(source.offset, copy.from, copy.extent).for_each([&](ByteRange row) {
    allocation.unwritten(row).for_each([&](ByteRange run) {
      unwritten += run.size();
      if (!first) first = run;
      if (!first_long && run.size() >= kShortestReportedRun) first_long = run;
    });
  });
  const bool wholly = unwritten == packed_size(copy.extent);
  if (!wholly && !first_long) return;
  const ByteRange shown = wholly ? *first : *first_long;
  Finding finding{
      .kind = FindingKind::uninitialized_read,
      .message = fmt::format("the download reads {} of {} that nothing wrote", counted(unwritten, "byte"),
                             describe(allocation.buffer)),
      .locations = located(journal_.operation(operation).at,
                           fmt::format("reads unwritten bytes {}..{}", shown.begin, shown.end - 1)),
      .help = wholly
                  ? "check that the kernel ran, and that it was given this buffer to write to"
                  : "make the kernels cover every element that is downloaded, or download only those that they write",
      .operations = {operation}};
  add_location(finding, allocation.unwritten_from, "a kernel loaded unwritten bytes here, and moved them there");
  add_history(finding, allocation.buffer);
  journal_.report(std::move(finding));
}

}  // namespace cudalab::emulator
