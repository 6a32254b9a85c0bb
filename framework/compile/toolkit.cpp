#include "framework/compile/toolkit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "framework/compile/cache/cache.hpp"
#include "framework/compile/compilers.hpp"
#include "framework/compile/driver/driver.hpp"
#include "framework/support/digest.hpp"
#include "framework/support/error.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"

namespace cudalab::compile {
namespace {

namespace fs = std::filesystem;

bool is_script(const fs::path& program) {
  std::ifstream file(program, std::ios::binary);
  return file.get() == '#' && file.get() == '!';
}

/// The libraries that a program loads from a folder in LD_LIBRARY_PATH, as a cluster's module sets it.
std::vector<fs::path> libraries_from_modules(const Compilers& compilers, const fs::path& program) {
  if (std::getenv("LD_LIBRARY_PATH") == nullptr || is_script(program)) return {};
  // The dynamic linker then lists the libraries, and does not start the program.
  return libraries_in(ask_compiler(compilers, {program, "--version"}, {"LD_TRACE_LOADED_OBJECTS=1"}));
}

/// The entry's output is nvcc's banner and its list of architectures. Its dependencies are the programs and libraries
/// that nvcc and g++ use in turn, so an upgrade of any one of them is noticed. It `included` what they read
/// outside their own folders.
CacheEntry examine(const Toolkit& found) {
  const Compilers compilers{found.nvcc, found.host_compiler};
  const auto nvcc = [&](std::vector<std::string> options) {
    options.insert(options.begin(), found.nvcc);
    return ask_compiler(compilers, options);
  };
  const auto gcc = [&](const std::string& option) {
    return trimmed(ask_compiler(compilers, {found.host_compiler, option}));
  };
  // A script may start another compiler tomorrow, so it is asked every time.
  CacheEntry entry{.succeeded = true,
                   .cacheable = !is_script(found.nvcc) && !is_script(found.host_compiler),
                   .output = nvcc({"--version"})};
  supported_version(found.nvcc, entry.output);
  entry.output += nvcc({"--list-gpu-arch"}) + gcc("--version");

  const auto depend_on = [&](const fs::path& file) { entry.dependencies.emplace(file, fingerprint_of(file)); };
  const auto depend_on_program = [&](const fs::path& name, const std::string& search_path) {
    std::istringstream folders(search_path);
    for (std::string folder; std::getline(folders, folder, ':');) {
      depend_on(folder / name);  // A missing one counts too: it would be used if it appeared.
      if (fs::exists(folder / name)) return folder / name;
    }
    return fs::path();
  };
  const auto include_libraries_of = [&](const fs::path& program) {
    if (program.empty()) return;
    for (const fs::path& library : libraries_from_modules(compilers, program)) entry.included.push_back(library);
  };
  include_libraries_of(found.host_compiler);
  depend_on(found.nvcc);
  depend_on(found.host_compiler);
  depend_on(found.headers / "cuda_runtime_api.h");
  const std::string steps = nvcc({"--dryrun", "-ccbin", found.host_compiler, "-x", "cu", "-c", "/dev/null"});
  for (const char* name : {"nvcc", "nvcc.profile", "cudafe++", "cicc", "ptxas", "fatbinary", "nvlink"}) {
    depend_on_program(name, rest_of_line(steps, "#$ PATH="));
  }
  // In Debian's and Ubuntu's packages, this is a link to /etc/nvcc.profile.
  if (const fs::path profile = fs::path(rest_of_line(steps, "#$ _HERE_=")) / "nvcc.profile"; fs::is_symlink(profile)) {
    depend_on(profile);
    entry.included.push_back(fs::weakly_canonical(profile));
  }
  depend_on(fs::path(rest_of_line(steps, "#$ NVVMIR_LIBRARY_DIR=")) / "libdevice.10.bc");
  for (const std::string name : {"cc1", "cc1plus", "collect2", "as", "ld"}) {
    include_libraries_of(depend_on_program(gcc("-print-prog-name=" + name), search_path_for(found.host_compiler)));
  }
  if (const fs::path library = gcc("-print-file-name=libstdc++.so"); library.is_absolute()) depend_on(library);
  return entry;
}

/// NVIDIA's installer and conda keep the toolkit below targets/; Debian spreads it over /usr.
fs::path folder_holding(const fs::path& root, std::initializer_list<const char*> folders, const char* file) {
  for (const char* target : {"targets/x86_64-linux/", "targets/sbsa-linux/", "targets/aarch64-linux/", ""}) {
    for (const char* folder : folders) {
      if (fs::exists(root / target / folder / file)) return fs::canonical(root / target / folder);
    }
  }
  return root / *folders.begin();
}

/// Adds only the folders that hold tools, because a prefix such as /usr may hold the course too.
void add_tool_folders(const fs::path& prefix, std::vector<fs::path>& folders) {
  constexpr std::array kParts = {"bin", "include", "lib", "lib64", "libexec", "nvvm", "targets"};
  for (const fs::directory_entry& entry : fs::directory_iterator(prefix)) {
    const std::string name = entry.path().filename();
    if (name.ends_with("-linux-gnu") || std::find(kParts.begin(), kParts.end(), name) != kParts.end()) {
      folders.push_back(entry.path());
    }
  }
}

Toolkit find_toolkit() {
  const Compilers compilers = find_compilers(compilers_of_build());
  Toolkit found{.nvcc = compilers.nvcc, .host_compiler = compilers.host_compiler};
  found.root = found.nvcc.parent_path().parent_path();
  found.headers = folder_holding(found.root, {"include"}, "cuda_runtime.h");
  found.libraries = folder_holding(found.root, {"lib64", "lib"}, "libcudart.so");

  const std::string key =
      Digest().add(CUDALAB_DRIVER_DIGEST).add(found.nvcc.native()).add(found.host_compiler.native()).hex();
  const CacheEntry examined =
      cached(Digest().add(key).add(environment_setting("LD_LIBRARY_PATH")).hex(), [&] { return examine(found); });
  Digest identity;
  identity.add(key).add(examined.output);
  for (const auto& [file, fingerprint] : examined.dependencies) identity.add(file).add(fingerprint.contents);
  found.identity = identity.hex();
  const CudaVersion version = supported_version(found.nvcc, examined.output);
  found.version = version.text;
  found.major = version.major;
  found.runtime_version = 1000 * version.major + 10 * version.minor;
  for (const std::string_view line : lines_of(examined.output)) {
    constexpr std::string_view kLead = "compute_";
    if (line.starts_with(kLead)) found.architectures.insert(std::atoi(std::string(line.substr(kLead.size())).c_str()));
  }
  if (found.architectures.empty()) {
    throw Error(fmt::format("{} does not answer --list-gpu-arch as nvcc does. Install it again.", found.nvcc.string()));
  }

  found.folders = {found.headers, found.libraries, found.host_compiler, helper_program(kDriverProgram)};
  found.folders.insert(found.folders.end(), examined.included.begin(), examined.included.end());
  add_tool_folders(found.root, found.folders);
  add_tool_folders(fs::canonical(found.host_compiler).parent_path().parent_path(), found.folders);
  return found;
}

}  // namespace

std::string search_path_for(const fs::path& host_compiler) {
  return host_compiler.parent_path().string() + ":/usr/bin:/bin";
}

int Toolkit::architecture_for(int compute_capability) const {
  const auto newer = architectures.upper_bound(compute_capability);
  return newer == architectures.begin() ? *newer : *std::prev(newer);
}

const Toolkit& toolkit() {
  static const Toolkit found = find_toolkit();
  return found;
}

fs::path program_for_toolkit(std::string_view name) {
  return helper_program(std::string(name) + runtime_suffix(toolkit().major));
}

}  // namespace cudalab::compile
