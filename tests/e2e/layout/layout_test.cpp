// The rules for the source tree that docs/architecture.md gives. A component is a folder with a cudalab_library.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "tests/support/paths.hpp"

namespace cudalab::test {
namespace {

namespace fs = std::filesystem;
using Problems = std::vector<std::string>;

constexpr int kMostFilesInFolder = 26;

struct Component {
  std::string library;
  std::set<std::string> uses;
};

class Layout {
 public:
  /// Each line of `list` is a folder, its library, and the targets that it uses.
  Layout(fs::path root, const std::string& list) : root_(std::move(root)) {
    for (const std::string_view line : lines_of(list)) {
      std::istringstream words{std::string(line)};
      std::string folder;
      Component component;
      if (!(words >> folder >> component.library)) continue;
      for (std::string used; words >> used;) component.uses.insert(used);
      components_[folder] = component;
    }
    for (const char* top : {"framework", "grader"}) {
      for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root_ / top)) {
        const fs::path& file = entry.path();
        if (file.extension() == ".cpp" || file.extension() == ".hpp") files_.insert(file.lexically_relative(root_));
      }
    }
  }

  Problems undeclared_includes() const {
    constexpr std::string_view kDirective = "#include \"";
    Problems problems;
    for (const fs::path& file : files_) {
      const Component* own = component_of(file);
      const std::string text = read_file(root_ / file);
      for (std::string_view line : lines_of(text)) {
        if (!line.starts_with(kDirective)) continue;
        line.remove_prefix(kDirective.size());
        const fs::path header = line.substr(0, line.find('"'));
        const Component* other = component_of(header.lexically_normal());
        if (own == nullptr || other == nullptr || (other != own && !own->uses.contains(other->library))) {
          problems.push_back(fmt::format("{} includes {}", file.string(), header.string()));
        }
      }
    }
    return problems;
  }

  /// The libraries that are part of a cycle, or use one that is.
  Problems cycles() const {
    std::map<std::string, std::set<std::string>> left;
    for (const auto& [folder, component] : components_) left[component.library] = component.uses;
    const auto is_left = [&](const std::string& library) { return left.contains(library); };
    while (std::erase_if(left, [&](const auto& entry) { return std::ranges::none_of(entry.second, is_left); }) > 0) {
    }
    Problems problems;
    for (const auto& [library, uses] : left) problems.push_back(library);
    return problems;
  }

  /// The components in folders that begin with `users` which use one in a folder that begins with `used`.
  Problems uses_between(std::string_view users, std::string_view used) const {
    Problems problems;
    for (const auto& [folder, component] : components_) {
      for (const auto& [other_folder, other] : components_) {
        if (folder.starts_with(users) && other_folder.starts_with(used) && component.uses.contains(other.library)) {
          problems.push_back(fmt::format("{} uses {}", folder, other_folder));
        }
      }
    }
    return problems;
  }

  Problems crowded_folders() const {
    std::map<fs::path, int> counts;
    Problems problems;
    for (const fs::path& file : files_) {
      if (++counts[file.parent_path()] == kMostFilesInFolder + 1) problems.push_back(file.parent_path());
    }
    return problems;
  }

 private:
  const Component* component_of(fs::path path) const {
    for (; path.has_relative_path(); path = path.parent_path()) {
      if (const auto found = components_.find(path); found != components_.end()) return &found->second;
    }
    return nullptr;
  }

  fs::path root_;
  std::map<std::string, Component> components_;
  std::set<fs::path> files_;
};

TEST_CASE("the source tree keeps its layout") {
  const Layout layout(source_path(), read_file(build_path("components.txt")));
  CHECK(listed(layout.undeclared_includes()) == "");
  CHECK(listed(layout.cycles()) == "");
  CHECK(listed(layout.crowded_folders()) == "");
  CHECK(listed(layout.uses_between("framework/", "grader/")) == "");
  for (const char* scorer : {"grader/grading", "grader/rules", "grader/lab", "grader/result"}) {
    CHECK(listed(layout.uses_between(scorer, "grader/report")) == "");
  }
}

TEST_CASE("each way to break the layout is seen") {
  const ScratchFolder tree;
  write_file(tree.path() / "framework/a/a.cpp",
             "#include \"framework/a/inner/inner.hpp\"\n#include \"grader/b/b.hpp\"\n");
  write_file(tree.path() / "grader/b/b.cpp", "#include \"grader/b/b.hpp\"\n#include \"../c/c.hpp\"\n");
  for (int i = 0; i <= kMostFilesInFolder; ++i) write_file(tree.path() / fmt::format("grader/c/{}.cpp", i), "");
  const Layout layout(tree.path(), "framework/a a b\nframework/a/inner inner\ngrader/b b a\ngrader/c c inner\n");

  CHECK(layout.undeclared_includes() ==
        Problems{"framework/a/a.cpp includes framework/a/inner/inner.hpp", "grader/b/b.cpp includes ../c/c.hpp"});
  CHECK(layout.cycles() == Problems{"a", "b"});
  CHECK(layout.uses_between("framework/", "grader/") == Problems{"framework/a uses grader/b"});
  CHECK(layout.crowded_folders() == Problems{"grader/c"});
}

}  // namespace
}  // namespace cudalab::test
