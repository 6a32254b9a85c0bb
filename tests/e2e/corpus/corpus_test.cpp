// What holds of the corpus as a whole. Each program is a test of its own: see CMakeLists.txt.
#include <doctest/doctest.h>

#include <regex>

#include "tests/e2e/corpus/expectations.hpp"
#include "tests/support/paths.hpp"

namespace cudalab::test {
namespace {

namespace fs = std::filesystem;

std::string text_below(const fs::path& folder, std::string_view extension) {
  std::string text;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(source_path(folder))) {
    if (entry.path().extension() == extension) text += read_file(entry.path());
  }
  return text;
}

nlohmann::json finding_at(const std::string& kind, const std::vector<int>& lines) {
  nlohmann::json finding{{"kind", kind}};
  for (const int line : lines) finding["locations"].push_back({{"line", line}});
  return finding;
}

TEST_CASE("a buggy program must give its marked findings, and no others") {
  using Problems = std::vector<std::string>;
  const std::string source = "a  // expect: host-race\nb  // expect: host-race\nc  // also: leak\nd\n";
  const auto unmet = [&](const std::vector<nlohmann::json>& findings) { return unmet_expectations(source, findings); };
  const nlohmann::json race = finding_at("host-race", {1, 2});
  CHECK(unmet({race}).empty());
  CHECK(unmet({race, finding_at("leak", {3})}).empty());
  CHECK(unmet({finding_at("host-race", {1, 4})}) == Problems{"no host-race at line 1 and 2"});
  CHECK(unmet({race, finding_at("leak", {4})}) == Problems{"an extra leak at line 4"});
  CHECK(unmet({race, finding_at("timeout", {1})}) == Problems{"an extra timeout at line 1"});
}

TEST_CASE("some test program calls each function of the runtime") {
  const std::string programs = text_below("tests", ".cu") + text_below("solutions", ".cu");
  std::set<std::string_view> called;
  for (std::size_t at = 0; (at = programs.find("cuda", at)) != std::string::npos;) {
    const std::size_t start = at;
    while (at < programs.size() && in_identifier(programs[at])) ++at;
    called.insert(std::string_view(programs).substr(start, at - start));
  }
  // A version such as _v2 is left out: CUDA's headers choose it for the plain name.
  const std::regex definition(R"((?:extern "C" )?cudaError_t (cuda[A-Za-z0-9]+)[(_].*)");
  const std::string runtime = text_below("framework/host/cuda", ".cpp");
  std::vector<std::string> defined, untested;
  for (const std::string_view line : cudalab::lines_of(runtime)) {
    std::match_results<std::string_view::const_iterator> match;
    if (!std::regex_match(line.begin(), line.end(), match, definition)) continue;
    defined.push_back(match[1]);
    if (!called.contains(defined.back())) untested.push_back(defined.back());
  }
  CHECK(defined.size() >= 150);
  CHECK(listed(untested) == "");
}

}  // namespace
}  // namespace cudalab::test
