#pragma once

#include <string>
#include <vector>

#include "framework/compile/build_directory.hpp"

namespace cudalab::compile {

/// A translation unit.
struct Unit {
  std::string source;    ///< Its staged path.
  std::string language;  ///< For nvcc's -x.
};

/// Everything that decides the result of a build, apart from the staged files, the toolkit and the headers that it
/// reads.
struct Recipe {
  Target target = Target::emulator;
  std::vector<Unit> units;
  Arguments flags;
  SupportFiles support_files;
  std::string glue_object;  ///< An artifact, or empty for a program.

  void add_to(Digest& digest) const;
};

Recipe recipe_for(const BuildRequest& request, const Stage& stage);

/// Compiles each unit in turn and links them.
CacheEntry make_plugin(Recipe recipe, BuildDirectory& directory);

/// Links compiled units and the glue into the entry's binary, and fills in its lists of names.
bool link_plugin(const Recipe& recipe, const Arguments& objects, BuildDirectory& directory);

/// The glue as an object file in the cache.
std::string compile_glue(const std::string& glue);

}  // namespace cudalab::compile
