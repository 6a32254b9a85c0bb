#include "framework/compile/build.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/compile/diagnostics/messages.hpp"
#include "framework/compile/diagnostics/notes.hpp"
#include "framework/compile/recipe.hpp"
#include "framework/compile/sources/local_headers.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/support/error.hpp"

namespace cudalab::compile {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> why_too_large(const std::vector<fs::path>& files, std::uint64_t limit) {
  std::uint64_t total = 0;
  for (const fs::path& file : files) {
    std::error_code failure;
    total += fs::file_size(file, failure);
    if (failure) throw Error(fmt::format("cannot read {}: {}", file.string(), failure.message()));
    if (total > limit) {
      return fmt::format("with {}, the sources are larger than {} bytes (the limit source_bytes)", file.string(),
                         limit);
    }
  }
  return std::nullopt;
}

/// The compilers search these anyway, and a copy would make their headers pass for the student's.
bool is_standard_folder(const fs::path& folder) {
  std::error_code missing;
  return fs::equivalent(folder, toolkit().headers, missing) || fs::equivalent(folder, "/usr/include", missing) ||
         fs::equivalent(folder, toolkit().headers / "cccl", missing);
}

/// A contained build gets only the files that it was given; the user's own program, all that it includes.
Stage stage_for(const BuildRequest& request, std::vector<fs::path> files) {
  std::vector<fs::path> folders = request.include_folders;
  std::erase_if(folders, is_standard_folder);
  if (request.containment == sandbox::Containment::none) {
    for (const fs::path& header : find_local_headers(files, folders, request.defines)) files.push_back(header);
  }
  return {files, folders};
}

Words notes_on_format(const Stage& stage, const std::vector<fs::path>& files) {
  Words notes;
  for (const fs::path& file : files) {
    const auto why = why_not_source(stage.files().at(stage.staged(file)).bytes);
    if (why) notes.push_back(file.string() + " " + *why);
  }
  return notes;
}

/// Containment is part of it, as a build that could read anything must not answer for one that cannot.
std::string key_of(const Recipe& recipe, const Stage& stage, sandbox::Containment containment) {
  if (containment == sandbox::Containment::required) sandbox::require_mechanism();
  const bool contained = containment != sandbox::Containment::none && sandbox::mechanism() != sandbox::Mechanism::none;
  Digest digest;
  digest.add(toolkit().identity)
      .add(toolkit().version)
      .add(toolkit().root.native())
      .add(contained ? "contained" : "free");
  recipe.add_to(digest);
  stage.add_to(digest);
  return digest.hex();
}

Build shown_build(const Record& record, const Stage& stage, const std::string& key) {
  Build result{.succeeded = record.succeeded,
               .output = at_shown_paths(record.output, stage),
               .diagnostics = diagnostics_in(record.output, stage),
               .undefined = record.undefined,
               .defined = record.defined,
               .imported = record.imported,
               .included = record.included,
               .own_files = stage.own_files()};
  result.notes = record.notes + notes_for(result.diagnostics, toolkit().major);
  Digest everything;
  everything.add(key);
  for (const auto& [header, stamp] : record.headers) everything.add(stamp);
  result.key = everything.hex();
  if (!record.succeeded) return result;
  result.plugin = product_path(record.binary);
  for (const std::string& ptx : record.ptx) result.ptx.push_back(product_path(ptx));
  return result;
}

}  // namespace

Build build(const BuildRequest& request) {
  std::vector<fs::path> files = request.sources;
  files.insert(files.end(), request.headers.begin(), request.headers.end());
  if (const auto why = why_too_large(files, request.limits.source_bytes)) return {.notes = {*why}};
  Stage stage = stage_for(request, files);
  if (const Words notes = notes_on_format(stage, request.sources); !notes.empty()) return {.notes = notes};
  if (!request.appended_cuda.empty()) {
    stage.append(request.sources.front(), "\n\n#line 1 \"cudalab-glue.cu\"\n" + request.appended_cuda);
  }

  const Recipe recipe = recipe_for(request, stage);
  const std::string key = key_of(recipe, stage, request.containment);
  const Record record = cached(key, [&] {
    Workshop workshop(stage, request.limits, request.containment);
    return make_plugin(recipe, workshop);
  });
  Build result = shown_build(record, stage, key);
  if (result.succeeded) return result;
  // A header in the wrong format is to blame only if the build has failed: it may never have been included.
  for (const auto& [plain, file] : stage.files()) {
    const auto why = why_not_source(file.bytes);
    if (why && result.output.find(file.shown_as) != std::string::npos)
      result.notes.push_back(file.shown_as + " " + *why);
  }
  return result;
}

}  // namespace cudalab::compile
