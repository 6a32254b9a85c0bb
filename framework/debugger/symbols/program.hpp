#pragma once

#include <deque>
#include <string>
#include <vector>

#include "framework/debugger/symbols/probes.hpp"
#include "framework/protocol/debugger/requests.hpp"
#include "framework/support/names.hpp"

namespace cudalab::debugger {

/// The device code of the program, as `nvcc -G` compiled it.
class DebugProgram {
 public:
  /// Throws ptx::SyntaxError.
  explicit DebugProgram(protocol::debug::Setup setup);

  ptx::OwnFile own_file() const;

  /// The line itself, or the next one of its function that has code. Throws Error if there is none.
  SourceLine line_with_code(const SourceLine& at) const;
  /// The first line of each function with this name. Throws Error if there is none.
  std::vector<SourceLine> first_lines_of(const std::string& function) const;

  /// The variables and the like that an expression in this scope can name, without those of the source text.
  std::vector<std::string> names_in_scope(const Scope& scope, const ProbedCode& code) const;
  /// Throws Error unless each name means something at one of the lines.
  void require_names(const std::vector<std::string>& names, const std::vector<SourceLine>& lines) const;
  /// Throws Error unless each name is built in, or a word of the source.
  void require_words(const std::vector<std::string>& names) const;
  /// Says that the name has no meaning, and which one may have been meant.
  [[noreturn]] void refuse_name(const std::string& name, const std::vector<std::string>& known,
                                const std::string& where) const;

  const protocol::debug::Setup setup;
  const SourceNames source;
  Types types;
  std::deque<ProbedCode> files;

 private:
  bool is_word_of_source(const std::string& name) const;
};

inline const std::vector<std::string> kBuiltInNames{"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"};

}  // namespace cudalab::debugger
