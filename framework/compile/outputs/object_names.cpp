#include "framework/compile/outputs/object_names.hpp"

#include <gelf.h>

#include <memory>

#include "framework/support/files.hpp"

namespace cudalab::compile {

void ObjectNames::add_file(const std::filesystem::path& object) {
  [[maybe_unused]] static const unsigned initialised = elf_version(EV_CURRENT);
  std::string bytes = read_file(object);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(bytes.data(), bytes.size()), elf_end);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_SYMTAB) continue;
    Elf_Data* table = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol) != nullptr; ++i) {
      const char* name = elf_strptr(elf.get(), header.sh_link, symbol.st_name);
      if (name == nullptr || GELF_ST_BIND(symbol.st_info) == STB_LOCAL) continue;
      (symbol.st_shndx == SHN_UNDEF ? wanted : defined).insert(name);
      if (symbol.st_shndx != SHN_UNDEF && symbol.st_info == GELF_ST_INFO(STB_GLOBAL, STT_FUNC)) functions.insert(name);
    }
  }
}

}  // namespace cudalab::compile
