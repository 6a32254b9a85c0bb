#include "grader/result/result.hpp"

#include "framework/support/files.hpp"

namespace cudalab {

Compilation compilation_of(const compile::Build& build) {
  return {.succeeded = build.succeeded, .output = build.output, .diagnostics = build.diagnostics, .notes = build.notes};
}

Sources sources_of(const compile::Build& build) {
  Sources sources;
  for (const protocol::OwnFile& file : build.own_files) {
    const std::filesystem::path path = build.folder / file.shown_as;
    if (std::filesystem::is_regular_file(path)) sources[file.shown_as] = read_file(path);
  }
  return sources;
}

}  // namespace cudalab
