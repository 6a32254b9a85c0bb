#include <doctest/doctest.h>

#include <regex>
#include <set>

#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/paths.hpp"

namespace cudalab::test {
namespace {

namespace fs = std::filesystem;

/// The text from the end of `start` to the end of that code block.
std::string block_after(const std::string& page, const std::string& start) {
  const std::size_t found = page.find(start);
  REQUIRE(found != std::string::npos);
  const std::size_t first = found + start.size();
  return page.substr(first, page.find("```", first) - first);
}

/// The names by which GitHub lets a link point at the page's headings.
std::vector<std::string> anchors_of(const fs::path& page) {
  static const std::regex punctuation("^#+ |[^a-z0-9 _-]");
  std::vector<std::string> anchors;
  const std::string text = read_file(page);
  for (const std::string_view line : lines_of(text)) {
    if (!line.starts_with('#')) continue;
    anchors.push_back(replaced(std::regex_replace(lower_case(line), punctuation, ""), " ", "-"));
  }
  return anchors;
}

TEST_CASE("the README shows cudalab's real output for its example") {
  const std::string readme = read_file(source_path("README.md"));
  const ScratchFolder folder;
  write_file(folder.path() / "reverse.cu", block_after(readme, "```cuda\n"));
  const Finished run =
      run_cudalab({"run", "reverse.cu"}, {.folder = folder.path(), .environment = {"CUDA_VISIBLE_DEVICES="}});
  CHECK(run.status == 1);
  CHECK_MESSAGE(run.err.find(block_after(readme, "$ ./cudalab run reverse.cu\n")) != std::string::npos, run.err);
}

TEST_CASE("`explain` knows every word that a lab's text sends students to") {
  const std::regex mention(R"(cudalab explain ([a-z0-9-]+)`|knows\s([^.]*))"), word("`([a-z0-9-]+)`");
  std::set<std::string> words;
  for (const fs::directory_entry& lab : fs::directory_iterator(source_path("labs"))) {
    if (!lab.is_directory()) continue;
    const std::string whole = read_file(lab.path() / "README.md"), help = whole.substr(whole.find("## Getting help"));
    for (std::sregex_iterator match(help.begin(), help.end(), mention), end; match != end; ++match) {
      const std::string list = match->length(1) > 0 ? '`' + match->str(1) + '`' : match->str(2);
      words.insert(std::sregex_token_iterator(list.begin(), list.end(), word, 1), std::sregex_token_iterator());
    }
  }
  CHECK(words.size() > 30);
  for (const std::string& each : words) CHECK_MESSAGE(run_cudalab({"explain", each}).status == 0, each);
}

TEST_CASE("every link in the manual leads to a file and a heading that exist") {
  std::vector<fs::path> pages{source_path("README.md"), source_path("CONTRIBUTING.md"), source_path("CHANGELOG.md")};
  for (const fs::directory_entry& entry : fs::directory_iterator(source_path("docs"))) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  const std::regex link(R"(\]\(([A-Za-z0-9_./-]*)(?:#([a-z0-9_-]+))?\))");
  const std::string exported = read_file(source_path("share/export/source-files.txt"));
  int links = 0;
  for (const fs::path& page : pages) {
    const std::string text = read_file(page);
    for (std::sregex_iterator match(text.begin(), text.end(), link), end; match != end; ++match, ++links) {
      const fs::path target = match->length(1) == 0 ? page : page.parent_path() / match->str(1);
      const bool leads_somewhere =
          fs::exists(target) && (match->length(2) == 0 || contains(anchors_of(target), match->str(2)));
      CHECK_MESSAGE(leads_somewhere, page.filename().string(), ": ", match->str());
      if (page.parent_path().filename() != "docs") continue;
      // An export has the manual, but only some of the other files.
      const std::string top = *target.lexically_normal().lexically_relative(source_path("")).begin();
      CHECK_MESSAGE((top == "labs" || std::ranges::count(lines_of(exported), top) > 0), page.filename().string(), ": ",
                    match->str());
    }
  }
  CHECK(links > 100);
}

}  // namespace
}  // namespace cudalab::test
