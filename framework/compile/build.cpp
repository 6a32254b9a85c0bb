#include "framework/compile/build.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/compile/diagnostics/blame.hpp"
#include "framework/compile/diagnostics/messages.hpp"
#include "framework/compile/diagnostics/notes.hpp"
#include "framework/compile/recipe.hpp"
#include "framework/compile/sources/local_headers.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/sandbox/child.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/text.hpp"

namespace cudalab::compile {
namespace {

namespace fs = std::filesystem;

/// The compilers search these anyway, and a copy would make their headers pass for the student's.
bool is_standard_folder(const fs::path& folder) {
  std::error_code missing;
  return fs::equivalent(folder, toolkit().headers, missing) || fs::equivalent(folder, "/usr/include", missing) ||
         fs::equivalent(folder, toolkit().headers / "cccl", missing);
}

/// A contained build gets only the files that it was given. The user's own program gets all the headers that it
/// includes.
Stage stage_for(const BuildRequest& request, std::vector<fs::path> files) {
  std::vector<fs::path> folders = request.include_folders;
  std::erase_if(folders, is_standard_folder);
  if (request.containment == sandbox::Containment::none) {
    for (const fs::path& header : find_local_headers(files, folders, request.defines)) files.push_back(header);
  }
  Stage stage(files, folders);
  for (const auto& [file, text] : request.replaced_texts) stage.replace(file, text);
  for (const auto& [header, name] : request.header_aliases) stage.add_alias(header, name);
  return stage;
}

std::vector<std::string> notes_on_format(const Stage& stage, const std::vector<fs::path>& files) {
  std::vector<std::string> notes;
  for (const fs::path& file : files) {
    const auto why = why_not_source(stage.files().at(stage.staged(file)).bytes);
    if (why) notes.push_back(file.string() + " " + *why);
  }
  return notes;
}

/// A header in the wrong format gets a note only if the compiler names it: it may never have been included.
void add_notes_on_encoding(const Stage& stage, Build& result) {
  for (const auto& [plain, file] : stage.files()) {
    if (const auto why = why_not_source(file.bytes)) {
      const bool blamed = !result.succeeded && result.output.find(file.shown_as) != std::string::npos;
      if (blamed) result.notes.push_back(file.shown_as + " " + *why);
    } else if (const auto encoding = find_legacy_encoding(file.bytes)) {
      if (!result.succeeded || encoding->joined_line != 0) result.notes.push_back(describe(*encoding, file.shown_as));
    }
  }
}

std::string key_of(const Recipe& recipe, const Stage& stage) {
  Digest digest;
  recipe.add_to(digest);
  for (const Unit& unit : recipe.units) digest.add(unit.source).add(unit.language);
  for (const std::string& flag : recipe.link_flags) digest.add(flag);
  stage.add_to(digest.add(recipe.glue_object));
  return digest.hex();
}

[[noreturn]] void throw_toolchain_fault(std::string_view cause, const std::string& output) {
  constexpr std::size_t kMostShown = 2000;
  throw Error(fmt::format(
      "the compiler does not work on this machine: {}. This is not a mistake in the source code. Run `cudalab doctor`, "
      "and repair the CUDA toolkit or g++.\n{}",
      cause, trimmed(output.substr(0, kMostShown))));
}

constexpr const char* kTestProgram = R"(#include <cmath>
#include <cstdio>
#include <iostream>
#include <vector>
__global__ void kernel(float* x) { x[threadIdx.x] = sinf(x[0]); }
int main() {
  std::vector<float*> x(1);
  cudaMalloc(x.data(), sizeof(float));
  kernel<<<1, 1>>>(x[0]);
  std::cout << cudaDeviceSynchronize();
}
)";

enum class EarlierResult { accept, ignore };

/// The control experiment for a failed build: builds a program that is known to be right, with the same toolchain,
/// architecture and language standard. Throws Error if that fails too.
void test_toolchain(const BuildRequest& failed, EarlierResult earlier) {
  const ScratchFolder folder(sandbox::scratch_root());
  const BuildRequest request{.sources = {folder.path() / "toolchain-test.cu"},
                             .standard = failed.standard,
                             .target = failed.target,
                             .compute_capability = failed.compute_capability,
                             .containment = failed.containment};
  write_file(request.sources.front(), kTestProgram);
  const Stage stage(request.sources, {});
  const Recipe recipe = recipe_for(request, stage);
  const auto make = [&] {
    BuildDirectory directory(stage, request.limits, request.containment);
    CacheEntry entry = make_plugin(recipe, directory);
    if (entry.succeeded) return entry;
    throw_toolchain_fault("it cannot build a correct test program either", listed(entry.notes) + "\n" + entry.output);
  };
  if (earlier == EarlierResult::accept) {
    cached(Digest().add("test").add(key_of(recipe, stage)).hex(), make);
  } else {
    make();
  }
}

/// Runs the compilers. A failure is returned only when it is the fault of the sources.
CacheEntry compile_and_link(const BuildRequest& request, const Recipe& recipe, const Stage& stage) {
  BuildDirectory directory(stage, request.limits, request.containment);
  CacheEntry entry = make_plugin(recipe, directory);
  if (entry.succeeded || (entry.undefined == std::vector<std::string>{"main"} && !entry.notes.empty())) return entry;
  if (!directory.passed_limit()) {
    const bool has_c_files = std::ranges::any_of(recipe.units, [](const Unit& unit) { return unit.language == "c"; });
    if (const auto cause = find_toolchain_fault({.output = entry.output, .stage = stage, .has_c_files = has_c_files})) {
      throw_toolchain_fault(*cause, at_shown_paths(entry.output, shown_in(stage)));
    }
  }
  const std::vector<Diagnostic> diagnostics = diagnostics_in(entry.output, shown_in(stage));
  const auto first_error = std::ranges::find_if(diagnostics, &Diagnostic::is_error);
  const bool points_at_source = first_error != diagnostics.end() && first_error->at.known();
  test_toolchain(request, points_at_source ? EarlierResult::accept : EarlierResult::ignore);
  entry.cacheable = entry.cacheable && !directory.passed_limit();
  return entry;
}

bool belongs_to_toolchain(const fs::path& file) {
  const auto holds = [&](const fs::path& folder) { return lies_below(file, folder); };
  return holds("/usr") || std::ranges::any_of(toolkit().folders, holds);
}

/// A header that a program includes by its full path is not staged. It is the user's code all the same, and must get
/// every check, unless it belongs to the toolchain or the system.
void add_unstaged_headers(const CacheEntry& entry, std::vector<protocol::OwnFile>& own_files) {
  for (const auto& [spelled, fingerprint] : entry.dependencies) {
    const fs::path header = fs::path(spelled).lexically_normal();
    if (belongs_to_toolchain(header)) continue;
    std::error_code missing;
    const fs::path real = fs::canonical(spelled, missing);
    if (fs::is_regular_file(real, missing) && !belongs_to_toolchain(real)) {
      own_files.push_back({header, header});
    }
  }
}

Build build_from(const CacheEntry& entry, const Stage& stage, const std::string& key) {
  Build result{.succeeded = entry.succeeded,
               .output = without_repeated_warnings(at_shown_paths(entry.output, shown_in(stage))),
               .diagnostics = diagnostics_in(entry.output, shown_in(stage)),
               .undefined = entry.undefined,
               .defined = entry.defined,
               .imported = entry.imported,
               .included = entry.included,
               .own_files = stage.own_files()};
  result.notes = entry.notes + notes_for(result.diagnostics, toolkit().major);
  add_notes_on_encoding(stage, result);
  Digest everything;
  everything.add(key);
  for (const auto& [header, fingerprint] : entry.dependencies) everything.add(fingerprint.contents);
  result.key = everything.hex();
  if (!entry.succeeded) return result;
  result.plugin = artifact_path(entry.binary);
  for (const std::string& ptx : entry.ptx) result.ptx.push_back(artifact_path(ptx));
  result.resources = entry.resources;
  result.module_keys = entry.module_keys;
  return result;
}

}  // namespace

std::optional<std::string> why_too_large(const std::vector<fs::path>& files, std::uint64_t limit) {
  std::uint64_t total = 0;
  for (const fs::path& file : files) {
    std::error_code failure;
    total += fs::file_size(file, failure);
    if (failure) throw Error(fmt::format("cannot read {}: {}", file.string(), failure.message()));
    if (total > limit) {
      return fmt::format("the source files are too large: with {}, they pass {}. This is the limit `source_bytes`.",
                         file.string(), amount_of(limit));
    }
  }
  return std::nullopt;
}

Build build(const BuildRequest& request) {
  std::vector<fs::path> files = request.sources;
  files.insert(files.end(), request.headers.begin(), request.headers.end());
  if (const auto why = why_too_large(files, request.limits.source_bytes)) return {.notes = {*why}};
  Stage stage = stage_for(request, files);
  if (const auto notes = notes_on_format(stage, request.sources); !notes.empty()) return {.notes = notes};
  stage.track_line_directives();
  if (!request.appended_cuda.empty()) {
    stage.append(request.sources.front(), "\n\n#line 1 \"cudalab-glue.cu\"\n" + request.appended_cuda);
  }

  const Recipe recipe = recipe_for(request, stage);
  const std::string key = key_of(recipe, stage);
  const CacheEntry entry = cached(key, [&] { return compile_and_link(request, recipe, stage); });
  Build result = build_from(entry, stage, key);
  if (request.containment == sandbox::Containment::none) add_unstaged_headers(entry, result.own_files);
  if (const int used = toolkit().architecture_for(request.compute_capability); used != request.compute_capability) {
    result.notes.push_back(
        fmt::format("CUDA {} cannot compile for this device (sm_{}), so the kernels are compiled for sm_{}.",
                    toolkit().version, request.compute_capability, used));
  }
  return result;
}

}  // namespace cudalab::compile
