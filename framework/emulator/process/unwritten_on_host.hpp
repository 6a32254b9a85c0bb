#pragma once

#include <deque>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "framework/detectors/runtime/unwritten_uses.hpp"
#include "framework/protocol/frame.hpp"
#include "framework/trace/interval_map.hpp"

namespace cudalab::emulator {

/// Tells the student's process which bytes of its memory hold unwritten device bytes. That process follows them from
/// there, and sends their tag back when host code reads them or uploads them again.
class UnwrittenOnHost {
 public:
  /// `bytes` of `source` now lie at `address` on the host. `copied_at` is unknown if a kernel wrote them there itself.
  void note_arrival(std::uint64_t address, const memory::Allocation& source, ByteRange bytes,
                    const SourceLine& copied_at);
  void note_written(ByteRange addresses);
  /// What the student's process has not been told yet.
  std::vector<protocol::HostRangeState> take_states() { return std::exchange(unsent_, {}); }

  /// Throws BadCommand for a tag that was never sent.
  detectors::UnwrittenBytes& tagged(std::uint64_t tag);

 private:
  using Key = std::tuple<BufferId, const memory::UnwrittenRead*, SourceLine>;

  std::deque<detectors::UnwrittenBytes> sources_;  ///< Indexed by the tag, less one.
  std::map<Key, std::uint64_t> tags_;
  IntervalMap<bool> ever_tagged_;  ///< By address. It covers whole transfers, so that it stays small.
  std::vector<protocol::HostRangeState> unsent_;
};

}  // namespace cudalab::emulator
