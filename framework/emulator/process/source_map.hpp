#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "framework/emulator/process/journal.hpp"
#include "framework/protocol/own_file.hpp"

namespace cudalab::emulator {

/// Opens a plugin at once, and reads its debug information on first use.
/// A damaged plugin gives unknown lines, never an error.
class SourceMap {
 public:
  SourceMap(const std::filesystem::path& plugin, std::vector<protocol::OwnFile> own_files);
  ~SourceMap();

  /// `frames` are return addresses, innermost first, as offsets from where the plugin was loaded. The
  /// result's `call` is left empty.
  CallSite locate(std::span<const std::uint64_t> frames);

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace cudalab::emulator
