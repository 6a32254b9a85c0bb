#include "framework/compile/sources/line_directives.hpp"

#include <doctest/doctest.h>

using namespace cudalab::compile;

namespace {

/// Shows each directive as <real number of the next line, claimed number, claimed file>.
std::string marked(const std::string& source) {
  return replace_line_directives(source, [](const LineDirective& directive) {
    return "<" + std::to_string(directive.next_line) + "," + std::to_string(directive.number.value_or(0)) + "," +
           directive.file + ">";
  });
}

}  // namespace

TEST_CASE("a line directive is found however it is spelled") {
  CHECK(marked("a\n#line 500\nb") == "a\n <3,500,>\nb");
  CHECK(marked("\xef\xbb\xbf# 7 \"x y.cu\" 1 3\r\nb") == "\xef\xbb\xbf <2,7,\"x y.cu\">\r\nb");
  CHECK(marked("a\r%:line 5 // five\rb") == "a\r <3,5,>\rb");
  CHECK(marked("/*\n*/# /*\n*/ li\\\nne 9 \"x\"\nb") == "/*\n*/ \n\n<5,9,\"x\">\nb");
  CHECK(marked("#line FIRST \"x\"\n#line 0\n#line 3 NAME") == " <2,0,>\n <3,0,>\n <4,0,>");
}

TEST_CASE("nothing that only looks like a comment or a string hides a line directive") {
  for (const std::string before : {"s = \"/*\";", "c = '\"'; n = 1'0; s = \"'/*\";", "#error don't /*", "// /*",
                                   "#include <a/*b>", "#if __has_include(<a/*b>)", "s = R\"x(\" /*)x\";"}) {
    CHECK(marked(before + "\n#line 4\n") == before + "\n <3,4,>\n");
  }
}

TEST_CASE("text that only looks like a line directive is left alone") {
  for (const char* source : {"/*\n#line 4\n*/", "s = R\"(\n#line 4\n)\";", "// \\\n#line 4",
                             "#define S(line) \\\n #line", "x #line 4", "#linear", "#\nline"}) {
    CHECK(marked(source) == source);
  }
}
