#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "framework/compile/outputs/object_names.hpp"
#include "framework/compile/recipe.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/protocol/plugin/entry.hpp"
#include "framework/support/names.hpp"
#include "framework/support/text.hpp"

namespace cudalab::compile {
namespace {

struct NvidiaLibrary {
  std::string_view prefix, name;
};

constexpr std::array<NvidiaLibrary, 15> kNvidiaLibraries = {{{"cuda", "cudart"},
                                                             {"__cuda", "cudart"},
                                                             {"cu", "cuda"},
                                                             {"cublasLt", "cublasLt"},
                                                             {"cublas", "cublas"},
                                                             {"curand", "curand"},
                                                             {"cufft", "cufft"},
                                                             {"cusparse", "cusparse"},
                                                             {"cusolver", "cusolver"},
                                                             {"cudnn", "cudnn"},
                                                             {"cupti", "cupti"},
                                                             {"nvrtc", "nvrtc"},
                                                             {"nvml", "nvidia-ml"},
                                                             {"nvtx", "nvToolsExt"},
                                                             {"nccl", "nccl"}}};

/// NVIDIA's functions are C functions, named by their library's prefix and then a capital.
const NvidiaLibrary* library_of(const std::string& name) {
  for (const NvidiaLibrary& library : kNvidiaLibraries) {
    if (!name.starts_with(library.prefix) || !is_identifier(name)) continue;
    const char next = name[library.prefix.size()];
    if (next >= 'A' && next <= 'Z') return &library;
  }
  return nullptr;
}

bool is_openmp(const std::string& name) { return name.starts_with("omp_") && is_identifier(name); }

/// Relocatable device code registers through a function that the device linker writes. The emulator has no use for that
/// linker, so each unit registers as any other does.
std::string registration_stub(const std::string& name) {
  return fmt::format(
      "void** register_unit(void*) asm(\"__cudaRegisterFatBinary\");\n"
      "void {}(void (*callback)(void**), void* binary) {{ callback(register_unit(binary)); }}\n",
      name);
}

bool is_instrumentation(const std::string& name) {
  return (name.starts_with("__tsan_") && is_identifier(name)) || name == "__sanitizer_cov_trace_pc";
}

/// Each function that our runtime might define gets a stub that reports it as unsupported. The dynamic linker prefers
/// the runtime's definition where there is one, so a build does not depend on which functions the runtime has.
Arguments emulator_link_arguments(const Arguments& imported, BuildDirectory& directory) {
  std::string stubs = fmt::format("extern \"C\" {{\n[[gnu::weak]] void {}(const char*);\n", protocol::kUnsupportedName);
  std::string open_names = fmt::format("{{\n{};\n", protocol::kUnsupportedName);
  std::set<std::string> supplied(imported.begin(), imported.end());
  for (const std::string& name : imported) {
    if (!name.starts_with("__cudaRegisterLinkedBinary_") || !is_identifier(name)) continue;
    stubs += registration_stub(name);
    supplied.erase(name);
    supplied.insert("__cudaRegisterFatBinary");
  }
  for (const std::string& name : supplied) {
    if (library_of(name) == nullptr && !is_openmp(name) && !is_instrumentation(name)) continue;
    stubs += fmt::format("void {0}() {{ {1}(\"{0}\"); }}\n", name, protocol::kUnsupportedName);
    open_names += name + ";\n";
  }
  directory.supply({{"stubs.cpp", stubs + "}\n"}, {"open-names", open_names + "};\n"}});
  return {"../ours/stubs.cpp", "-Wl,--dynamic-list=../ours/open-names"};
}

/// In a lab's function, cudaDeviceReset would free the arrays that the lab supplied. So there it only synchronizes.
constexpr const char* kHarmlessReset =
    "extern \"C\" int cudaDeviceSynchronize();\n"
    "extern \"C\" [[gnu::weak]] int cudaDeviceReset() { return cudaDeviceSynchronize(); }\n";

Arguments gpu_link_arguments(const Arguments& imported, bool for_lab, BuildDirectory& directory) {
  directory.supply({{"stubs.cpp", for_lab ? kHarmlessReset : ""}});
  std::set<std::string> libraries = {"-lcudadevrt", "-lcudart"};
  for (const std::string& name : imported) {
    if (const NvidiaLibrary* library = library_of(name)) libraries.insert(fmt::format("-l{}", library->name));
    if (is_openmp(name)) libraries.insert("-lgomp");
  }
  const std::string folder = toolkit().libraries;
  return Arguments{"../ours/stubs.cpp",      "-Wl,-Bsymbolic", "-L" + folder,
                   "-L" + folder + "/stubs", "-Xlinker",       "-rpath=" + folder} +
         Arguments(libraries.begin(), libraries.end());
}

/// The linker says "undefined reference to `NAME'", with the name demangled.
Arguments undefined_in(const std::string& output) {
  constexpr std::string_view kLead = "undefined reference to `";
  std::set<std::string> names;
  for (std::size_t at = 0; (at = output.find(kLead, at)) != std::string::npos;) {
    at += kLead.size();
    names.insert(output.substr(at, output.find('\'', at) - at));
  }
  return {names.begin(), names.end()};
}

void list_names(const ObjectNames& names, const Arguments& imported, CacheEntry& entry) {
  for (const std::string& name : names.functions) {
    if (name.find("__device_stub_") == std::string::npos) entry.defined.push_back(demangled(name));
  }
  for (const std::string& name : imported) {
    if (!is_instrumentation(name)) entry.imported.push_back(demangled(name));
  }
}

}  // namespace

bool link_plugin(const Recipe& recipe, const Arguments& objects, BuildDirectory& directory) {
  CacheEntry& entry = directory.entry;
  ObjectNames names;
  for (const std::string& object : objects) names.add_file(directory.path(object));
  Arguments imported;
  std::set_difference(names.wanted.begin(), names.wanted.end(), names.defined.begin(), names.defined.end(),
                      std::back_inserter(imported));
  list_names(names, imported, entry);

  Arguments command =
      Arguments{toolkit().host_compiler, "-shared", "-fPIC", "-pthread", "-Wl,-z,defs", "-Wl,--build-id=none", "-o",
                "../work/plugin.so"} +
      objects;
  if (!recipe.glue_object.empty()) {
    directory.supply({{"glue.o", read_file(artifact_path(recipe.glue_object))}});
    command.emplace_back("../ours/glue.o");
  } else if (!names.defined.contains("main")) {
    entry.undefined = {"main"};
    entry.notes.emplace_back(
        "the program has no `main` function. If this file is your answer to a lab, use `cudalab grade` instead.");
    return false;
  }
  command =
      command + (recipe.target == Target::gpu ? gpu_link_arguments(imported, !recipe.glue_object.empty(), directory)
                                              : emulator_link_arguments(imported, directory));
  if (!directory.run(command + Arguments{"-ldl", "-lrt"})) {
    entry.undefined = undefined_in(entry.output);
    return false;
  }
  entry.binary = store_artifact(read_file(directory.path("../work/plugin.so")), ".so");
  return true;
}

}  // namespace cudalab::compile
