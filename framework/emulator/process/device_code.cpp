#include "framework/emulator/process/device_code.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>

namespace cudalab::emulator {

std::uint32_t ModuleCode::architecture() const {
  constexpr std::string_view kDirective = ".target sm_";
  std::uint32_t number = 0;
  if (const std::size_t start = ptx.find(kDirective); start != std::string::npos) {
    std::from_chars(ptx.data() + start + kDirective.size(), ptx.data() + ptx.size(), number);
  }
  return number;
}

std::uint32_t ModuleCode::registers_of(std::string_view symbol) const {
  const auto found = std::ranges::find(resources, symbol, &protocol::FunctionResources::symbol);
  return found == resources.end() ? 0 : found->registers;
}

DeviceCode::DeviceCode(std::vector<std::string> ptx, const protocol::Setup& setup) : own_files(setup.own_files) {
  for (std::size_t i = 0; i < own_files.size() && i < setup.own_texts.size(); ++i) {
    hints.add_file(own_files[i].shown_as, setup.own_texts[i]);
  }
  for (std::size_t i = 0; i < ptx.size(); ++i) {
    modules.push_back(
        {std::move(ptx[i]), i < setup.resources.size() ? setup.resources[i] : protocol::ModuleResources()});
  }
}

std::optional<std::string> DeviceCode::own_file(std::string_view name) const {
  const std::filesystem::path wanted = std::filesystem::path(name).lexically_normal();
  for (const protocol::OwnFile& file : own_files) {
    if (std::filesystem::path(file.compiled_as).lexically_normal() == wanted) return file.shown_as;
  }
  return std::nullopt;
}

}  // namespace cudalab::emulator
