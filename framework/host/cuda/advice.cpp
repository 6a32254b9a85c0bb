#include "framework/host/cuda/advice.hpp"

#include <mutex>
#include <span>

#include "framework/host/never_destroyed.hpp"
#include "framework/trace/interval_map.hpp"

namespace cudalab::host {
namespace {

/// A place is a GPU's number, cudaCpuDeviceId, or cudaInvalidDeviceId for none.
struct Advice {
  bool read_mostly = false;
  int preferred = cudaInvalidDeviceId, prefetched = cudaInvalidDeviceId;
  std::uint32_t accessed_by = 0;  ///< A bit for each place: see `bit_of`.
};

struct AdvisedRanges {
  std::mutex mutex;
  IntervalMap<Advice> by_address;
};

int place_of(cudaMemLocation location) {
  return location.type == cudaMemLocationTypeDevice ? location.id : cudaCpuDeviceId;
}

std::uint32_t bit_of(int place) { return protocol::only(place == cudaCpuDeviceId ? kMostGpus : place); }

ByteRange advised_pages(const void* address, std::size_t size) {
  constexpr std::uint64_t kPageBytes = 4096;
  return {number(address) & -kPageBytes, (number(address) + size + kPageBytes - 1) & -kPageBytes};
}

template <class Change>
void change_advice(const void* address, std::size_t size, Change change) {
  auto& ranges = never_destroyed<AdvisedRanges>();
  const std::lock_guard held(ranges.mutex);
  ranges.by_address.update(advised_pages(address, size), change);
}

/// What holds for every page of the range.
Advice common_advice(Api& api, const void* address, std::size_t size) {
  api.check(size > 0, "the size of the range is 0");
  api.ask(protocol::AdviseManaged{number(address), size});
  auto& ranges = never_destroyed<AdvisedRanges>();
  const std::lock_guard held(ranges.mutex);
  std::optional<Advice> common;
  ranges.by_address.read(advised_pages(address, size), [&](ByteRange, const Advice& part) {
    if (!common) common = part;
    common->read_mostly = common->read_mostly && part.read_mostly;
    common->accessed_by &= part.accessed_by;
    if (common->preferred != part.preferred) common->preferred = cudaInvalidDeviceId;
    if (common->prefetched != part.prefetched) common->prefetched = cudaInvalidDeviceId;
  });
  return common.value_or(Advice());
}

int location_type_of(int place) {
  if (place == cudaInvalidDeviceId) return cudaMemLocationTypeInvalid;
  return place == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
}

void list_places(std::uint32_t bits, std::span<int> places) {
  std::ranges::fill(places, cudaInvalidDeviceId);
  std::size_t count = 0;
  for (GpuId bit = 0; bit <= kMostGpus && count < places.size(); ++bit) {
    if ((bits & protocol::only(bit)) != 0) places[count++] = bit == kMostGpus ? cudaCpuDeviceId : static_cast<int>(bit);
  }
}

void give_advice(Api& api, const Advice& advice, cudaMemRangeAttribute attribute, void* data, std::size_t size) {
  int& value = api.at(static_cast<int*>(data));
  const bool is_list = attribute == cudaMemRangeAttributeAccessedBy;
  api.check(size == sizeof value || (is_list && size > 0 && size % sizeof value == 0),
            "the size of the result must be 4 bytes, or a multiple of that for cudaMemRangeAttributeAccessedBy");
  if (is_list) return list_places(advice.accessed_by, {&value, size / sizeof value});
  const std::pair<cudaMemRangeAttribute, int> values[] = {
      {cudaMemRangeAttributeReadMostly, advice.read_mostly ? 1 : 0},
      {cudaMemRangeAttributePreferredLocation, advice.preferred},
      {cudaMemRangeAttributePreferredLocationId, advice.preferred},
      {cudaMemRangeAttributePreferredLocationType, location_type_of(advice.preferred)},
      {cudaMemRangeAttributeLastPrefetchLocation, advice.prefetched},
      {cudaMemRangeAttributeLastPrefetchLocationId, advice.prefetched},
      {cudaMemRangeAttributeLastPrefetchLocationType, location_type_of(advice.prefetched)},
  };
  const auto* const found = std::ranges::find(values, attribute, &std::pair<cudaMemRangeAttribute, int>::first);
  api.check(found != std::end(values), "there is no such attribute");
  value = found->second;
}

}  // namespace

void note_advice(const void* address, std::size_t size, cudaMemoryAdvise advice, cudaMemLocation location) {
  change_advice(address, size, [&](Advice& range) {
    if (advice == cudaMemAdviseSetReadMostly) range.read_mostly = true;
    if (advice == cudaMemAdviseUnsetReadMostly) range.read_mostly = false;
    if (advice == cudaMemAdviseSetPreferredLocation) range.preferred = place_of(location);
    if (advice == cudaMemAdviseUnsetPreferredLocation) range.preferred = cudaInvalidDeviceId;
    if (advice == cudaMemAdviseSetAccessedBy) range.accessed_by |= bit_of(place_of(location));
    if (advice == cudaMemAdviseUnsetAccessedBy) range.accessed_by &= ~bit_of(place_of(location));
  });
}

void note_prefetch(const void* address, std::size_t size, cudaMemLocation location) {
  change_advice(address, size, [&](Advice& range) { range.prefetched = place_of(location); });
}

void forget_advice(const void* address, std::size_t size) {
  change_advice(address, size, [](Advice& range) { range = {}; });
}

extern "C" {

cudaError_t cudaMemRangeGetAttribute(void* data, std::size_t data_size, cudaMemRangeAttribute attribute,
                                     const void* address, std::size_t size) {
  return Api::run(__func__,
                  [&](Api& api) { give_advice(api, common_advice(api, address, size), attribute, data, data_size); });
}

cudaError_t cudaMemRangeGetAttributes(void** data, std::size_t* data_sizes, cudaMemRangeAttribute* attributes,
                                      std::size_t count, const void* address, std::size_t size) {
  return Api::run(__func__, [&](Api& api) {
    const Advice advice = common_advice(api, address, size);
    for (std::size_t i = 0; i < count; ++i) {
      give_advice(api, advice, (&api.at(attributes))[i], (&api.at(data))[i], (&api.at(data_sizes))[i]);
    }
  });
}
}

}  // namespace cudalab::host
