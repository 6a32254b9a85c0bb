#include "framework/debugger/symbols/sections.hpp"

#include <elf.h>

#include <cstdlib>
#include <cstring>

#include "framework/ptx/parse/lexer.hpp"
#include "framework/support/rounding.hpp"

namespace cudalab::debugger {
namespace {

using ptx::TokenKind;
using Sections = std::map<std::string_view, std::string>;

class SectionAssembler {
 public:
  SectionAssembler(std::string_view ptx, const std::map<std::string_view, CodeOffset>& labels)
      : lexer_(ptx), labels_(labels.begin(), labels.end()) {
    while (lexer_.peek().kind != TokenKind::end) {
      if (lexer_.next().is(".section")) read_section();
    }
    for (const Reference& reference : references_) add_address(reference);
  }

  Sections sections;
  std::vector<std::string> symbols;

 private:
  /// A name in the data, whose address is added once all labels are known.
  struct Reference {
    std::string* data;
    std::size_t offset, size;
    std::string_view name;
    bool subtracted;
  };

  void read_section() {
    const std::string_view name = lexer_.expect(TokenKind::word, "a section's name");
    std::string& data = sections[name];
    lexer_.expect('{');
    while (!lexer_.accept('}')) {
      const std::string_view word = lexer_.expect(TokenKind::word, "data or a label");
      if (lexer_.accept(':')) {
        labels_[word] = data.size();
        continue;
      }
      const std::size_t size = word == ".b8" ? 1 : word == ".b16" ? 2 : word == ".b32" ? 4 : word == ".b64" ? 8 : 0;
      if (size == 0) lexer_.fail("data after .b8, .b16, .b32 or .b64");
      do {
        read_value(data, size);
      } while (lexer_.accept(','));
    }
  }

  void read_value(std::string& data, std::size_t size) {
    std::uint64_t value = 0;
    do {
      const bool subtracted = lexer_.accept('-');
      if (lexer_.peek().kind == TokenKind::number) {
        const std::uint64_t number = std::strtoull(std::string(lexer_.next().text).c_str(), nullptr, 0);
        value += subtracted ? -number : number;
      } else {
        references_.push_back({&data, data.size(), size, lexer_.expect(TokenKind::word, "a value"), subtracted});
      }
    } while (lexer_.accept('+') || lexer_.peek().is('-'));
    data.append(reinterpret_cast<const char*>(&value), size);
  }

  std::uint64_t address_of(std::string_view name) {
    if (name.starts_with(".debug_")) return 0;
    const auto [entry, is_new] = labels_.try_emplace(name, (symbols.size() + 1) << kSymbolShift);
    if (is_new) symbols.emplace_back(name);
    return entry->second;
  }

  void add_address(const Reference& reference) {
    std::uint64_t value = 0;
    std::memcpy(&value, reference.data->data() + reference.offset, reference.size);
    value += reference.subtracted ? -address_of(reference.name) : address_of(reference.name);
    std::memcpy(reference.data->data() + reference.offset, &value, reference.size);
  }

  ptx::Lexer lexer_;
  std::map<std::string_view, std::uint64_t> labels_;
  std::vector<Reference> references_;
};

std::string elf_file_of(const Sections& sections) {
  std::string file(sizeof(Elf64_Ehdr), '\0'), names(1, '\0');
  std::vector<Elf64_Shdr> headers(1);
  const auto add = [&](std::string_view name, Elf64_Word type, const std::string& data) {
    const auto name_offset = static_cast<Elf64_Word>(names.size());
    names.append(name).push_back('\0');
    headers.push_back(
        {.sh_name = name_offset, .sh_type = type, .sh_offset = file.size(), .sh_size = data.size(), .sh_addralign = 1});
    file += data;
  };
  for (const auto& [name, data] : sections) {
    if (name.starts_with(".debug_")) add(name, SHT_PROGBITS, data);
  }
  add(".shstrtab", SHT_STRTAB, names);
  file.resize(rounded_up(file.size(), 8));
  const Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                          .e_type = ET_EXEC,
                          .e_version = EV_CURRENT,
                          .e_shoff = file.size(),
                          .e_ehsize = sizeof(Elf64_Ehdr),
                          .e_shentsize = sizeof(Elf64_Shdr),
                          .e_shnum = static_cast<Elf64_Half>(headers.size()),
                          .e_shstrndx = static_cast<Elf64_Half>(headers.size() - 1)};
  std::memcpy(file.data(), &header, sizeof header);
  return file.append(reinterpret_cast<const char*>(headers.data()), headers.size() * sizeof(Elf64_Shdr));
}

}  // namespace

DwarfImage assemble_sections(std::string_view ptx, const std::map<std::string_view, CodeOffset>& labels) {
  SectionAssembler assembler(ptx, labels);
  return {elf_file_of(assembler.sections), std::move(assembler.symbols)};
}

}  // namespace cudalab::debugger
