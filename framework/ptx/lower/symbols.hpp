#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framework/ptx/module.hpp"
#include "framework/ptx/observer.hpp"
#include "framework/ptx/parse/syntax.hpp"

namespace cudalab::ptx {

/// A variable's name as the student wrote it.
std::string variable_name(std::string_view symbol);

/// Lays out declarations one after another from `end`, and moves `end` past them. It stops growing at 2^31.
std::vector<Parameter> lay_out(const std::vector<syntax::Declaration>& declarations, std::uint32_t& end);

/// The functions and shared variables that a kernel can reach through calls.
struct Reachable {
  std::vector<const syntax::Function*> functions;  ///< The kernel first.
  std::vector<Object> shared_objects;              ///< The dynamic one last.
  std::map<const syntax::Declaration*, std::uint32_t> shared_object_of;
  std::vector<std::string_view> extern_shared_symbols;
  std::uint32_t static_shared_bytes = 0;
};

/// A parsed module whose variables have their memory: what its names mean.
class Symbols {
 public:
  Symbols(syntax::Module module, const OwnFile& own_file, const AllocateVariable& allocate, SourceHints hints);
  Symbols(const Symbols&) = delete;

  const syntax::Module& module() const { return module_; }
  const SourceHints& hints() const { return hints_; }
  const syntax::Declaration* find_variable(std::string_view name) const;
  /// Null when there was no memory for it.
  memory::Allocation* allocation_of(const syntax::Declaration& variable) const;
  std::optional<std::uint64_t> function_address(std::string_view name) const;

  /// The innermost frame of a location that is in the student's own files.
  SourceLine own_line(std::uint32_t location) const;
  /// All such frames, the innermost first.
  std::vector<SourceLine> own_lines(std::uint32_t location) const;
  /// Whether two locations are the same position in the source, inlined through the same calls.
  bool same_position(std::uint32_t a, std::uint32_t b) const;
  /// The file of the innermost frame, as the PTX names it. Empty if there is none.
  std::string_view file_of(std::uint32_t location) const;
  bool in_toolkit(std::uint32_t location) const;
  /// Whether a library, such as CUB, lies between the location and the student's code. The wrapper of an intrinsic,
  /// such as atomicAdd, is no library: it does exactly what the student wrote.
  bool in_library(std::uint32_t location) const;
  Reachable reachable_from(const syntax::Function& kernel) const;

 private:
  struct Uses {
    std::vector<std::uint32_t> functions;
    std::vector<const syntax::Declaration*> shared;
    bool calls_pointer = false;
  };

  void allocate_variables(const std::vector<syntax::Declaration>& declarations, const AllocateVariable& allocate);
  void initialize(const syntax::Declaration& variable, memory::Allocation& allocation);
  Uses uses_of(const syntax::Function& function);
  void find_own_locations(const OwnFile& own_file);

  syntax::Module module_;
  SourceHints hints_;
  std::map<std::string_view, const syntax::Declaration*> variables_;
  std::map<std::string_view, std::uint32_t> functions_;
  std::map<const syntax::Declaration*, memory::Allocation*> allocations_;
  std::map<std::uint32_t, std::string> own_files_;
  std::vector<std::uint32_t> own_locations_;
  std::vector<Uses> uses_;
  std::vector<std::uint32_t> pointed_at_;  ///< Functions whose address is taken.
};

}  // namespace cudalab::ptx
