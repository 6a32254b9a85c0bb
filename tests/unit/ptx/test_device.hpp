#pragma once

#include <doctest/doctest.h>

#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "framework/ptx/execution.hpp"

namespace cudalab::ptx {

/// Runs a kernel's body on one buffer, and keeps what an observer is told.
///
/// The body finds the buffer's address in %base, its thread's word of it in %own, and %tid.x in %t. It may use %r<20>,
/// %rd<20>, %p<20> and %f<20>, and %r0 is stored in the thread's word at its end. File 1 is the student's own,
/// and `source` is its text.
class TestDevice : public Observer {
 public:
  static constexpr std::size_t kWords = 1024;

  explicit TestDevice(const std::string& body, const std::string& declarations = {}, const std::string& source = {}) {
    SourceHints hints;
    hints.add_file("own.cu", source);
    buffer->mark_written({0, 4 * kWords});
    module_ = std::make_unique<Module>(
        ".version 8.0\n.target sm_80\n.address_size 64\n.file 1 \"own.cu\"\n.file 2 \"toolkit.h\"\n" + declarations +
            R"(.entry k(.param .u64 out) {
                 .reg .b32 %r<20>, %t; .reg .b64 %rd<20>, %base, %own; .reg .pred %p<20>; .reg .f32 %f<20>;
                 .loc 1 1 0
                 ld.param.u64 %base, [out]; mov.u32 %t, %tid.x; mad.wide.u32 %own, %t, 4, %base; mov.u32 %r0, 0;
            )" +
            body + "\n st.global.u32 [%own], %r0; }",
        [](std::string_view path) { return path == "own.cu" ? std::optional<std::string>(path) : std::nullopt; },
        [this](Buffer variable) { return memory.allocate(std::move(variable)); }, hints);
    launch.kernel = module_->find_kernel("k");
    launch.parameters.resize(8);
    std::memcpy(launch.parameters.data(), &buffer->buffer.address, 8);
  }

  Progress run(std::uint32_t threads = 32, std::uint32_t blocks = 1) {
    launch.block.x = threads;
    launch.grid.x = blocks;
    execution = std::make_unique<Execution>(launch, machine, *this);
    return execution->run();
  }

  void run_cleanly(std::uint32_t threads = 32, std::uint32_t blocks = 1) {
    const Progress progress = run(threads, blocks);
    const std::string detail = faults.empty() ? "" : faults.front().detail;
    CAPTURE(detail);
    REQUIRE(faults.empty());
    REQUIRE(progress == Progress::finished);
  }

  /// The line of the only fault, which must be of this kind.
  int line_of_only(FaultKind kind) const {
    REQUIRE(faults.size() == 1);
    CHECK(faults.front().kind == kind);
    return execution->line_of(faults.front().site).line;
  }

  Counters totals() const {
    Counters sum;
    for (const Counters& site : execution->instruction_counters()) sum += site;
    return sum;
  }

  std::uint32_t& word(std::size_t index) const { return reinterpret_cast<std::uint32_t*>(buffer->data)[index]; }

  memory::AddressSpace memory{1 << 24};
  memory::Allocation* buffer = memory.allocate({.size = 4 * kWords});
  Machine machine{.memory = memory, .instructions_left = 50'000'000, .print_bytes_left = 1000};
  Launch launch;
  std::unique_ptr<Execution> execution;

  std::vector<Fault> faults, unwritten_stores;
  std::vector<WarpAccess> accesses;  ///< Their pointers are stale.
  std::vector<LaneMask> syncs;
  unsigned barriers = 0, slots = 0;

 private:
  void block_started(std::uint64_t, std::uint32_t slot) override { slots = std::max(slots, slot + 1); }
  void block_finished(std::uint32_t) override {}
  void accessed(const WarpAccess& access) override {
    if (accesses.size() < 1000) accesses.push_back(access);
  }
  void barrier_passed(std::uint32_t, std::span<const LaneMask>, bool) override { ++barriers; }
  void warp_synced(const WarpId&, LaneMask lanes, Site) override { syncs.push_back(lanes); }
  void fenced(const WarpId&, LaneMask, Scope, Site) override {}
  void faulted(const Fault& fault) override { (fault.stored_as ? unwritten_stores : faults).push_back(fault); }

  std::unique_ptr<Module> module_;
};

}  // namespace cudalab::ptx
