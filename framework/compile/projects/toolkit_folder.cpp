#include "framework/compile/projects/toolkit_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "framework/compile/build_directory.hpp"
#include "framework/compile/checks_plugin.hpp"
#include "framework/compile/driver/driver.hpp"
#include "framework/compile/stubs.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/sandbox/child.hpp"
#include "framework/support/error.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"

namespace cudalab::compile {
namespace {

namespace fs = std::filesystem;

void write_compiler(const fs::path& folder, const std::string& name, const char* role, int architecture) {
  std::string script = "#!/bin/sh\nexec";
  for (const std::string& word : driver_command(role, architecture, folder)) script += " " + shell_word(word);
  write_file(folder / "bin" / name, script + " \"$@\"\n");
  fs::permissions(folder / "bin" / name, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
}

void write_compilers(const fs::path& folder, int architecture) {
  constexpr int kOldestGcc = 5, kNewestGcc = 16;
  write_compiler(folder, "nvcc", "nvcc", architecture);
  write_compiler(folder, "c++", "g++", architecture);
  write_compiler(folder, "cc", "gcc", architecture);
  for (const char* name : {"g++", "gcc"}) {
    write_compiler(folder, name, name, architecture);
    for (int version = kOldestGcc; version <= kNewestGcc; ++version) {
      write_compiler(folder, fmt::format("{}-{}", name, version), name, architecture);
    }
  }
}

void compile_part(const char* source, const Arguments& flags, const fs::path& output) {
  fs::create_directories(output.parent_path());
  const Arguments common = {toolkit().host_compiler, "-O1", "-fPIC", shared_file("exec") / source, "-o", output};
  const sandbox::ChildResult result = sandbox::run(
      {.command = common + flags, .streams = sandbox::Streams::merged, .containment = sandbox::Containment::none});
  if (!result.succeeded()) throw Error(fmt::format("g++ does not work on this machine:\n{}", result.out));
}

void fill(const fs::path& folder, int architecture, const SupportFiles& helpers) {
  write_compilers(folder, architecture);
  for (const auto& [name, text] : helpers) write_file(folder / "helpers" / fs::path(name).filename(), text);
  // The linker knows a library by its contents, so an empty archive serves for both endings.
  for (const std::string& name : nvidia_library_names()) {
    for (const char* ending : {".so", ".a", "_static.a"})
      write_file(folder / "lib" / ("lib" + name + ending), "!<arch>\n");
  }
  compile_part("start.cpp",
               {"-c", "-ffreestanding", "-fno-stack-protector", "-fno-exceptions",
                fmt::format("-DCUDALAB_CUDA_MARK=cudalab_for_cuda_{}", toolkit().major)},
               folder / "lib/start.o");
  compile_part("refusing_driver.cpp", {"-shared", "-Wl,--as-needed"}, folder / "driver/libcuda.so.1");
  fs::create_directory_symlink(toolkit().headers, folder / "include");
  fs::create_directory_symlink("lib", folder / "lib64");
  fs::create_directory_symlink(".", folder / "lib/stubs");
  fs::create_directory_symlink(toolkit().root / "nvvm", folder / "nvvm");
  for (const char* package : {"cccl", "cub", "libcudacxx", "thrust"}) {
    const fs::path real = toolkit().libraries / "cmake" / package;
    if (!fs::exists(real)) continue;
    // These files find the headers from their own place, so each is included where it is.
    for (const fs::directory_entry& file : fs::directory_iterator(real)) {
      write_file(folder / "lib/cmake" / package / file.path().filename(),
                 fmt::format("include([==[{}]==])\n", file.path().string()));
    }
  }
}

}  // namespace

std::vector<std::string> ToolkitFolder::environment(const std::string& search_path) const {
  const std::string bin = path / "bin";
  Arguments settings = {"PATH=" + bin + ":" + search_path, "CUDACXX=" + bin + "/nvcc", "NVCC=" + bin + "/nvcc",
                        "CXX=" + bin + "/g++", "CC=" + bin + "/gcc",
                        // A program's own cudalab must choose the same compilers, although the PATH has changed.
                        "CUDALAB_NVCC=" + toolkit().nvcc.string(),
                        "CUDALAB_HOST_COMPILER=" + toolkit().host_compiler.string()};
  for (const std::string name : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT"}) {
    settings.push_back(name + "=" + path.string());
  }
  return settings;
}

ToolkitFolder toolkit_folder(int compute_capability) {
  const int architecture = toolkit().architecture_for(compute_capability);
  const std::string name = Digest().add(installation_prefix().native()).add(toolkit().nvcc.native()).hex().substr(0, 8);
  ToolkitFolder folder{cache_folder() / "toolkits" / fmt::format("sm_{}-{}", architecture, name), toolkit().folders};
  folder.readable.push_back(folder.path);
  if (!checks_plugin().file.empty()) folder.readable.push_back(checks_plugin().file);

  SupportFiles helpers = supplied_headers(shared_file("include"));
  helpers.erase("include/windows.h");  // A build that finds it would take this machine for Windows.
  Digest contents;
  contents.add(toolkit().identity).add(folder.path.native());
  for (const SupportFiles& files : {helpers, supplied_headers(shared_file("exec"))}) {
    for (const auto& [file, text] : files) contents.add(file).add(text);
  }
  for (const std::string& word : driver_command("nvcc", architecture, folder.path)) contents.add(word);
  const std::string stamp = contents.hex();

  fs::create_directories(folder.path);
  const sandbox::Descriptor lock(open(folder.path.c_str(), O_RDONLY | O_CLOEXEC));
  flock(lock.get(), LOCK_EX);
  if (fs::exists(folder.path / stamp)) return folder;
  for (const fs::directory_entry& old : fs::directory_iterator(folder.path)) fs::remove_all(old.path());
  fill(folder.path, architecture, helpers);
  write_file(folder.path / stamp, "");
  return folder;
}

}  // namespace cudalab::compile
