#include "framework/compile/compilers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "framework/compile/cache/cache.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/sandbox/child.hpp"
#include "framework/support/digest.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"

namespace cudalab::compile {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

bool is_program(const fs::path& path) { return access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path); }

/// The compiler that the user or the build has named. Empty if it must be searched for.
fs::path named_program(const char* setting, const fs::path& preferred, std::string_view what) {
  const fs::path path = environment_setting(setting);
  if (path.empty()) return is_program(preferred) ? preferred : fs::path();
  if (!is_program(path))
    throw Error(fmt::format("{} is not at {}. Install it again, or change {}.", what, path.string(), setting));
  return fs::absolute(path);
}

/// A relative folder is left out: it could be one that holds a submission.
Paths folders_on_path() {
  Paths folders;
  std::istringstream list{std::string(environment_setting("PATH"))};
  for (std::string folder; std::getline(list, folder, ':');) {
    if (folder.starts_with('/')) folders.emplace_back(folder);
  }
  return folders;
}

/// Leaves out a second name for the same file, and the stand-ins that `cudalab exec` puts on the PATH.
void add_programs(const Paths& folders, const std::string& name, Paths& found) {
  for (const fs::path& folder : folders) {
    const fs::path path = folder / name;
    if (!is_program(path) || path.native().starts_with((cache_folder() / "toolkits/").native())) continue;
    if (std::ranges::none_of(found, [&](const fs::path& known) { return fs::equivalent(known, path); }))
      found.push_back(path);
  }
}

Paths nvcc_candidates() {
  Paths folders, found;
  // In a conda environment, the toolkit is installed beside cudalab.
  if (fs::exists(installation_prefix() / "conda-meta")) folders.push_back(installation_prefix() / "bin");
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const fs::path home = environment_setting(name); home.is_absolute()) folders.push_back(home / "bin");
  }
  add_programs(folders, "nvcc", found);
  add_programs(folders_on_path(), "nvcc", found);
  add_programs({"/usr/local/cuda/bin"}, "nvcc", found);
  return found;
}

/// Each toolkit refuses a g++ that is newer than itself, so the older ones beside the default are candidates too.
Paths host_compiler_candidates(const fs::path& nvcc) {
  constexpr int kNewest = 16, kOldest = 11;
  Paths folders = folders_on_path(), found;
  folders.insert(folders.begin(), nvcc.parent_path());
  folders.emplace_back("/usr/bin");
  add_programs(folders, "g++", found);
  for (int version = kNewest; version >= kOldest; --version)
    add_programs(folders, fmt::format("g++-{}", version), found);
  return found;
}

/// Throws Error. The header also shows a C library that the toolkit does not work with, as glibc 2.41 and CUDA 12.
void try_out(const Compilers& pair) {
  supported_version(pair.nvcc, ask_compiler(pair, {pair.nvcc, "--version"}));
  ask_compiler(pair, {pair.nvcc, "-ccbin", pair.host_compiler, "-std=c++17", "--pre-include", "cmath", "-x", "cu",
                      "-ptx", "/dev/null", "-o", "trial.ptx"});
}

/// The compiler's own first error, if there is one.
std::string cause_in(const std::string& message) {
  const std::vector<std::string_view> lines = lines_of(message);
  const auto error =
      std::ranges::find_if(lines, [](std::string_view line) { return line.find("error") != std::string_view::npos; });
  return std::string(error == lines.end() ? lines.front() : *error);
}

constexpr std::string_view kInstallAdvice =
    "Install NVIDIA's CUDA toolkit (12.4 to 13) and a g++ that it supports. No GPU or driver is needed. In a course's "
    "folder, `./cudalab` does this for you. If you have them already, set CUDALAB_NVCC and CUDALAB_HOST_COMPILER to "
    "their paths.";

Compilers first_that_works(const std::vector<Compilers>& pairs) {
  Digest key;
  key.add(fmt::format("compilers for {} {}", CUDALAB_CUDA_MAJOR, CUDALAB_OTHER_CUDA_MAJOR));
  for (const Compilers& pair : pairs) key.add(pair.nvcc.native()).add(pair.host_compiler.native());
  const CacheEntry chosen = cached(key.hex(), [&] {
    CacheEntry entry{.succeeded = true};
    std::vector<std::string> causes;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const auto& [nvcc, host_compiler] = pairs[i];
      for (const fs::path& file : {nvcc, host_compiler}) entry.dependencies.emplace(file, fingerprint_of(file));
      try {
        try_out(pairs[i]);
        entry.output = std::to_string(i);
        return entry;
      } catch (const Error& problem) {
        causes.push_back(
            fmt::format("  {} with {}: {}", nvcc.string(), host_compiler.string(), cause_in(problem.what())));
      }
    }
    throw Error(fmt::format("no compiler on this computer works:\n{}\n{}", fmt::join(causes, "\n"), kInstallAdvice));
  });
  return pairs.at(std::stoul(chosen.output));
}

}  // namespace

Compilers compilers_of_build() { return {CUDALAB_NVCC, CUDALAB_HOST_COMPILER}; }

Compilers find_compilers(const Compilers& preferred) {
  const fs::path nvcc = named_program("CUDALAB_NVCC", preferred.nvcc, "nvcc");
  const fs::path host_compiler = named_program("CUDALAB_HOST_COMPILER", preferred.host_compiler, "g++");
  if (!nvcc.empty() && !host_compiler.empty()) return {fs::canonical(nvcc), host_compiler};

  const Paths toolkits = nvcc.empty() ? nvcc_candidates() : Paths{nvcc};
  std::vector<Compilers> pairs;
  for (const fs::path& toolkit : toolkits) {
    for (const fs::path& gcc : host_compiler.empty() ? host_compiler_candidates(toolkit) : Paths{host_compiler})
      pairs.push_back({fs::canonical(toolkit), gcc});
  }
  if (pairs.empty())
    throw Error(fmt::format("this computer has no {}. {}", toolkits.empty() ? "nvcc" : "g++", kInstallAdvice));
  return first_that_works(pairs);
}

std::string ask_compiler(const Compilers& compilers, const std::vector<std::string>& command,
                         const std::vector<std::string>& environment) {
  constexpr double kMostSeconds = 30;
  const ScratchFolder scratch(sandbox::scratch_root());
  sandbox::ChildSetting setting{
      .command = command,
      .environment = {"TMPDIR=" + scratch.path().string(), "PATH=" + search_path_for(compilers.host_compiler)},
      .folder = scratch.path(),
      .streams = sandbox::Streams::merged,
      .limits = {.processor_seconds = kMostSeconds, .asleep_seconds = kMostSeconds},
      .containment = sandbox::Containment::none,
      .inherits_environment = false};
  setting.environment.insert(setting.environment.end(), environment.begin(), environment.end());
  const sandbox::ChildResult said = sandbox::run(setting);
  if (said.succeeded()) return said.out;
  throw Error(fmt::format("the compiler does not work: `{}` {}. Install it again.\n{}", fmt::join(command, " "),
                          describe(said, setting.limits), said.out));
}

CudaVersion supported_version(const fs::path& nvcc, const std::string& banner) {
  constexpr std::pair kOldest{12, 4};
  // The banner ends with "release 13.0, V13.0.88".
  CudaVersion found{.text = rest_of_line(banner, ", V")};
  char point = 0;
  if (!(std::istringstream(found.text) >> found.major >> point >> found.minor))
    throw Error(fmt::format("{} does not answer --version as nvcc does: {}", nvcc.string(), banner));
  if (std::pair(found.major, found.minor) < kOldest)
    throw Error(fmt::format("{} belongs to CUDA {}, but cudalab needs 12.4 or later.", nvcc.string(), found.text));
  if (found.major == CUDALAB_CUDA_MAJOR || found.major == CUDALAB_OTHER_CUDA_MAJOR) return found;
  throw Error(fmt::format(
      "{} belongs to CUDA {}, but this cudalab was built for CUDA {}. Build cudalab again, or set "
      "CUDALAB_NVCC to another nvcc.",
      nvcc.string(), found.text, CUDALAB_OTHER_CUDA_MAJOR == 0 ? std::to_string(CUDALAB_CUDA_MAJOR) : "12 and 13"));
}

std::string runtime_suffix(int major) { return major == CUDALAB_CUDA_MAJOR ? "" : fmt::format("-{}", major); }

std::vector<fs::path> libraries_in(std::string_view listing) {
  std::vector<fs::path> libraries;
  for (const std::string_view line : lines_of(listing)) {
    const std::size_t arrow = line.find(" => "), begin = arrow == std::string_view::npos ? 1 : arrow + 4;
    const std::string_view path = line.substr(std::min(begin, line.size()), line.rfind(" (0x") - begin);
    if (path.find('/') != std::string_view::npos) libraries.emplace_back(path);
  }
  return libraries;
}

std::string rest_of_line(const std::string& text, std::string_view lead) {
  const std::size_t found = text.find(lead);
  if (found == std::string::npos) return {};
  const std::size_t start = found + lead.size();
  return text.substr(start, text.find('\n', start) - start);
}

}  // namespace cudalab::compile
