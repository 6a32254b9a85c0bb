#include <fmt/format.h>

#include <algorithm>

#include "framework/compile/outputs/ptx_lines.hpp"
#include "framework/compile/recipe.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/support/error.hpp"

namespace cudalab::compile {
namespace {

namespace fs = std::filesystem;

Arguments nvcc_command(const Recipe& recipe) {
  return Arguments{toolkit().nvcc, "-ccbin", toolkit().host_compiler} + recipe.flags;
}

/// The PTX among the intermediate files that nvcc's --keep left in `folder`.
std::string kept_ptx(const fs::path& folder) {
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
    if (file.path().extension() == ".ptx") return read_file(file.path());
  }
  throw Error("the compiler does not work: nvcc reported success, but wrote no PTX. Install it again.");
}

/// Leaves unit.o in `folder`.
bool compile_unit(const Recipe& recipe, const Unit& unit, const std::string& folder, BuildDirectory& directory) {
  fs::remove_all(directory.path(folder));
  fs::create_directory(directory.path(folder));
  const std::string debug_names = fmt::format("-Xcompiler=-fdebug-prefix-map={}={}", directory.sources().string(),
                                              fs::path(kCompiledRoot).parent_path().string());
  const bool compiled = directory.run(
      nvcc_command(recipe) + Arguments{debug_names, "--keep", "--keep-dir", folder, "-MD", "-MF", folder + "/unit.d",
                                       "-x", unit.language, "-c", unit.source, "-o", folder + "/unit.o"});
  // Without the list of headers, nothing would tell when the outcome is out of date.
  if (fs::exists(directory.path(folder + "/unit.d"))) {
    directory.add_headers(folder + "/unit.d");
  } else {
    directory.entry.cacheable = false;
  }
  if (compiled && unit.language == "cu" && recipe.target == Target::emulator) {
    const std::string ptx = with_real_lines(kept_ptx(directory.path(folder)), directory.stage(), directory.sources());
    directory.entry.ptx.push_back(store_artifact(ptx, ".ptx"));
    directory.entry.resources.push_back(directory.last_resources());
  }
  return compiled;
}

/// The object files, or none if a unit does not compile.
Arguments compile_units(const Recipe& recipe, BuildDirectory& directory) {
  Arguments objects;
  for (const Unit& unit : recipe.units) {
    const std::string folder = fmt::format("../work/{}", objects.size());
    if (!compile_unit(recipe, unit, folder, directory)) return {};
    objects.push_back(folder + "/unit.o");
  }
  return objects;
}

/// Adds `flag` to the recipe, and starts again.
Arguments compile_again_with(const char* flag, Recipe& recipe, BuildDirectory& directory) {
  directory.entry.output.clear();
  directory.entry.ptx.clear();
  directory.entry.resources.clear();
  recipe.flags.emplace_back(flag);
  return compile_units(recipe, directory);
}

/// A kernel that launches another is correct CUDA, but only as relocatable device code.
Arguments compile_relocatable(Recipe& recipe, BuildDirectory& directory) {
  Arguments objects = compile_again_with("-rdc=true", recipe, directory);
  if (objects.empty() || recipe.target == Target::emulator) return objects;
  const std::string linked = "../work/device.o";
  if (!directory.run(nvcc_command(recipe) + Arguments{"-dlink", "-o", linked} + objects)) return {};
  return objects + Arguments{linked};
}

}  // namespace

CacheEntry make_plugin(Recipe recipe, BuildDirectory& directory) {
  directory.supply(recipe.support_files);
  CacheEntry& entry = directory.entry;
  Arguments objects = compile_units(recipe, directory);
  const auto fails_with = [&](const char* words) {
    return objects.empty() && entry.output.find(words) != std::string::npos;
  };
  // This flag brings in <functional>, which would make every small build half as long again.
  if (fails_with("--extended-lambda")) objects = compile_again_with("--extended-lambda", recipe, directory);
  if (fails_with("requires separate compilation mode")) objects = compile_relocatable(recipe, directory);
  entry.succeeded = !objects.empty() && link_plugin(recipe, objects, directory);
  std::sort(entry.included.begin(), entry.included.end());
  entry.included.erase(std::unique(entry.included.begin(), entry.included.end()), entry.included.end());
  return entry;
}

}  // namespace cudalab::compile
