#include "framework/compile/checks_plugin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "framework/compile/cache/cache.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/protocol/plugin/gdb.hpp"
#include "framework/sandbox/child.hpp"
#include "framework/support/digest.hpp"
#include "framework/support/files.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"

namespace cudalab::compile {
namespace {

namespace fs = std::filesystem;

/// Fills in a cache entry. Its artifact is a plugin that works, or else its output says why there is none.
class PluginSearch {
 public:
  CacheEntry run(const fs::path& installed) {
    depend_on(installed);
    if (fs::exists(installed) && works(installed)) {
      keep(installed);
    } else {
      compile_from_source();
    }
    return entry_;
  }

 private:
  void depend_on(const fs::path& file) { entry_.dependencies.emplace(file, fingerprint_of(file)); }

  void keep(const fs::path& plugin) {
    entry_.succeeded = true;
    entry_.binary = store_artifact(read_file(plugin), ".so");
  }

  sandbox::ChildResult gcc(std::vector<std::string> words, const std::string& input = {}) {
    constexpr double kMostSeconds = 300;
    words.insert(words.begin(), toolkit().host_compiler);
    sandbox::ChildResult result = sandbox::run(
        {.command = words,
         .environment = {"TMPDIR=" + scratch_.path().string(), "PATH=" + search_path_for(toolkit().host_compiler)},
         .folder = scratch_.path(),
         .input = input,
         .limits = {.processor_seconds = kMostSeconds, .asleep_seconds = kMostSeconds},
         .containment = sandbox::Containment::none,
         .inherits_environment = false});
    if (result.ending != sandbox::ChildEnding::exited) entry_.cacheable = false;
    return result;
  }

  /// Whether g++ loads the plugin, and the plugin then takes the checks out of a loop.
  bool works(const fs::path& plugin) {
    const fs::path probe = scratch_.path() / "probe.cpp";
    write_file(probe, "void twice(float* x, int n) { for (int i = 0; i < n; ++i) x[i] *= 2; }\n");
    const sandbox::ChildResult result =
        gcc({"-fplugin=" + plugin.string(), "-O1", "-fsanitize=thread", "-fchecking", "-S", "-o", "-", probe});
    return result.succeeded() && result.out.find("__cudalab_test_walk") != std::string::npos;
  }

  void compile_from_source() {
    const fs::path headers = fs::path(trimmed(gcc({"-print-file-name=plugin"}).out)) / "include";
    // GCC's headers include gmp.h, which conda keeps in a folder that its g++ may not search.
    const fs::path prefix_headers = fs::canonical(toolkit().host_compiler).parent_path().parent_path() / "include";
    depend_on(fs::absolute(headers / "gcc-plugin.h"));
    depend_on(prefix_headers / "gmp.h");
    const std::string advice = fmt::format("Install gcc-{}-plugin-dev on Debian or Ubuntu, or gmp with conda.",
                                           std::atoi(gcc({"-dumpversion"}).out.c_str()));
    if (!headers.is_absolute() || !fs::exists(headers / "gcc-plugin.h")) {
      entry_.output = "g++ has no headers for plugins. " + advice;
      return;
    }

    const fs::path root = installation_prefix() / "share/cudalab-source", plugin = scratch_.path() / "checks.so";
    std::error_code missing;
    std::vector<fs::path> files(fs::directory_iterator(root / "framework/instrument", missing), {});
    files.push_back(root / "framework/protocol/plugin/checks.hpp");
    std::ranges::sort(files);
    std::string unit;
    for (const fs::path& file : files) {
      depend_on(file);
      if (file.extension() == ".cpp") unit += fmt::format("#include \"{}\"\n", file.lexically_relative(root).string());
    }
    const sandbox::ChildResult compiled =
        gcc({"-std=c++20", "-w", "-fno-rtti", "-fPIC", "-shared", "-I", root, "-isystem", headers, "-idirafter",
             prefix_headers, "-o", plugin, "-x", "c++", "-"},
            unit);
    if (compiled.succeeded() && works(plugin)) return keep(plugin);
    const bool lacks_gmp = compiled.err.find("gmp.h") != std::string::npos;
    entry_.output = lacks_gmp ? "g++ cannot find gmp.h. " + advice
                              : "cudalab's plugin does not work with this g++. Use g++ 11, 12, 13 or 14.";
  }

  ScratchFolder scratch_{sandbox::scratch_root()};
  CacheEntry entry_;
};

ChecksPlugin find_checks_plugin() {
  if (environment_setting("CUDALAB_OPTIMISE_HOST") == "0") {
    return {.why_missing = "CUDALAB_OPTIMISE_HOST is 0."};
  }
  if (protocol::is_gdb_wanted()) return {.why_missing = "CUDALAB_GDB is 1."};
  const fs::path installed = helper_program("cudalab-checks.so");
  const std::string key = Digest().add(toolkit().identity).add(installed.native()).hex();
  const CacheEntry entry = cached(key, [&] { return PluginSearch().run(installed); });
  if (!entry.succeeded) return {.why_missing = entry.output};
  return {.file = artifact_path(entry.binary)};
}

}  // namespace

const ChecksPlugin& checks_plugin() {
  static const ChecksPlugin found = find_checks_plugin();
  return found;
}

}  // namespace cudalab::compile
