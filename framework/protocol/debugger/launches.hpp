#pragma once

#include <cereal/cereal.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "framework/textures/texture.hpp"
#include "framework/trace/buffer.hpp"
#include "framework/trace/finding.hpp"
#include "framework/trace/operation.hpp"

namespace cudalab::textures {

template <class Archive>
void serialize(Archive& archive, Level& level) {
  archive(level.address, level.pitch, level.width, level.height, level.depth);
}

template <class Archive>
void serialize(Archive& archive, Object& object) {
  auto& [format, geometry, levels, mipmapped] = object.image;
  archive(format.kind, format.bits, format.channels, geometry, levels, mipmapped, object.destroyed);
  archive(cereal::binary_data(&object.sampler, sizeof object.sampler));
}

}  // namespace cudalab::textures

/// What cudalab-emulator tells cudalab-debugger, so that it can run each launch again. After a LaunchFinished, the
/// emulator waits for one empty message. So the program gets no further than the debugger has asked for.
namespace cudalab::protocol {

inline constexpr std::uint64_t kSnapshotPageBytes = 64 << 10;

struct BufferSnapshot {
  BufferId id = 0;
  Buffer buffer;
  std::optional<ByteSet> unwritten;  ///< Nothing if the buffer always counts as written.
  /// By number: the pages that differ from the snapshot before. A new buffer starts as zeros.
  std::map<std::uint64_t, std::string> changed_pages;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(id, buffer, unwritten, changed_pages);
  }
};

/// All that decides what a launch does, apart from memory.
struct LaunchSetting {
  std::string kernel;  ///< Its symbol.
  SourceLine launched_at;
  std::uint32_t gpu = 0;
  Dim3 grid, block;
  std::uint32_t dynamic_shared_bytes = 0;
  std::string parameters;
  bool cooperative = false;
  // These are as in ptx::Machine.
  std::uint64_t heap_bytes = 0, heap_bytes_used = 0, stack_bytes = 0, cycles = 0;
  std::uint32_t multiprocessors = 1;
  textures::Objects texture_objects;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kernel, launched_at, gpu, grid, block, dynamic_shared_bytes, parameters, cooperative, heap_bytes,
            heap_bytes_used, stack_bytes, cycles, multiprocessors, texture_objects);
  }
};

struct LaunchStarted {
  OpId operation = 0;
  LaunchSetting setting;
  std::vector<BufferSnapshot> buffers;  ///< All live ones, and the newest of those that were freed.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(operation, setting, buffers);
  }
};

struct LaunchFinished {
  OpId operation = 0;
  std::vector<Finding> findings;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(operation, findings);
  }
};

using LaunchNews = std::variant<LaunchStarted, LaunchFinished>;

}  // namespace cudalab::protocol
