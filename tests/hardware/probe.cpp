#include "tests/hardware/probe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/ptx/arithmetic/word_lists.hpp"

namespace cudalab::probes {
namespace {

std::string register_type(const std::string& type) {
  return type == "pred" ? type : fmt::format("b{}", std::max(16U, bits_of(type)));
}

std::string entry_text(const Probe& probe, std::size_t number) {
  std::string declarations, loads, stores;
  for (std::size_t i = 0; i < probe.inputs.size(); ++i) {
    const std::string type = register_type(probe.inputs[i]);
    const std::size_t offset = 8 * i * probe.cases;
    declarations += fmt::format(".reg .{} %a{};\n", type, i);
    loads += type == "pred" ? fmt::format("ld.global.b32 %t0, [%in+{}]; setp.ne.b32 %a{}, %t0, 0;\n", offset, i)
                            : fmt::format("ld.global.{} %a{}, [%in+{}];\n", type, i, offset);
  }
  for (std::size_t i = 0; i < probe.outputs.size(); ++i) {
    const std::string type = register_type(probe.outputs[i]);
    const std::size_t offset = 8 * i * probe.cases;
    declarations += fmt::format(".reg .{} %d{};\n", type, i);
    stores += type == "pred" ? fmt::format("selp.b32 %t0, 1, 0, %d{}; st.global.b32 [%out+{}], %t0;\n", i, offset)
                             : fmt::format("st.global.{} [%out+{}], %d{};\n", type, offset, i);
  }
  return fmt::format(R"(// {0}
.visible .entry probe{1}(.param .u64 inputs, .param .u64 outputs, .param .u64 scratch) {{
.shared .align 32 .b8 tile[{2}];
.reg .b32 %lane, %t<4>;
.reg .b64 %in, %out, %shared, %global, %w<4>;
.reg .pred %p<2>;
{3}ld.param.u64 %in, [inputs]; ld.param.u64 %out, [outputs]; ld.param.u64 %global, [scratch];
mov.u32 %lane, %tid.x; mov.u32 %t0, %ctaid.x; mov.u64 %shared, tile;
mad.wide.u32 %global, %t0, {2}, %global; mad.lo.u32 %t0, %t0, {4}, %lane;
mad.wide.u32 %in, %t0, 8, %in; mad.wide.u32 %out, %t0, 8, %out;
{5}{6}
{7}ret;
}}
)",
                     probe.name, number, kScratchBytes, declarations, kBlockThreads, loads, probe.body, stores);
}

}  // namespace

unsigned bits_of(std::string_view type) {
  if (type == "pred") return 1;
  if (type == "lane" || type == "angle") return 32;
  if (type.starts_with('e')) return type.ends_with("x4") ? 32 : 16;
  const auto bits = static_cast<unsigned>(std::stoi(std::string(type.substr(type.find_first_of("123468")))));
  return type.ends_with("x2") ? 2 * bits : bits;
}

std::vector<std::string> expand(const std::string& pattern) {
  const std::size_t open = pattern.find('{'), close = pattern.find('}');
  if (open == std::string::npos) return {pattern};
  std::vector<std::string> results;
  const std::string choices = pattern.substr(open + 1, close - open - 1) + ',';
  const auto tails = expand(pattern.substr(close + 1));
  for (const std::string_view choice : ptx::split_words(choices, ',')) {
    for (const std::string& tail : tails) results.push_back(pattern.substr(0, open).append(choice) + tail);
  }
  return results;
}

std::string register_list(std::string_view prefix, std::size_t first, std::size_t count) {
  std::string list;
  for (std::size_t i = 0; i < count; ++i) list += fmt::format("{}{}{}", i == 0 ? "" : ", ", prefix, first + i);
  return list;
}

std::vector<Probe> all_probes() {
  std::vector<Probe> all;
  for (const auto& group : {arithmetic_probes(), warp_probes(), memory_probes(), matrix_probes()}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

std::string module_text(std::span<const Probe> probes) {
  std::string text = ".version 8.7\n.target sm_90\n.address_size 64\n";
  for (std::size_t i = 0; i < probes.size(); ++i) text += entry_text(probes[i], i);
  return text;
}

}  // namespace cudalab::probes
