#include "framework/compile/diagnostics/notes.hpp"

#include <doctest/doctest.h>

using namespace cudalab::compile;
using namespace std::string_literals;

TEST_CASE("a file that is no source is named for what it is") {
  const std::vector<std::pair<std::string, std::string>> files = {{"\xff\xfe#\0i\0"s, "UTF-16"},
                                                                  {"#\0i\0n\0"s, "UTF-16"},
                                                                  {"\0#\0i\0n"s, "UTF-16"},
                                                                  {"%PDF-1.7", "PDF"},
                                                                  {"{\n \"cells\": []}", "notebook"},
                                                                  {"%%cuda\nint x;", "%% command"},
                                                                  {"PK\x03\x04", "zip"},
                                                                  {"{\\rtf1", "rich text"}};
  for (const auto& file : files) CHECK(why_not_source(file.first).value_or("").find(file.second) != std::string::npos);
  for (const char* source : {"", "\xef\xbb\xbf// 中文\r\nint x;", "// %PDF \"cells\"", "// \xd6\xd0\xce\xc4 in GBK"}) {
    CHECK_FALSE(why_not_source(source));
  }
}

TEST_CASE("a removal is explained once, and only for a toolkit that made it") {
  const std::vector<Diagnostic> errors = {{.message = "identifier \"cudaThreadSynchronize\" is undefined"},
                                          {.message = "'cudaThreadSynchronize' was not declared in this scope"},
                                          {.message = "class \"cudaDeviceProp\" has no member \"deviceOverlap\""},
                                          {.message = "class \"Mine\" has no member \"clockRate\""}};
  CHECK(notes_for(errors, 13) == std::vector{"CUDA 13 removed `cudaThreadSynchronize`: call cudaDeviceSynchronize"s,
                                             "CUDA 13 removed `deviceOverlap`: test asyncEngineCount > 0"s});
  CHECK(notes_for(errors, 12).empty());
}

TEST_CASE("the note on a device function of another file offers -rdc=true") {
  const std::vector<std::string> notes = notes_for({{.message = "Unresolved extern function '_Z1fv'"}}, 13);
  REQUIRE(notes.size() == 1);
  CHECK(notes[0].find("-rdc=true") != std::string::npos);
}

TEST_CASE("an old encoding is found, with the line that it joins to the next") {
  CHECK_FALSE(find_legacy_encoding("// 表\\\r\nint größe;"));
  const auto latin = find_legacy_encoding("\nint gr\xf6\xdf;\n").value_or(LegacyEncoding{});
  CHECK(latin.first_line == 2);
  CHECK(latin.joined_line == 0);
  const auto shift_jis = find_legacy_encoding("// \x82\xa0\r\n// \x95\\\r\nint x;").value_or(LegacyEncoding{});
  CHECK(describe(shift_jis, "a.cu").find("joins line 3") != std::string::npos);
}
