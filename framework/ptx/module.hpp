#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "framework/memory/address_space.hpp"
#include "framework/ptx/source_hints.hpp"
#include "framework/trace/operation.hpp"

namespace cudalab::ptx {

/// Text that is not PTX. An instruction that is only unsupported is no error until a thread reaches it.
class SyntaxError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Program;

struct Parameter {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

/// What a launch needs to know about a kernel.
struct Kernel {
  std::string name;  ///< Demangled, with no parameter list.
  std::string symbol;
  std::vector<Parameter> parameters;
  std::uint32_t parameter_bytes = 0;
  std::uint32_t static_shared_bytes = 0;
  std::optional<std::uint32_t> max_threads;  ///< From __launch_bounds__.
  std::function<const Program&()> program;   ///< Lowered at the first call. It lives as long as the module.
};

/// Gives the student's own path for a file that the PTX names, or nothing for a file of the toolkit or the system.
using OwnFile = std::function<std::optional<std::string>(std::string_view)>;

/// Gives a module's variable its memory, or null when there is none left. A __managed__ one has that kind.
using AllocateVariable = std::function<memory::Allocation*(Buffer)>;

/// One translation unit's PTX. Kernels are lowered when first launched.
class Module {
 public:
  /// Allocates and initialises the variables. Throws SyntaxError.
  Module(std::string text, const OwnFile& own_file, const AllocateVariable& allocate, const SourceHints& hints = {});
  ~Module();

  const Kernel* find_kernel(std::string_view symbol) const;
  memory::Allocation* find_variable(std::string_view symbol) const;

 private:
  struct Contents;
  std::unique_ptr<Contents> contents_;
};

}  // namespace cudalab::ptx
