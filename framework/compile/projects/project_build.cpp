#include "framework/compile/projects/project_build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <mutex>

#include "framework/compile/build_directory.hpp"
#include "framework/compile/diagnostics/messages.hpp"
#include "framework/compile/diagnostics/notes.hpp"
#include "framework/compile/projects/built_program.hpp"
#include "framework/compile/projects/toolkit_folder.hpp"
#include "framework/compile/sources/line_directives.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/support/error.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"

namespace cudalab::compile {
namespace {

namespace fs = std::filesystem;

bool is_source_or_header(const fs::path& file) {
  return contains(words_of(".cu .cuh .c .cc .cpp .cxx .h .hh .hpp .hxx .inl .inc .tpp"),
                  lower_case(file.extension().native()));
}

bool may_be_run(const fs::path& file) {
  return (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none;
}

void write_copy(const fs::path& file, const std::string& bytes, bool executable) {
  write_file(file, bytes);
  if (executable) fs::permissions(file, fs::perms::owner_exec | fs::perms::others_exec, fs::perm_options::add);
}

/// NVIDIA's own compilers behind the scripts of share/gpu-build, which make a plugin where the build links a program.
ToolkitFolder gpu_toolkit_in(const fs::path& folder) {
  write_copy(folder / "bin/nvcc", read_file(shared_file("gpu-build/nvcc")), true);
  for (const char* name : {"g++", "gcc", "c++", "cc"}) {
    write_copy(folder / "bin" / name, read_file(shared_file("gpu-build/host-compiler")), true);
  }
  for (const auto& [name, text] : supplied_headers(shared_file("include"))) {
    if (name != "include/windows.h") write_file(folder / "helpers" / fs::path(name).filename(), text);
  }
  fs::create_directory_symlink(toolkit().headers, folder / "include");
  for (const char* name : {"lib", "lib64"}) fs::create_directory_symlink(toolkit().libraries, folder / name);
  fs::create_directory_symlink(toolkit().root / "nvvm", folder / "nvvm");
  ToolkitFolder tools{folder, toolkit().folders};
  tools.readable.push_back(folder);
  return tools;
}

/// CMake's modules. The sandbox shows nothing else of /usr/share.
std::vector<fs::path> cmake_folders() {
  std::vector<fs::path> folders;
  std::error_code absent;
  for (const fs::path& entry : fs::directory_iterator("/usr/share", absent)) {
    if (entry.filename().native().starts_with("cmake")) folders.push_back(entry);
  }
  return folders;
}

class ProjectBuilder {
 public:
  ProjectBuilder(const Project& project, const BuildRequest& request) : project_(project), request_(request) {
    for (const auto& [name, file] : project.files) {
      const auto replacement = request.replaced_texts.find(file);
      std::string& text = texts_[name] =
          replacement != request.replaced_texts.end() ? replacement->second : read_file(file);
      // With #line, code could pass for the toolkit's or the course's, and so escape the checks.
      if (is_source_or_header(name)) text = replace_line_directives(text, [](const LineDirective&) { return ""; });
    }
  }

  Build build() {
    const std::string key = cache_key();
    const CacheEntry entry = cached(key, [&] { return run_command(); });
    const ShownAs shown_as = [this](std::string_view printed) { return shown(printed); };
    Build result{.succeeded = entry.succeeded,
                 .output = without_repeated_warnings(at_shown_paths(entry.output, shown_as)),
                 .diagnostics = diagnostics_in(entry.output, shown_as),
                 .undefined = entry.undefined,
                 .defined = entry.defined,
                 .imported = entry.imported,
                 .included = entry.included,
                 .key = key};
    result.notes = entry.notes + notes_for(result.diagnostics, toolkit().major);
    if (!entry.succeeded) {
      for (const auto& [name, file] : project_.files) {
        if (!is_source_or_header(name)) continue;
        result.own_files.push_back({name, file});
        if (const auto why = why_not_source(texts_.at(name))) result.notes.push_back(file.string() + " " + *why);
      }
      return result;
    }
    // Most of what a build prints is its commands, which a report need not show.
    if (result.diagnostics.empty()) result.output.clear();
    for (const auto& [compiled_as, name] : entry.own_files) {
      const auto file = shown(name);
      result.own_files.push_back({compiled_as, file ? file->path : name});
    }
    result.plugin = libraries_.empty() ? artifact_path(entry.binary) : program_;
    result.libraries = libraries_;
    for (const std::string& ptx : entry.ptx) result.ptx.push_back(artifact_path(ptx));
    result.resources = entry.resources;
    result.module_keys = entry.module_keys;
    return result;
  }

 private:
  std::string cache_key() const {
    Digest digest;
    digest.add("project").add(toolkit().identity).add(is_contained(request_.containment) ? "contained" : "free");
    digest.add(request_.target == Target::gpu ? "gpu" : "emulator").add(std::to_string(request_.compute_capability));
    digest.add(project_.command).add(project_.program.native());
    for (const auto& [name, text] : texts_) {
      digest.add(name.native()).add(text).add(may_be_run(project_.files.at(name)) ? "x" : "");
    }
    for (const char* folder : {"include", "exec", "gpu-build"}) {
      for (const auto& [name, text] : supplied_headers(shared_file(folder))) digest.add(name).add(text);
    }
    return digest.hex();
  }

  /// A build may work in a folder below the project's, or on a copy of a file. Then only the file's name is left.
  std::optional<Stage::Shown> shown(std::string_view printed) const {
    const fs::path path = fs::path(printed).lexically_normal();
    if (path.is_absolute() || printed.find(' ') < printed.find_first_of("/.")) return std::nullopt;
    if (const auto exact = project_.files.find(path); exact != project_.files.end()) return Stage::Shown{exact->second};
    const auto has_its_name = [&](const auto& file) { return file.first.filename() == path.filename(); };
    if (std::ranges::count_if(project_.files, has_its_name) != 1) return std::nullopt;
    return Stage::Shown{std::ranges::find_if(project_.files, has_its_name)->second};
  }

  sandbox::ChildSetting command_setting(const fs::path& scratch) const {
    const ToolkitFolder tools = request_.target == Target::gpu ? gpu_toolkit_in(scratch / "toolkit")
                                                               : toolkit_folder(request_.compute_capability);
    fs::create_directories(scratch / "work/tmp");
    const Arguments ours = {"TMPDIR=" + (scratch / "work/tmp").string(),
                            "CCACHE_DISABLE=1",
                            "CUDALAB_REAL_NVCC=" + toolkit().nvcc.string(),
                            "CUDALAB_REAL_CXX=" + toolkit().host_compiler.string(),
                            "CUDALAB_LIBRARIES=" + toolkit().libraries.string(),
                            fmt::format("CUDALAB_ARCH=sm_{}", toolkit().architecture_for(request_.compute_capability))};
    sandbox::ChildSetting setting{.command = {"/bin/sh", "-ec", project_.command},
                                  .environment = tools.environment(search_path_for(toolkit().host_compiler)) + ours,
                                  .folder = scratch / "work/project",
                                  .streams = sandbox::Streams::merged,
                                  .limits = compiler_limits(request_.limits),
                                  .containment = request_.containment,
                                  .readable = cmake_folders(),
                                  .writable = {scratch / "work"},
                                  .starts_programs = true,
                                  .ignores_file_modes = true,
                                  .inherits_environment = false};
    setting.readable.insert(setting.readable.end(), tools.readable.begin(), tools.readable.end());
    return setting;
  }

  CacheEntry run_command() {
    constexpr int kCannotRun = 126, kNotFound = 127;
    constexpr std::size_t kMostOutputThrown = 2000;
    auto scratch = std::make_unique<ScratchFolder>(fs::canonical(sandbox::scratch_root()));
    const sandbox::ChildSetting setting = command_setting(scratch->path());
    const fs::path& folder = setting.folder;
    for (const auto& [name, text] : texts_) {
      write_copy((folder / name).lexically_normal(), text, may_be_run(project_.files.at(name)));
    }
    const sandbox::ChildResult result = sandbox::run(setting);
    const std::string said = replaced(result.out, (folder / "").native(), "");
    CacheEntry entry{.output = said.substr(0, kMostOutputKept), .undefined = undefined_in(said)};
    const auto refuse = [&](const std::string& cause) {
      throw Error(fmt::format("the build command `{}` {}\n{}", trimmed(project_.command), cause,
                              trimmed(said.substr(said.size() - std::min(said.size(), kMostOutputThrown)))));
    };
    if (!result.succeeded()) {
      refuse_full_disk(folder);
      // Only the wall clock measures a wait, so it gives no verdict.
      if (result.ending == sandbox::ChildEnding::signalled || result.ending == sandbox::ChildEnding::asleep_limit) {
        refuse(describe(result, setting.limits));
      }
      entry.cacheable = result.ending == sandbox::ChildEnding::exited;
      if (!entry.cacheable) entry.notes.push_back(limit_note(result, setting.limits));
      const bool lacks_tool = result.code == kCannotRun || result.code == kNotFound || said.ends_with("] Error 127\n");
      if (entry.cacheable && lacks_tool) refuse("cannot start one of its programs");
      return entry;
    }
    program_ = (folder / project_.program).lexically_normal();
    if (!fs::is_regular_file(program_)) refuse(fmt::format("did not make `{}`", project_.program.string()));
    describe_program(folder, entry);
    if (libraries_.empty()) return entry;
    // The program finds its shared libraries by their paths, so the folder must stay as long as this process runs.
    static std::mutex mutex;
    static std::list<std::unique_ptr<ScratchFolder>> kept;
    const std::lock_guard lock(mutex);
    kept.push_back(std::move(scratch));
    entry.cacheable = false;
    return entry;
  }

  void describe_program(const fs::path& folder, CacheEntry& entry) {
    entry.succeeded = true;
    if (request_.target == Target::gpu) {
      for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
        if (file.extension() == ".so" && fs::is_regular_file(fs::symlink_status(file))) libraries_.push_back(file);
      }
    } else {
      const Build built = built_program({program_, folder.parent_path(), request_.containment});
      if (!built.succeeded) throw Error(listed(built.notes));
      entry.defined = built.defined;
      entry.imported = built.imported;
      entry.included = built.included;
      for (const fs::path& ptx : built.ptx) entry.ptx.push_back(ptx.filename());
      entry.resources = built.resources;
      entry.module_keys = built.module_keys;
      for (const protocol::OwnFile& file : built.own_files) {
        entry.own_files[file.compiled_as] = fs::path(file.compiled_as).lexically_relative(folder);
      }
      libraries_ = built.libraries;
    }
    entry.binary = store_artifact(read_file(program_), ".so");
  }

  const Project& project_;
  const BuildRequest& request_;
  std::map<fs::path, std::string> texts_;
  // Of a build that did not come from the cache.
  fs::path program_;
  std::vector<fs::path> libraries_;
};

}  // namespace

Build build_project(const Project& project, const BuildRequest& request) {
  std::vector<fs::path> sources;
  for (const auto& [name, file] : project.files) {
    if (is_source_or_header(name)) sources.push_back(file);
  }
  if (const auto why = why_too_large(sources, request.limits.source_bytes)) return {.notes = {*why}};
  return ProjectBuilder(project, request).build();
}

}  // namespace cudalab::compile
