#include "framework/compile/outputs/ptxas_info.hpp"

#include <algorithm>
#include <charconv>

#include "framework/support/text.hpp"

// For each kernel, ptxas prints lines like these. A __device__ function has only the second and the third.
//
//     ptxas info    : Compiling entry function '_Z1kPi' for 'sm_90'
//     ptxas info    : Function properties for _Z1kPi
//         400 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
//     ptxas info    : Used 32 registers, used 0 barriers, 400 bytes cumulative stack size, 36 bytes smem

namespace cudalab::compile {
namespace {

/// The number that stands just before `unit`, or 0.
std::uint32_t number_before(std::string_view line, std::string_view unit) {
  const std::size_t end = line.find(unit);
  if (end == std::string_view::npos || end == 0) return 0;
  std::uint32_t number = 0;
  std::from_chars(line.data() + (line.rfind(' ', end - 1) + 1), line.data() + end, number);
  return number;
}

std::string_view text_after(std::string_view line, std::string_view lead) {
  const std::size_t found = line.find(lead);
  return found == std::string_view::npos ? std::string_view() : line.substr(found + lead.size());
}

protocol::FunctionResources& function_named(std::string_view symbol, protocol::ModuleResources& functions) {
  const auto found = std::ranges::find(functions, symbol, &protocol::FunctionResources::symbol);
  if (found != functions.end()) return *found;
  return functions.emplace_back(protocol::FunctionResources{.symbol = std::string(symbol)});
}

}  // namespace

protocol::ModuleResources take_ptxas_info(std::string& output) {
  protocol::ModuleResources functions;
  std::string rest;
  std::string_view kernel, described;  // `described` is set for the one line that follows "Function properties".
  for (const std::string_view line : lines_of(output)) {
    if (line.starts_with("ptxas info")) {
      described = text_after(line, "Function properties for ");
      if (const std::string_view name = text_after(line, "Compiling entry function '"); !name.empty()) {
        kernel = name.substr(0, name.find('\''));
      } else if (!kernel.empty() && !text_after(line, ": Used ").empty()) {
        protocol::FunctionResources& function = function_named(kernel, functions);
        function.registers = number_before(line, " registers");
        function.cumulative_stack_bytes =
            std::max(function.stack_frame_bytes, number_before(line, " bytes cumulative stack size"));
        function.static_shared_bytes = number_before(line, " bytes smem");
      }
    } else if (!described.empty() && line.find(" bytes stack frame") != std::string_view::npos) {
      protocol::FunctionResources& function = function_named(described, functions);
      function.stack_frame_bytes = number_before(line, " bytes stack frame");
      function.spill_store_bytes = number_before(line, " bytes spill stores");
      described = {};
    } else {
      rest.append(line).append("\n");
    }
  }
  output = std::move(rest);
  return functions;
}

}  // namespace cudalab::compile
