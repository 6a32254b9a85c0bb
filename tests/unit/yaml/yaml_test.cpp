#include "framework/support/yaml/yaml.hpp"

#include <doctest/doctest.h>

namespace cudalab::yaml {
namespace {

using doctest::Contains;

TEST_CASE("line ends and a byte-order mark change nothing") {
  for (const char* text : {"a: 1\nb: |\n  x\n  y\n", "\xEF\xBB\xBF# 注释\r\na: 1\r\nb: |\r\n  x\r\n  y\r\n"}) {
    const Fields fields = parse(text, "f").fields({"a", "b"});
    CHECK(fields.at("a").integer() == 1);
    CHECK(fields.at("b").text() == "x\ny\n");
  }
}

TEST_CASE("an unknown, repeated or missing key is named at its line") {
  CHECK_THROWS_WITH(parse("size: 1\npich: 2\n", "f").fields({"size", "pitch"}),
                    "f:2: unknown key `pich`; did you mean `pitch`?");
  CHECK_THROWS_WITH(parse("a: 1\nb: 2\na: 3\n", "f"), Contains("f:3: "));
  CHECK_THROWS_WITH(parse("a: 1\n", "f").fields({"a", "b"}).at("b"), Contains("`b`"));
}

TEST_CASE("a value of another form is refused") {
  const Fields fields = parse("a: 1.5\nb: [1]\nc: .inf\nd: maybe\n", "f").fields({"a", "b", "c", "d"});
  CHECK_THROWS_WITH(fields.at("a").integer(), Contains("f:1: "));
  CHECK_THROWS_WITH(fields.at("b").text(), Contains("f:2: "));
  CHECK_THROWS_WITH(fields.at("c").number(), Contains("f:3: "));
  CHECK_THROWS_WITH(fields.at("d").flag(), Contains("f:4: "));
}

TEST_CASE("what an editor does not show is named") {
  CHECK_THROWS_WITH(parse("a:\n  b: 1\n\tc: 2\n", "f"), Contains("Line 3 has a tab"));
  CHECK_THROWS_WITH(parse("a:\u00a01\nb: 2\n", "f"), Contains("Line 1 has a no-break space"));
  CHECK_THROWS_WITH(parse("a: 1\rb: 2\r", "f"), Contains("carriage returns"));
}

TEST_CASE("an accent in another encoding is refused in text, and does no harm in a comment") {
  CHECK_THROWS_WITH(parse("a: 1\ntitle: R\xe9union\n", "f"), Contains("f:2: this text is not UTF-8"));
  CHECK(parse("# R\xe9union\na: Réunion\n", "f").fields({"a"}).at("a").text() == "Réunion");
}

TEST_CASE("an escape that yaml-cpp garbles is refused, with a spelling that works") {
  CHECK_THROWS_WITH(parse(R"(a: "1\_ms")", "f"), Contains(R"(\_ as \xa0)"));
  CHECK_THROWS_WITH(parse(R"(a: "1\Nms")", "f"), Contains(R"(\N as \x85)"));
  CHECK(parse(R"(a: "1\xa0ms\x85.")", "f").fields({"a"}).at("a").text() == "1\u00a0ms\xc2\x85.");
}

TEST_CASE("text is not silently cut at a directive or a colon") {
  CHECK_THROWS_WITH(parse("help: use #pragma unroll\n", "f"), Contains("f:1: YAML reads `#pragma`"));
  CHECK(parse("help: 'use #pragma unroll'  # why\n", "f").fields({"help"}).at("help").text() == "use #pragma unroll");
  CHECK_THROWS_WITH(parse("Tip: start small\n", "f").fields({"for", "text"}), Contains("in quotes"));
}

TEST_CASE("each limit is named") {
  CHECK_THROWS_WITH(parse("a: 12345678", "f", {.bytes = 8}), Contains("8 bytes"));
  CHECK_THROWS_WITH(parse(std::string(40, '[') + std::string(40, ']'), "f"), Contains("32"));
  CHECK_THROWS_WITH(parse("[&x 1, *x, *x, *x]", "f", {.aliases = 2}), Contains("aliases"));
  std::string doubling = "k0: &k0 [1, 1]\n";
  for (int level = 1; level < 25; ++level) {
    const std::string name = "k" + std::to_string(level), earlier = "*k" + std::to_string(level - 1);
    doubling.append(name).append(": &").append(name).append(" [").append(earlier).append(", ").append(earlier) += "]\n";
  }
  CHECK_THROWS_WITH(parse(doubling, "f"), Contains("values"));
}

}  // namespace
}  // namespace cudalab::yaml
