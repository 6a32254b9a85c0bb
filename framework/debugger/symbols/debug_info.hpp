#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "framework/debugger/symbols/sections.hpp"
#include "framework/debugger/symbols/types.hpp"
#include "framework/trace/source_line.hpp"

namespace cudalab::debugger {

struct CodeRange {
  CodeOffset begin = 0, end = std::numeric_limits<CodeOffset>::max();

  bool holds(CodeOffset offset) const { return begin <= offset && offset < end; }
};

/// Where a variable is, for a part of the code.
struct VariablePlace {
  enum class Kind : std::uint8_t { in_register, in_memory, constant };

  Kind kind = Kind::constant;
  std::string name;         ///< Of the register or the symbol.
  std::uint64_t value = 0;  ///< The constant, or the offset from the symbol.
  bool shared = false;
  CodeRange range;
};

struct Variable {
  std::string name;
  const Type* type = &kVoid;
  int line = 0;  ///< Of its declaration.
  bool is_parameter = false;
  std::vector<VariablePlace> places;
  std::uint32_t slot = 0;  ///< Numbers the variables of one PTX function. See probes.hpp.
};

/// A function, a call that was inlined, or a block in braces.
struct Scope {
  Scope* parent = nullptr;
  std::vector<CodeRange> ranges;
  std::string function;  ///< Empty for a block.
  SourceLine declared_at, called_at;
  bool own = false;  ///< It is in the student's files. Other scopes have no variables.
  std::vector<Variable> variables;
  std::vector<Scope*> children;

  /// The innermost scope, from this one down, that holds the code.
  Scope& innermost_at(CodeOffset offset);
  /// This scope or the nearest one around it that is a function.
  const Scope& enclosing_function() const { return function.empty() && parent ? parent->enclosing_function() : *this; }
  /// The scope around this one, or null if this one is a function.
  const Scope* outer_in_function() const { return function.empty() ? parent : nullptr; }
};

/// What the DWARF of one PTX file says.
struct DebugInfo {
  std::deque<Scope> scopes;
  std::map<CodeOffset, Scope*> functions;  ///< By where each starts.
  std::vector<Variable> globals;           ///< With the enumerators, as constants.
};

/// `own_files` has the student's files, by their number in the PTX. What cannot be understood is left out.
DebugInfo read_debug_info(DwarfImage image, const std::map<std::uint32_t, std::string>& own_files, Types& types);

}  // namespace cudalab::debugger
