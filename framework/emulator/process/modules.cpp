#include "framework/emulator/process/modules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <numeric>

#include "framework/emulator/calls/failure.hpp"
#include "framework/protocol/reader.hpp"
#include "framework/support/rounding.hpp"

namespace cudalab::emulator {
namespace {

std::uint32_t target_architecture(std::string_view text) {
  constexpr std::string_view kDirective = ".target sm_";
  std::uint32_t architecture = 0;
  if (const std::size_t start = text.find(kDirective); start != std::string_view::npos) {
    std::from_chars(text.data() + start + kDirective.size(), text.data() + text.size(), architecture);
  }
  return architecture;
}

std::uint32_t usual_dynamic_shared_bytes(const ptx::Kernel& kernel) {
  return protocol::kSharedBytesPerBlock - std::min(protocol::kSharedBytesPerBlock, kernel.static_shared_bytes);
}

void check_dimensions(std::string_view what, Dim3 size, Dim3 largest, std::string_view help) {
  if (size.x == 0 || size.y == 0 || size.z == 0) {
    fail(cudaErrorInvalidValue, fmt::format("the {} is ({}, {}, {}), which is empty", what, size.x, size.y, size.z),
         "round the number of blocks up, as in (n + threads - 1) / threads, and launch nothing for an empty input");
  }
  if (size.x <= largest.x && size.y <= largest.y && size.z <= largest.z) return;
  fail(cudaErrorInvalidValue,
       fmt::format("the {} is ({}, {}, {}); the largest is ({}, {}, {})", what, size.x, size.y, size.z, largest.x,
                   largest.y, largest.z),
       std::string(help));
}

void check_shape(const protocol::Launch& request, const Function& function) {
  const std::uint64_t threads = request.block.volume();
  if (threads > function.most_threads()) {
    const bool bounded = function.most_threads() < protocol::kMostThreadsPerBlock;
    fail(cudaErrorInvalidValue,
         fmt::format("{} threads a block; the most is {}{}", threads, function.most_threads(),
                     bounded ? ", by the kernel's __launch_bounds__" : ""),
         "use smaller blocks and more of them; the order is <<<blocks, threads>>>");
  }
  check_dimensions("block", request.block, protocol::kLargestBlock, "put the long side of the block in x");
  check_dimensions("grid", request.grid, protocol::kLargestGrid,
                   "put the long side of the grid in x, and check that no count is negative");
}

}  // namespace

std::uint32_t Function::most_threads() const {
  return std::min(protocol::kMostThreadsPerBlock, kernel->max_threads.value_or(protocol::kMostThreadsPerBlock));
}

Modules::Modules(std::vector<std::string> texts, std::vector<protocol::OwnFile> own_files, Journal& journal,
                 Buffers& buffers)
    : unread_(std::move(texts)), journal_(journal), buffers_(buffers) {
  own_file_ = [files = std::move(own_files)](std::string_view name) -> std::optional<std::string> {
    const std::filesystem::path wanted = std::filesystem::path(name).lexically_normal();
    for (const protocol::OwnFile& file : files) {
      if (std::filesystem::path(file.compiled_as).lexically_normal() == wanted) return file.shown_as;
    }
    return std::nullopt;
  };
}

void Modules::load() {
  std::vector<memory::Allocation*> variables;
  const ptx::AllocateVariable place = [&](const Buffer& buffer) {
    return variables.emplace_back(&buffers_.allocate(buffer));
  };
  for (std::string& text : std::exchange(unread_, {})) {
    architectures_.push_back(target_architecture(text));
    try {
      modules_.emplace_back(std::move(text), own_file_, place);
    } catch (const ptx::SyntaxError& error) {
      journal_.stop_unsupported(fmt::format("this program's PTX ({})", error.what()), {});
    }
  }
  for (const memory::Allocation* variable : variables) {
    std::uint64_t size = variable->buffer.size;
    while (size > 0 && variable->data[size - 1] == std::byte{0}) --size;
    initial_values_[variable->id].assign(variable->data, variable->data + size);
  }
}

std::vector<std::size_t> Modules::search_order(std::uint64_t first) {
  load();
  std::vector<std::size_t> order(modules_.size());
  std::iota(order.begin(), order.end(), 0);
  if (first < order.size()) std::swap(order.front(), order[first]);
  return order;
}

std::uint64_t Modules::find_function(std::uint64_t module, std::string_view symbol) {
  for (const std::size_t index : search_order(module)) {
    const ptx::Kernel* kernel = modules_[index].find_kernel(symbol);
    if (!kernel) continue;
    const auto [entry, is_new] = numbers_.try_emplace(kernel, functions_.size());
    if (is_new) functions_.push_back({kernel, architectures_[index], usual_dynamic_shared_bytes(*kernel)});
    return entry->second;
  }
  fail(cudaErrorInvalidDeviceFunction, "the kernel was not compiled for the device",
       "do not hide a kernel, or the use that instantiates it, behind __CUDA_ARCH__");
}

memory::Allocation& Modules::find_variable(std::uint64_t module, std::string_view symbol) {
  for (const std::size_t index : search_order(module)) {
    if (memory::Allocation* variable = modules_[index].find_variable(symbol)) return *variable;
  }
  fail(cudaErrorInvalidSymbol, "the variable was not compiled for the device");
}

Function& Modules::function(std::uint64_t number) {
  protocol::require(number < functions_.size(), "a kernel was never looked up");
  return functions_[number];
}

void Modules::reset() {
  for (const auto& [id, bytes] : initial_values_) {
    memory::Allocation& variable = buffers_.space().at(id);
    std::fill(std::copy(bytes.begin(), bytes.end(), variable.data), variable.data + variable.buffer.size, std::byte{0});
  }
  for (Function& entry : functions_) entry.most_dynamic_shared_bytes = usual_dynamic_shared_bytes(*entry.kernel);
}

std::uint64_t resident_blocks(const timing::Profile& profile, const Function& function, std::uint64_t threads,
                              std::uint64_t dynamic_shared_bytes) {
  if (threads == 0 || threads > function.most_threads()) return 0;
  if (dynamic_shared_bytes > function.most_dynamic_shared_bytes) return 0;
  constexpr std::uint64_t kWarp = 32, kSharedUnit = 128;
  const std::uint64_t shared = function.kernel->static_shared_bytes + dynamic_shared_bytes;
  const std::uint64_t held = rounded_up(shared, kSharedUnit) + protocol::kReservedSharedBytes;
  return std::min<std::uint64_t>({static_cast<std::uint64_t>(profile.blocks_per_multiprocessor),
                                  profile.threads_per_multiprocessor / kWarp / ((threads + kWarp - 1) / kWarp),
                                  std::max<std::uint64_t>(1, profile.shared_bytes_per_multiprocessor / held)});
}

ptx::Launch checked_launch(const protocol::Launch& request, protocol::Bytes parameters, const Function& function,
                           const timing::Profile& profile) {
  protocol::require(parameters.size() == function.kernel->parameter_bytes, "a launch has the wrong parameters");
  check_shape(request, function);
  if (request.dynamic_shared_bytes > function.most_dynamic_shared_bytes) {
    fail(cudaErrorInvalidValue,
         fmt::format("{} bytes of dynamic shared memory a block; the most is {}", request.dynamic_shared_bytes,
                     function.most_dynamic_shared_bytes),
         "size it for one block, or opt in to more with cudaFuncAttributeMaxDynamicSharedMemorySize");
  }
  const std::uint64_t resident = profile.multiprocessors * resident_blocks(profile, function, request.block.volume(),
                                                                           request.dynamic_shared_bytes);
  if (request.cooperative != 0 && request.grid.volume() > resident) {
    fail(cudaErrorCooperativeLaunchTooLarge,
         fmt::format("{} blocks must all run at once, and only {} fit the device", request.grid.volume(), resident),
         "size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor, and loop over the data");
  }
  return {function.kernel,
          request.grid,
          request.block,
          static_cast<std::uint32_t>(request.dynamic_shared_bytes),
          {parameters.begin(), parameters.end()},
          request.cooperative != 0};
}

}  // namespace cudalab::emulator
