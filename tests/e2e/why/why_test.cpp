#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/text.hpp"

namespace cudalab::test {
namespace {

using nlohmann::json;

constexpr const char* kProgram = "tests/e2e/why/program.cu";

json why(std::vector<std::string> words) {
  words.insert(words.begin(), "why");
  words.emplace_back("--json");
  const Finished run = run_cudalab(words);
  REQUIRE_MESSAGE(run.status == 0, run.err);
  return json::parse(run.out);
}

std::string names(const json& elements) {
  std::string text;
  for (const json& element : elements) {
    text += fmt::format("{}{}[{}]", text.empty() ? "" : " ", element["buffer"].get<std::string>(),
                        element["index"].get<int>());
    if (element.contains("field")) text += "." + element["field"].get<std::string>();
  }
  return text;
}

int line_of(const std::string& mark) { return line_marked(read_file(source_path(kProgram)), mark); }

/// The model answer of `stencil`, with a window that is one element short.
std::string short_window(const ScratchFolder& folder) {
  const std::filesystem::path file = folder.path() / "stencil.cu";
  write_file(file,
             replaced(read_file(source_path("solutions/stencil/stencil.cu")), "k <= 2 * kRadius", "k < 2 * kRadius"));
  return file;
}

}  // namespace

TEST_CASE("a value is traced through a download, shared memory and an upload") {
  const json steps = why({kProgram, "h_out[1]"})["steps"];
  REQUIRE(steps.size() == 5);
  CHECK(steps[0]["operation"] == "download");
  CHECK(names(steps[0]["inputs"]) == "d_out[129]");
  const json& kernel = steps[1];
  CHECK(kernel["value"] == 128 + 1290 + 13000);
  CHECK(kernel["line"] == line_of("blur"));
  CHECK(kernel["block"] == json{2, 0, 0});
  CHECK(kernel["thread"] == json{1, 0, 0});
  CHECK(names(kernel["inputs"]) == "d_in[128] d_in[129] d_in[130] weights[0] weights[1] weights[2]");
  CHECK(kernel["inputs"][2]["value"] == 130);
  CHECK(steps[2]["operation"] == "upload");
  CHECK(steps[2]["line"] == line_of("upload"));
  CHECK(names(steps[2]["inputs"]) == "h_in[128]");
}

TEST_CASE("an element that nothing wrote has neighbours") {
  const json answer = why({kProgram, "d_out[70]"});
  CHECK(answer["steps"].empty());
  CHECK(names(answer["neighbours"]) == "d_out[71] d_out[69]");
  CHECK(answer["neighbours"][1]["thread"] == json{5, 0, 0});
  CHECK(mentions(run_cudalab({"why", kProgram, "d_out[70]"}).err, "nothing wrote d_out[70]"));
}

TEST_CASE("shuffles and atomics are followed, and earlier writes are listed") {
  const json answer = why({kProgram, "d_total[0]"});
  const json &last = answer["steps"][0], &earlier = answer["earlier_writes"];
  CHECK(last["thread"][0] == 32);
  CHECK(last["atomic"] == true);
  REQUIRE(last["inputs"].size() == 33);
  CHECK(names({last["inputs"][0], last["inputs"][31], last["inputs"][32]}) == "d_out[32] d_out[63] d_total[0]");
  REQUIRE(earlier.size() == 2);
  CHECK(earlier[0]["value"] == last["inputs"][32]["value"]);
  CHECK(earlier[1]["operation"] == "memset");
}

TEST_CASE("an atomic that leaves the element as it is does not count as its writer") {
  for (const auto& [element, thread] : {std::pair{"claims[0]", 0}, {"claims[1]", 39}}) {
    const json last = why({kProgram, element})["steps"][0];
    CHECK(last["block"][0] == 0);
    CHECK(last["thread"][0] == thread);
  }
}

TEST_CASE("calls, recursion, local arrays, structs and managed memory are followed") {
  const json answer = why({kProgram, "gathered[3]"});
  const json& steps = answer["steps"];
  CHECK(answer["earlier_writes"].size() == 2);
  REQUIRE(steps.size() > 3);
  CHECK(steps[0]["launch"] == 5);
  CHECK(steps[0]["value"] == 4 * (98.5 + 50.5) * (98 + 50));
  CHECK(names(steps[2]["inputs"]) == "bodies[100].mass bodies[101].mass bodies[196].mass bodies[197].mass");
  CHECK(names(steps[2]["indices"]) == "bodies[3].cell");
  CHECK(steps[3]["operation"] == "host");
  CHECK(steps[3]["line"] == line_of("host"));
  CHECK(why({kProgram, "gathered[3]", "--before-launch", "5"})["steps"][0]["launch"] == 4);
}

TEST_CASE("an element of a tensor-core product comes from one row and one column") {
  std::string expected;
  for (int k = 0; k < 16; ++k) expected += fmt::format("a[{}] ", 2 * 16 + k);
  for (int k = 0; k < 16; ++k) expected += fmt::format("b[{}] ", k * 16 + 5);
  CHECK(names(why({kProgram, "c[2 * 16 + 5]"})["steps"][0]["inputs"]) + " " == expected);
}

TEST_CASE("a bad element gets a message that names the cause") {
  for (const auto& [element, message] : {std::pair{"d_ou[1]", "did you mean `d_out`?"},
                                         {"d_out[256]", "256 is outside `d_out`, which has 256 elements"},
                                         {"d_out[1", "a `]` is missing"},
                                         {"d_out[i]", "`i`"},
                                         {"d_out[1][2]", "give one index"},
                                         {"bodies[1]", "`.mass` or `.cell`"}}) {
    const Finished run = run_cudalab({"why", kProgram, element});
    CHECK(run.status == 2);
    CHECK_MESSAGE(mentions(run.err, message), run.err);
  }
}

TEST_CASE("a failed output check shows the first step, and its command shows the rest") {
  const ScratchFolder folder;
  const std::string answer = short_window(folder);
  const Finished grade =
      run_cudalab({"grade", "stencil", "--submission", answer, "--backend", "emulator", "--case", "under-a-block"});
  CHECK_MESSAGE(mentions(grade.out, "thread 0 of block 0 in the kernel `window_sums` wrote out[0] = "), grade.out);
  CHECK(mentions(grade.out, "from 8 elements: in[0] to in[7]"));
  CHECK(mentions(grade.out, "cudalab why stencil 'out[0]' --case under-a-block --submission "));

  const json smallest = why({"stencil", "out[248]", "--submission", answer});
  CHECK(smallest["case"] == "under-a-block");
  CHECK(smallest["steps"][0]["inputs"].size() == 15);
  CHECK(why({"stencil", "--submission", answer})["case"] == "shorter-than-the-window");
  CHECK(why({"stencil", "out[n - 1]", "--submission", answer, "--set", "n=20"})["element"]["index"] == 19);

  const Finished hidden =
      run_cudalab({"why", "stencil", "out[0]", "--submission", answer, "--case", "inside-the-halo"});
  CHECK(hidden.status == 2);
  CHECK_FALSE(mentions(hidden.out + hidden.err, "1029"));
}

TEST_CASE("--set runs one case that earns nothing, and --printed shows all that it printed") {
  const ScratchFolder folder;
  const std::string file = folder.path() / "stencil.cu";
  write_file(file, replaced(read_file(source_path("solutions/stencil/stencil.cu")), "if (i < n) out[i] = sum;",
                            "if (i < n) out[i] = sum, printf(\"element %d\\n\", i);"));
  write_file(file, "#include <cstdio>\n" + read_file(file));
  std::vector<std::string> words{"grade", "stencil", "--submission", file, "--backend", "emulator", "--set", "n=250"};
  const Finished cut = run_cudalab(words);
  CHECK(mentions(cut.err, "does not count as a grade"));
  CHECK(mentions(cut.out, "0/0"));
  CHECK(mentions(cut.out, "--printed"));
  CHECK_FALSE(mentions(cut.out, "element 248"));
  words.emplace_back("--printed");
  CHECK(mentions(run_cudalab(words).out, "element 248"));
  words.insert(words.end(), {"--set", "m=3"});
  CHECK(run_cudalab(words).status == 2);
}

}  // namespace cudalab::test
