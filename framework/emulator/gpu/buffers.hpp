#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "framework/emulator/calls/handles.hpp"
#include "framework/emulator/process/shared_file.hpp"
#include "framework/memory/address_space.hpp"

namespace cudalab::emulator {

/// Makes and releases buffers of every kind, within the run's limits.
class Buffers {
 public:
  Buffers(Journal& journal, const Limits& limits, std::uint64_t card_bytes, int shared_descriptor);

  memory::AddressSpace& space() { return space_; }
  /// The allocation that holds `address`, unless it is released.
  memory::Allocation* live(std::uint64_t address);

  /// Fails the call when no card could hold the buffer, and stops the run when it passes a limit.
  memory::Allocation& allocate(const Buffer& buffer, std::uint32_t flags = 0);
  memory::Allocation& allocate_in_pool(Buffer buffer, Handle pool);
  /// Memory of the program's own, at `buffer.address`.
  memory::Allocation& register_host(Buffer buffer, std::uint32_t flags);
  /// Returns the pages of the host window that the student's process can unmap.
  ByteRange release(memory::Allocation& allocation, const SourceLine& at);

  /// A parked kernel holds pointers into buffers, so while there is one their storage outlives their release.
  void keep_storage(bool keep);

  std::uint32_t flags_of(const memory::Allocation& allocation) const;
  std::uint64_t free_bytes() const;

  Handles<protocol::PoolDescription>& pools() { return pools_; }
  protocol::PoolDescription& pool(Handle handle);

 private:
  struct Details {
    std::uint32_t flags = 0;
    protocol::PoolDescription* pool = nullptr;
  };

  memory::Allocation* place(Buffer buffer);
  void check_size(const Buffer& buffer) const;
  [[noreturn]] void stop_at_limit(const Buffer& buffer);
  void drop_storage(memory::Allocation& allocation);

  Journal& journal_;
  Limits limits_;
  std::uint64_t card_bytes_;
  int shared_descriptor_;
  memory::AddressSpace space_;
  HostWindow window_;
  std::uint64_t host_bytes_ = 0;  ///< Pinned, managed and registered.
  std::map<BufferId, Details> details_;
  std::map<BufferId, SharedPages> registered_pages_;
  std::map<std::uint64_t, const Buffer*> registered_by_end_;
  Handles<protocol::PoolDescription> pools_;
  protocol::PoolDescription default_pool_;
  bool keep_storage_ = false;
  std::vector<memory::Allocation*> kept_;
};

/// Adds the lines where the buffer was released and allocated to a finding.
void add_history(Finding& finding, const Buffer& buffer);

}  // namespace cudalab::emulator
