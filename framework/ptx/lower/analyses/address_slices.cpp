#include <algorithm>

#include "framework/ptx/arithmetic/form.hpp"
#include "framework/ptx/arithmetic/word_lists.hpp"
#include "framework/ptx/lower/analyses/analyses.hpp"

namespace cudalab::ptx {
namespace {

using Definitions = std::vector<std::vector<std::uint32_t>>;  ///< By register: the instructions that write it.

/// Whether a negative operand can make the result negative. A hash, which overflows on purpose, is made small by a mask
/// or an unsigned operation, so the slice stops there.
bool keeps_sign(const Form& form) {
  if (form.type.is_float() || form.second_type.is_float()) return false;
  const std::string_view name = form.family->name.substr(0, form.family->name.find('.'));
  return lists_word("mov selp cvt add sub mul mad shl", name) ||
         (form.type.is_signed && lists_word("div rem shr min", name));
}

bool is_narrow_product(const Form& form) {
  return form.type.bits == 32 && lists_word("mul.lo mad.lo shl", form.family->name);
}

/// A backward slice, which ignores the order of instructions. Its products are indices into the body.
AddressSlice slice_of(const Body& body, const Definitions& definitions, const Register& address) {
  constexpr std::size_t kMostRegisters = 48;
  AddressSlice slice;
  std::vector<std::uint32_t> found{address.number};
  for (std::size_t next = 0; next < std::min(found.size(), kMostRegisters); ++next) {
    for (const std::uint32_t index : definitions[found[next]]) {
      const Instruction& instruction = body.code[index];
      if (instruction.op != Op::arithmetic || !keeps_sign(*instruction.operands.form)) continue;
      if (is_narrow_product(*instruction.operands.form)) slice.products.push_back(index);
      for (const Register& source : instruction.sources) {
        if (source.fixed() && source.storage == Storage::wide) slice.bases.push_back(source);
        if (!source.fixed() && std::ranges::count(found, source.number) == 0) found.push_back(source.number);
      }
    }
  }
  return slice;
}

}  // namespace

void slice_addresses(Body& body, std::vector<RegisterUse>& uses, Program& program) {
  Definitions definitions(body.register_count);
  for (std::uint32_t index = 0; index < body.code.size(); ++index) {
    for (const Register& written : body.code[index].destinations) definitions[written.number].push_back(index);
  }
  const Site entry = program.code.size();
  for (std::uint32_t index = 0; index < body.code.size(); ++index) {
    const Instruction& instruction = body.code[index];
    if (instruction.op == Op::call) {
      for (const std::uint32_t load : definitions[instruction.sources[0].number]) {
        body.code[load].memory.loads_callee = true;
      }
    }
    const MemoryOperation& memory = instruction.memory;
    if (!accesses_memory(instruction.op) || instruction.in_library || memory.shared || memory.local) continue;
    AddressSlice slice = slice_of(body, definitions, instruction.sources[0]);
    if (slice.products.empty()) continue;
    for (Site& product : slice.products) {
      for (const Register& source : body.code[product].sources) uses[source.number].crosses_blocks = true;
      uses[body.code[product].destinations[0].number].crosses_blocks = true;
      product += entry;
    }
    program.address_slices[entry + index] = std::move(slice);
  }
}

}  // namespace cudalab::ptx
