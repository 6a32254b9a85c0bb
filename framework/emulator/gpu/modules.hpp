#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string_view>
#include <vector>

#include "framework/emulator/gpu/device_memory.hpp"
#include "framework/emulator/gpu/occupancy.hpp"
#include "framework/emulator/process/process.hpp"

namespace cudalab::emulator {

/// One GPU's instance of the program's device code, with its own variables. It is loaded when it is first needed.
class Modules {
 public:
  Modules(Process& process, DeviceMemory& memory) : process_(process), memory_(memory) {}

  /// Each looks in `module` first, and fails the call when no module has the symbol.
  std::uint64_t find_function(std::uint64_t module, std::string_view symbol);
  memory::Allocation& find_variable(std::uint64_t module, std::string_view symbol);
  Function& function(std::uint64_t number);

  bool owns(BufferId buffer) const { return initial_values_.contains(buffer); }
  /// Gives each variable its first value again, and each kernel its default attributes.
  void reset();

 private:
  void load();
  std::vector<std::size_t> search_order(std::uint64_t first);

  Process& process_;
  DeviceMemory& memory_;
  std::deque<ptx::Module> modules_;
  std::vector<Function> functions_;
  std::map<const ptx::Kernel*, std::uint64_t> numbers_;
  std::map<BufferId, std::vector<std::byte>> initial_values_;  ///< Without their trailing zeros.
};

}  // namespace cudalab::emulator
