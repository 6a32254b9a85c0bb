#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "framework/emulator/gpu/buffers.hpp"
#include "framework/protocol/own_file.hpp"
#include "framework/ptx/launch.hpp"
#include "framework/timing/profile.hpp"

namespace cudalab::emulator {

/// A kernel that the program has named.
struct Function {
  const ptx::Kernel* kernel = nullptr;
  std::uint32_t architecture = 0;
  std::uint32_t most_dynamic_shared_bytes = 0;

  std::uint32_t most_threads() const;
};

/// The program's PTX, read when something in it is first needed.
class Modules {
 public:
  Modules(std::vector<std::string> texts, std::vector<protocol::OwnFile> own_files, Journal& journal, Buffers& buffers);

  /// Each looks in `module` first, and fails the call when no module has the symbol.
  std::uint64_t find_function(std::uint64_t module, std::string_view symbol);
  memory::Allocation& find_variable(std::uint64_t module, std::string_view symbol);
  Function& function(std::uint64_t number);

  bool owns(BufferId buffer) const { return initial_values_.contains(buffer); }
  /// Gives each variable its first value again, and each kernel its usual attributes.
  void reset();

 private:
  void load();
  std::vector<std::size_t> search_order(std::uint64_t first);

  std::vector<std::string> unread_;
  ptx::OwnFile own_file_;
  Journal& journal_;
  Buffers& buffers_;
  std::deque<ptx::Module> modules_;
  std::vector<std::uint32_t> architectures_;
  std::vector<Function> functions_;
  std::map<const ptx::Kernel*, std::uint64_t> numbers_;
  std::map<BufferId, std::vector<std::byte>> initial_values_;  ///< Without their trailing zeros.
};

/// How many blocks of this shape one multiprocessor holds at once. Registers are taken not to be the bound.
std::uint64_t resident_blocks(const timing::Profile& profile, const Function& function, std::uint64_t threads,
                              std::uint64_t dynamic_shared_bytes);

/// Fails the call for a launch that hardware would refuse.
ptx::Launch checked_launch(const protocol::Launch& request, protocol::Bytes parameters, const Function& function,
                           const timing::Profile& profile);

}  // namespace cudalab::emulator
