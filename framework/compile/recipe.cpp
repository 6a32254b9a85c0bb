#include "framework/compile/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/compile/driver/driver.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/sandbox/child.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"

namespace cudalab::compile {
namespace {

namespace fs = std::filesystem;

std::string language_of(const fs::path& source) {
  const std::string extension = lower_case(source.extension().string());
  if (extension == ".c") return "c";
  return extension == ".cpp" || extension == ".cc" || extension == ".cxx" ? "c++" : "cu";
}

/// The driver compiles PTX for a GPU that is newer than the toolkit. For the emulator ptxas always runs, as it finds
/// errors and assigns the registers.
std::string architecture_flag(const BuildRequest& request) {
  const int architecture = toolkit().architecture_for(request.compute_capability);
  const bool ptx_only = request.target == Target::gpu && architecture != request.compute_capability;
  return fmt::format("-gencode=arch=compute_{0},code={1}_{0}", architecture, ptx_only ? "compute" : "sm");
}

/// -D would pass through nvcc's shell, and be split at commas.
std::string macros_for(const std::vector<std::string>& defines) {
  std::string text;
  for (const std::string& define : defines) {
    const std::size_t equals = define.find('=');
    const std::string value = equals == std::string::npos ? "1" : define.substr(equals + 1);
    text += fmt::format("#define {} {}\n", define.substr(0, equals), value);
  }
  return text;
}

/// Whether the build compiles `source` itself, rather than letting it be included.
bool is_compiled(const fs::path& source) {
  const std::string extension = lower_case(source.extension().string());
  return extension != ".h" && extension != ".hpp" && extension != ".cuh";
}

/// A program that includes omp.h is meant to be built with OpenMP, just as one that calls cuBLAS is meant to link it.
bool includes_openmp(const Stage& stage) {
  for (const auto& [name, file] : stage.files()) {
    for (const std::string_view line : lines_of(file.bytes)) {
      if (line.find("omp.h") == std::string_view::npos) continue;
      std::string text(without_byte_order_mark(line));
      std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\t'; });
      if (text.starts_with("#include<omp.h>") || text.starts_with("#include\"omp.h\"")) return true;
    }
  }
  return false;
}

}  // namespace

Recipe recipe_for(const BuildRequest& request, const Stage& stage) {
  Recipe recipe{.target = request.target,
                .flags = {"-allow-unsupported-compiler", "-lineinfo", "--expt-relaxed-constexpr",
                          "-Xcompiler=-fPIC,-g1,-idirafter,../ours/include", architecture_flag(request)},
                .support_files = supplied_headers(shared_file("include"))};
  recipe.support_files["include/Windows.h"] =
      "#include \"windows.h\"\n";  // A checkout on a Mac cannot hold both names.
  for (const fs::path& source : request.sources) {
    const Unit unit{stage.staged(source), request.language.empty() ? language_of(source) : request.language};
    const auto same = [&](const Unit& other) { return other.source == unit.source; };
    const bool wanted =
        is_compiled(source) || std::none_of(request.sources.begin(), request.sources.end(), is_compiled);
    if (wanted && std::none_of(recipe.units.begin(), recipe.units.end(), same)) recipe.units.push_back(unit);
  }
  recipe.flags = recipe.flags + stage.include_flags() + request.flags;
  recipe.link_flags = request.link_flags;
  recipe.relocatable = request.relocatable;
  recipe.contained = is_contained(request.containment);
  if (request.target == Target::gpu) {
    recipe.nvcc = {toolkit().nvcc, "-ccbin", toolkit().host_compiler, "-O3"};
  } else {
    recipe.nvcc = driver_command("nvcc", toolkit().architecture_for(request.compute_capability), {});
  }
  if (const std::string flags = stage.file_macro_flags(); !flags.empty()) {
    recipe.support_files["file-macro-flags"] = flags;
    recipe.flags.emplace_back("-Xcompiler=@../ours/file-macro-flags");
  }
  if (request.target != Target::gpu)
    recipe.flags.emplace_back("-Xcompiler=-imacros,../ours/include/cudalab_wmma_lines.h");
  if (includes_openmp(stage)) recipe.flags.emplace_back("-Xcompiler=-fopenmp");
  if (request.per_thread_default_stream) recipe.flags.emplace_back("--default-stream=per-thread");
  if (request.drop_kernel_printf) recipe.flags.emplace_back("--pre-include=../ours/include/cudalab_no_kernel_printf.h");
  if (!request.standard.empty()) recipe.flags.push_back("--std=" + request.standard);
  if (!request.defines.empty()) {
    recipe.support_files["defines.h"] = macros_for(request.defines);
    recipe.flags.emplace_back("-Xcompiler=-imacros,../ours/defines.h");
  }
  if (!request.glue.empty()) recipe.glue_object = compile_glue(request.glue);
  return recipe;
}

void Recipe::add_to(Digest& digest) const {
  digest.add(toolkit().identity).add(contained ? "contained" : "free").add(relocatable ? "relocatable" : "whole");
  digest.add(target == Target::gpu ? "gpu" : "emulator");
  for (const std::string& flag : flags) digest.add(flag);
  for (const auto& [name, text] : support_files) digest.add(name).add(text);
}

}  // namespace cudalab::compile
