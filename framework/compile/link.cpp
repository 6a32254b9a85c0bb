#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "framework/compile/object_names.hpp"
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

bool is_compiler_hook(const std::string& name) {
  return (name.starts_with("__tsan_") && is_identifier(name)) || name == "__sanitizer_cov_trace_pc";
}

/// Each name that the loader may supply gets a stub that reports it unsupported. Only these names are left open to
/// the dynamic linker, which prefers the loader's, so a plugin need not know what the runtime has.
Words emulator_link_words(const Words& imported, Workshop& workshop) {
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
    if (library_of(name) == nullptr && !is_openmp(name) && !is_compiler_hook(name)) continue;
    stubs += fmt::format("void {0}() {{ {1}(\"{0}\"); }}\n", name, protocol::kUnsupportedName);
    open_names += name + ";\n";
  }
  workshop.supply({{"stubs.cpp", stubs + "}\n"}, {"open-names", open_names + "};\n"}});
  return {"../ours/stubs.cpp", "-Wl,--dynamic-list=../ours/open-names"};
}

/// A reset left over in a lab's function would free the arrays that the lab supplied, so there it only waits.
constexpr const char* kHarmlessReset =
    "extern \"C\" int cudaDeviceSynchronize();\n"
    "extern \"C\" [[gnu::weak]] int cudaDeviceReset() { return cudaDeviceSynchronize(); }\n";

Words gpu_link_words(const Words& imported, bool for_lab, Workshop& workshop) {
  workshop.supply({{"stubs.cpp", for_lab ? kHarmlessReset : ""}});
  std::set<std::string> libraries = {"-lcudadevrt", "-lcudart"};
  for (const std::string& name : imported) {
    if (const NvidiaLibrary* library = library_of(name)) libraries.insert(fmt::format("-l{}", library->name));
    if (is_openmp(name)) libraries.insert("-lgomp");
  }
  const std::string folder = toolkit().libraries;
  return Words{"../ours/stubs.cpp",      "-Wl,-Bsymbolic", "-L" + folder,
               "-L" + folder + "/stubs", "-Xlinker",       "-rpath=" + folder} +
         Words(libraries.begin(), libraries.end());
}

/// The linker says "undefined reference to `NAME'", with the name demangled.
Words undefined_in(const std::string& output) {
  constexpr std::string_view kLead = "undefined reference to `";
  std::set<std::string> names;
  for (std::size_t at = 0; (at = output.find(kLead, at)) != std::string::npos;) {
    at += kLead.size();
    names.insert(output.substr(at, output.find('\'', at) - at));
  }
  return {names.begin(), names.end()};
}

void list_names(const ObjectNames& names, const Words& imported, Record& record) {
  for (const std::string& name : names.functions) {
    if (name.find("__device_stub_") == std::string::npos) record.defined.push_back(demangled(name));
  }
  for (const std::string& name : imported) {
    if (!is_compiler_hook(name)) record.imported.push_back(demangled(name));
  }
}

}  // namespace

bool link_plugin(const Recipe& recipe, const Words& objects, Workshop& workshop) {
  Record& record = workshop.record;
  ObjectNames names;
  for (const std::string& object : objects) names.add_file(workshop.path(object));
  Words imported;
  std::set_difference(names.wanted.begin(), names.wanted.end(), names.defined.begin(), names.defined.end(),
                      std::back_inserter(imported));
  list_names(names, imported, record);

  Words command =
      Words{toolkit().host_compiler, "-shared", "-fPIC", "-pthread", "-Wl,-z,defs", "-Wl,--build-id=none", "-o",
            "../work/plugin.so"} +
      objects;
  if (!recipe.glue_object.empty()) {
    workshop.supply({{"glue.o", read_file(product_path(recipe.glue_object))}});
    command.emplace_back("../ours/glue.o");
  } else if (!names.defined.contains("main")) {
    record.undefined = {"main"};
    record.notes.emplace_back("the program has no `main` function; a lab's file is run by `cudalab grade`");
    return false;
  }
  command = command + (recipe.target == Target::gpu ? gpu_link_words(imported, !recipe.glue_object.empty(), workshop)
                                                    : emulator_link_words(imported, workshop));
  if (!workshop.run(command + Words{"-ldl", "-lrt"})) {
    record.undefined = undefined_in(record.output);
    return false;
  }
  record.binary = store_product(read_file(workshop.path("../work/plugin.so")), ".so");
  return true;
}

}  // namespace cudalab::compile
