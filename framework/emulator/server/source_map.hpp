#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "framework/protocol/own_file.hpp"
#include "framework/trace/source_line.hpp"

namespace cudalab::emulator {

/// Where in the student's own files host code stood.
struct Place {
  SourceLine at;
  /// Thrust, CUB or a timed wait of the C++ library made the call. The wrappers of cuda_runtime.h and the launch stubs
  /// of nvcc do not count.
  bool in_toolkit = false;
};

/// Opens a plugin at once, and reads its debug information on first use.
/// A damaged plugin gives unknown lines, never an error.
class SourceMap {
 public:
  SourceMap(const std::filesystem::path& plugin, std::vector<protocol::OwnFile> own_files);
  ~SourceMap();

  /// `frames` are return addresses, innermost first, as offsets from where the plugin was loaded.
  Place locate(std::span<const std::uint64_t> frames);

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace cudalab::emulator
