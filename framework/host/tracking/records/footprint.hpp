#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "framework/protocol/host_commands.hpp"
#include "framework/trace/byte_set.hpp"
#include "framework/trace/operation.hpp"

namespace cudalab::host {

struct AccessKind {
  AccessMode mode = AccessMode::read;
  bool is_volatile = false;  ///< Then the mode is an atomic one.

  bool operator==(const AccessKind&) const = default;
};

/// The exact addresses that one instruction has touched. A walk through an array, either way, only moves the ends of
/// one range; any other order costs a bit for each byte.
class Footprint {
 public:
  void add(ByteRange range) {
    if (range.begin <= latest_.end && range.end >= latest_.begin) {
      latest_ = {std::min(latest_.begin, range.begin), std::max(latest_.end, range.end)};
    } else {
      spill();
      latest_ = range;
    }
  }

  void remove(ByteRange range);

  /// Appends the addresses, ascending, with the other fields of `pattern`, and forgets them.
  void take(const protocol::AccessRun& pattern, std::vector<protocol::AccessRun>& runs);

 private:
  static constexpr std::uint64_t kPageBytes = 16384;
  using Page = std::array<std::uint64_t, kPageBytes / 64>;

  void spill();
  Page& page(std::uint64_t number);

  ByteRange latest_;
  std::unordered_map<std::uint64_t, Page> pages_;
  Page* last_page_ = nullptr;
  std::uint64_t last_number_ = 0;
};

}  // namespace cudalab::host
