#include "framework/detectors/kernel/races/extern_arrays.hpp"

namespace cudalab::detectors {

void ExternArrays::follow(const ptx::WarpAccess& access, const AccessRecord& record, Evidence& evidence) {
  const std::uint8_t name = access.extern_array;
  const std::uint32_t name_bit = 1U << name % 32;
  const auto read = [&](const Byte& byte, std::uint64_t offset, unsigned lane) {
    if (name == 0 || byte.name == 0 || byte.name == name) return;
    if ((byte.names & name_bit) == 0) {
      evidence.shares_extern_names = true;
      return;
    }
    const AccessRecord store{.site = byte.site,
                             .block = record.block,
                             .warp = static_cast<std::uint8_t>(byte.thread / kWarpSize),
                             .kind = ptx::AccessKind::store};
    evidence.races.add({.earlier = {store, byte.thread % kWarpSize},
                        .later = {record, lane},
                        .address = offset,
                        .width = access.width,
                        .hazard = Hazard::extern_overwrite,
                        .related_site = byte.overwritten_site});
  };
  const auto write = [&](Byte& byte, unsigned lane) {
    byte = {.site = record.site,
            .overwritten_site = byte.name == name ? byte.overwritten_site : byte.site,
            .thread = static_cast<std::uint16_t>(record.warp * kWarpSize + lane),
            .name = name,
            .names = byte.names | name_bit};
  };

  for_each_lane(access.lanes, [&](unsigned lane) {
    const std::uint64_t start = access.offsets[lane];
    if (start + access.width > bytes_.size()) bytes_.resize(start + access.width);
    for (std::uint32_t i = 0; i < access.width; ++i) {
      if (record.kind != ptx::AccessKind::store && (access.used_bytes >> i & 1) != 0)
        read(bytes_[start + i], start + i, lane);
      if (record.writes()) write(bytes_[start + i], lane);
    }
  });
}

}  // namespace cudalab::detectors
