#pragma once

#include "framework/emulator/gpu/buffers.hpp"
#include "framework/emulator/gpu/spoiler.hpp"
#include "framework/emulator/gpu/work.hpp"

namespace cudalab::emulator {

/// Checks and performs copies and fills.
class Transfers {
 public:
  Transfers(Journal& journal, Buffers& buffers, protocol::Spoiling spoiling)
      : journal_(journal), buffers_(buffers), spoiler_(spoiling) {}

  /// Each fails the call for what hardware would refuse, and gives the kinds of memory.
  CopyRecord check(const protocol::Copy& copy);
  MemoryKind check(const protocol::Fill& fill);

  /// Each records its accesses in the operation, and reports memory that was freed after the call was made.
  void run(const CopyWork& copy, OpId operation);
  void run(const protocol::Fill& fill, OpId operation);

  /// Whether accesses get their Access::values.
  void keep_values(bool keep) { keep_values_ = keep; }
  /// Keeps the values of a finished kernel's writes to memory that the host can see.
  void keep_kernel_values(Operation& kernel);

 private:
  /// One side of a transfer. Pageable memory has no allocation.
  struct Side {
    memory::Allocation* allocation = nullptr;
    std::uint64_t offset = 0;

    MemoryKind kind() const { return allocation ? allocation->buffer.kind : MemoryKind::pageable; }
  };

  Side find_side(const protocol::Region& region, const protocol::Extent& extent, std::string_view role);
  void record(OpId operation, const Side& side, const protocol::Region& region, const protocol::Extent& extent,
              AccessMode mode, bool with_values);
  void fill_values(Access& access, const SourceLine& at);
  void check_written(const Side& source, const protocol::Copy& copy, OpId operation);
  void report_late(Finding finding, OpId operation);

  Journal& journal_;
  Buffers& buffers_;
  Spoiler spoiler_;
  bool keep_values_ = false;
};

}  // namespace cudalab::emulator
