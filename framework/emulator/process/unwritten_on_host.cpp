#include "framework/emulator/process/unwritten_on_host.hpp"

#include "framework/protocol/reader.hpp"

namespace cudalab::emulator {

void UnwrittenOnHost::note_written(ByteRange addresses) {
  if (sources_.empty()) return;
  ever_tagged_.read(addresses, [&](ByteRange part, bool tagged) {
    if (tagged) unsent_.push_back({.address = part.begin, .size = part.size()});
  });
}

void UnwrittenOnHost::note_arrival(std::uint64_t address, const memory::Allocation& source, ByteRange bytes,
                                   const SourceLine& copied_at) {
  const ByteRange addresses{address, address + bytes.size()};
  note_written(addresses);
  const ByteSet holes = source.unwritten(bytes);
  if (holes.empty()) return;
  ever_tagged_.assign(addresses, true);
  holes.for_each([&](ByteRange hole) {
    std::shared_ptr<memory::UnwrittenRead> read = source.first_read(hole);
    const auto [entry, is_new] = tags_.try_emplace({source.id, read.get(), copied_at}, sources_.size() + 1);
    if (is_new) sources_.push_back({source.buffer, hole, std::move(read), copied_at});
    unsent_.push_back({.address = address + (hole.begin - bytes.begin), .size = hole.size(), .tag = entry->second});
  });
}

detectors::UnwrittenBytes& UnwrittenOnHost::tagged(std::uint64_t tag) {
  protocol::require(tag >= 1 && tag <= sources_.size(), "unwritten bytes have an unknown tag");
  return sources_[tag - 1];
}

}  // namespace cudalab::emulator
