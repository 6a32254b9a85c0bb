#pragma once

#include <cstdint>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "framework/protocol/requests.hpp"
#include "framework/ptx/launch.hpp"

namespace cudalab::lineage {

/// Zeros that cost nothing until they are touched.
class Image {
 public:
  explicit Image(std::uint64_t size);
  std::byte* data() const { return bytes_.get(); }

 private:
  std::unique_ptr<std::byte, memory::Free> bytes_;
};

/// All that is needed to run any launch of a program again once the program has ended: its arguments, and what each
/// operation wrote. The oldest writes are forgotten when they take too much memory.
class History {
 public:
  struct Launch {
    ptx::Launch launch;
    ptx::Machine machine;
  };

  explicit History(memory::AddressSpace& memory) : memory_(memory) {}

  /// Call it before each operation, and then the one of the next two that fits, if any.
  void before_operation();
  void before_launch(OpId id, const ptx::Launch& launch, const ptx::Machine& machine);
  void before_copy(OpId id, const protocol::Copy& copy);
  void after_operation(OpId id, const Operation& operation);
  /// An array of a lab in pageable memory, which has no Buffer.
  void name_host_array(std::string name, ByteRange addresses) { host_arrays_[std::move(name)] = addresses; }

  /// Whether the memory that this operation started from is still known.
  bool reaches(OpId id) const { return id >= oldest_; }
  /// Writes bytes of a buffer, as they were when operation `id` started, into `to`, which must hold zeros.
  void read(BufferId buffer, ByteRange bytes, OpId id, std::byte* to) const;
  /// Nothing if the history does not reach that far.
  std::optional<std::uint64_t> bits_before(BufferId buffer, ByteRange bytes, OpId id) const;

  memory::AddressSpace& memory() const { return memory_; }
  const std::map<OpId, Launch>& launches() const { return launches_; }
  const std::map<OpId, protocol::Copy>& copies() const { return copies_; }
  const std::map<std::string, ByteRange>& host_arrays() const { return host_arrays_; }

 private:
  struct Change {
    OpId seen_from = 0;  ///< The first operation that sees it.
    ByteSet bytes;
    std::vector<std::byte> values;
  };

  struct Contents {
    std::optional<Image> oldest;  ///< Before the first of `changes`. Zeros if there is none.
    std::deque<Change> changes;
    std::optional<Image> newest;  ///< Only of memory that host code can write too.
  };

  static void apply(const Change& change, ByteRange wanted, std::byte* to);
  void add_change(const memory::Allocation& allocation, ByteSet bytes, OpId seen_from);
  void notice_host_writes(const memory::Allocation& allocation, ByteRange bytes, OpId id);
  void forget_oldest();

  memory::AddressSpace& memory_;
  std::deque<Contents> contents_;  ///< By BufferId.
  std::deque<BufferId> changed_;   ///< The buffer of each Change, the oldest first.
  std::set<BufferId> shared_with_kernels_;
  std::uint64_t held_bytes_ = 0;
  OpId oldest_ = 0;
  std::map<OpId, Launch> launches_;
  std::map<OpId, protocol::Copy> copies_;
  std::map<std::string, ByteRange> host_arrays_;
};

/// The words of a launch's arguments that may be pointers.
std::vector<std::uint64_t> pointers_in(const ptx::Launch& launch);

}  // namespace cudalab::lineage
