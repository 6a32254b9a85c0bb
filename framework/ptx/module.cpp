#include "framework/ptx/module.hpp"

#include <map>

#include "framework/ptx/lower/lower.hpp"
#include "framework/ptx/parse/parser.hpp"
#include "framework/support/names.hpp"

namespace cudalab::ptx {

struct Module::Contents {
  struct Entry {
    const syntax::Function* function = nullptr;
    std::optional<Kernel> kernel;
    std::optional<Program> program;
  };

  Contents(std::string source, const OwnFile& own_file, const AllocateVariable& allocate, const SourceHints& hints)
      : text(std::move(source)), symbols(parse_module(text), own_file, allocate, hints) {}

  Kernel describe(Entry& entry) const {
    const syntax::Function& function = *entry.function;
    const Reachable reach = symbols.reachable_from(function);
    Kernel kernel{.name = function_name(function.name),
                  .symbol = std::string(function.name),
                  .static_shared_bytes = reach.static_shared_bytes,
                  .max_threads = function.max_threads};
    kernel.parameters = lay_out(function.parameters, kernel.parameter_bytes);
    kernel.program = [this, &entry]() -> const Program& {
      if (!entry.program) entry.program = lower_kernel(symbols, *entry.function);
      return *entry.program;
    };
    return kernel;
  }

  const std::string text;
  const Symbols symbols;
  std::map<std::string_view, Entry> entries;
};

Module::Module(std::string text, const OwnFile& own_file, const AllocateVariable& allocate, const SourceHints& hints)
    : contents_(std::make_unique<Contents>(std::move(text), own_file, allocate, hints)) {
  constexpr std::uint32_t kMostParameterBytes = 1 << 16;
  for (const syntax::Function& function : contents_->symbols.module().functions) {
    if (!function.is_kernel) continue;
    std::uint32_t bytes = 0;
    lay_out(function.parameters, bytes);
    if (bytes > kMostParameterBytes) throw SyntaxError("PTX kernel has more parameters than any device allows");
    contents_->entries[function.name].function = &function;
  }
}

Module::~Module() = default;

const Kernel* Module::find_kernel(std::string_view symbol) const {
  const auto found = contents_->entries.find(symbol);
  if (found == contents_->entries.end()) return nullptr;
  Contents::Entry& entry = found->second;
  if (!entry.kernel) entry.kernel = contents_->describe(entry);
  return &*entry.kernel;
}

memory::Allocation* Module::find_variable(std::string_view symbol) const {
  const syntax::Declaration* variable = contents_->symbols.find_variable(symbol);
  return variable ? contents_->symbols.allocation_of(*variable) : nullptr;
}

}  // namespace cudalab::ptx
