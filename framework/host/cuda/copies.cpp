#include <cstring>

#include "framework/host/cuda/host_memory.hpp"
#include "framework/host/cuda/symbols.hpp"
#include "framework/host/cuda/work.hpp"
#include "framework/protocol/regions.hpp"

namespace cudalab::host {
namespace {

using protocol::Extent;
using protocol::Region;
using protocol::Target;

/// One side of a copy, as far as this process must move it.
struct CopySide {
  CopySide(const Region& region, const Extent& extent) : pageable(is_pageable(region.address)) {
    const std::optional<std::uint64_t> span = span_of(region, extent);
    reachable = pageable && span && *span > 0 && is_mapped(region.address, *span);
    if (reachable && *span == packed_size(extent)) in_one_piece = {pointer<std::byte*>(region.address), *span};
  }

  bool pageable = false;
  bool reachable = false;
  std::span<std::byte> in_one_piece;
};

Region region_in(const cudaPitchedPtr& memory, const cudaPos& position = {}) {
  const std::uint64_t slice_pitch = memory.pitch * memory.ysize;
  return {number(memory.ptr) + position.z * slice_pitch + position.y * memory.pitch + position.x, memory.pitch,
          slice_pitch};
}

protocol::Copy plane_copy(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t width,
                          std::size_t height, cudaMemcpyKind kind) {
  return {{}, {number(to), to_pitch}, {number(from), from_pitch}, {width, height}, kind};
}

cudaError_t copy_call(std::string_view name, Target target, const protocol::Copy& copy) {
  return Api::run(name, [&](Api& api) { submit_copy(api, target, copy); });
}

cudaError_t peer_copy_call(std::string_view name, Target target, const protocol::Copy& copy, int to, int from) {
  return Api::run(name, [&](Api& api) {
    api.check_device(to);
    api.check_device(from);
    submit_copy(api, target, copy);
  });
}

cudaError_t fill_call(std::string_view name, Target target, const Region& to, const Extent& extent, int value) {
  return forward(name, protocol::Fill{target, to, extent, static_cast<std::uint32_t>(value)});
}

void* place_in_variable(Api& api, const void* symbol, std::size_t offset, cudaMemcpyKind kind, cudaMemcpyKind usual) {
  const protocol::PointerDescription variable = find_variable(api, symbol);
  api.check(kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
            "the direction puts the variable on the host's side", cudaErrorInvalidMemcpyDirection);
  api.check(offset <= variable.size, "the offset, which counts bytes, is past the end of the variable");
  return pointer(variable.address + offset);
}

}  // namespace

std::vector<std::byte> gather(const Region& region, const Extent& extent) {
  std::vector<std::byte> packed(packed_size(extent));
  for_each_row(region, extent, [&](std::uint64_t row, std::uint64_t place) {
    std::memcpy(packed.data() + place, pointer(region.address + row), extent.width);
  });
  return packed;
}

void scatter(protocol::Bytes packed, const Region& region, const Extent& extent) {
  for_each_row(region, extent, [&](std::uint64_t row, std::uint64_t place) {
    std::memcpy(pointer(region.address + row), packed.data() + place, extent.width);
  });
}

protocol::Copy linear_copy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  return {{}, {number(to)}, {number(from)}, {size}, kind};
}

protocol::Copy volume_copy(Api& api, const cudaMemcpy3DParms* parameters) {
  const cudaMemcpy3DParms& given = api.at(parameters);
  if (given.srcArray || given.dstArray) unsupported("CUDA arrays");
  return {{},
          region_in(given.dstPtr, given.dstPos),
          region_in(given.srcPtr, given.srcPos),
          {given.extent.width, given.extent.height, given.extent.depth},
          given.kind};
}

protocol::Copy copy_to_variable(Api& api, const void* symbol, const void* from, std::size_t size, std::size_t offset,
                                cudaMemcpyKind kind) {
  return linear_copy(place_in_variable(api, symbol, offset, kind, cudaMemcpyHostToDevice), from, size, kind);
}

protocol::Copy copy_from_variable(Api& api, void* to, const void* symbol, std::size_t size, std::size_t offset,
                                  cudaMemcpyKind kind) {
  return linear_copy(to, place_in_variable(api, symbol, offset, kind, cudaMemcpyDeviceToHost), size, kind);
}

Handle submit_copy(Api& api, Target target, protocol::Copy copy) {
  const CopySide to(copy.to, copy.extent), from(copy.from, copy.extent);
  copy.target = target;
  copy.to_unmapped = to.pageable && !to.reachable;
  copy.from_unmapped = from.pageable && !from.reachable;
  const bool into_graph = target.kind >= Target::new_node;
  const bool may_be_captured = target.kind == Target::stream && target.handle != protocol::kLegacyStream;
  if ((to.pageable || from.pageable) && (into_graph || may_be_captured)) start_callback_thread();
  if (into_graph) return api.value(copy);

  const bool scattered_source = from.reachable && from.in_one_piece.empty();
  const std::vector<std::byte> gathered = scattered_source ? gather(copy.from, copy.extent) : std::vector<std::byte>();
  const Answer answer =
      api.ask(copy, scattered_source ? protocol::Bytes(gathered) : from.in_one_piece, to.in_one_piece);
  if (!answer.payload.empty()) scatter(answer.payload, copy.to, copy.extent);
  return 0;
}

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  return copy_call(__func__, blocking_call(), linear_copy(to, from, size, kind));
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_call(__func__, on_stream(stream), linear_copy(to, from, size, kind));
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, std::size_t size) {
  return peer_copy_call(__func__, blocking_call(), linear_copy(to, from, size, cudaMemcpyDeviceToDevice), to_device,
                        from_device);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, std::size_t size,
                                cudaStream_t stream) {
  return peer_copy_call(__func__, on_stream(stream), linear_copy(to, from, size, cudaMemcpyDeviceToDevice), to_device,
                        from_device);
}

cudaError_t cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t width,
                         std::size_t height, cudaMemcpyKind kind) {
  return copy_call(__func__, blocking_call(), plane_copy(to, to_pitch, from, from_pitch, width, height, kind));
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                              std::size_t width, std::size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_call(__func__, on_stream(stream), plane_copy(to, to_pitch, from, from_pitch, width, height, kind));
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
  return Api::run(__func__, [&](Api& api) { submit_copy(api, blocking_call(), volume_copy(api, parameters)); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
  return Api::run(__func__, [&](Api& api) { submit_copy(api, on_stream(stream), volume_copy(api, parameters)); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t size, std::size_t offset,
                               cudaMemcpyKind kind) {
  return Api::run(__func__, [&](Api& api) {
    submit_copy(api, blocking_call(), copy_to_variable(api, symbol, from, size, offset, kind));
  });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t size, std::size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return Api::run(__func__, [&](Api& api) {
    submit_copy(api, on_stream(stream), copy_to_variable(api, symbol, from, size, offset, kind));
  });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t size, std::size_t offset,
                                 cudaMemcpyKind kind) {
  return Api::run(__func__, [&](Api& api) {
    submit_copy(api, blocking_call(), copy_from_variable(api, to, symbol, size, offset, kind));
  });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t size, std::size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return Api::run(__func__, [&](Api& api) {
    submit_copy(api, on_stream(stream), copy_from_variable(api, to, symbol, size, offset, kind));
  });
}

cudaError_t cudaMemset(void* to, int value, std::size_t size) {
  return fill_call(__func__, blocking_call(), {number(to)}, {size}, value);
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t size, cudaStream_t stream) {
  return fill_call(__func__, on_stream(stream), {number(to)}, {size}, value);
}

cudaError_t cudaMemset2D(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height) {
  return fill_call(__func__, blocking_call(), {number(to), pitch}, {width, height}, value);
}

cudaError_t cudaMemset2DAsync(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height,
                              cudaStream_t stream) {
  return fill_call(__func__, on_stream(stream), {number(to), pitch}, {width, height}, value);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return fill_call(__func__, blocking_call(), region_in(to), {extent.width, extent.height, extent.depth}, value);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
  return fill_call(__func__, on_stream(stream), region_in(to), {extent.width, extent.height, extent.depth}, value);
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  return Api::run(__func__, [&](Api& api) { api.at(address) = pointer(find_variable(api, symbol).address); });
}

cudaError_t cudaGetSymbolSize(std::size_t* size, const void* symbol) {
  return Api::run(__func__, [&](Api& api) { api.at(size) = find_variable(api, symbol).size; });
}
}

}  // namespace cudalab::host
