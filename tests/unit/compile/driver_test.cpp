#include <doctest/doctest.h>

#include "framework/compile/driver/nvcc_arguments.hpp"
#include "framework/compile/nvcc_flags.hpp"
#include "framework/compile/outputs/device_units.hpp"
#include "framework/ptx/parse/linker.hpp"
#include "framework/support/error.hpp"
#include "framework/support/text.hpp"

namespace cudalab::compile {

TEST_CASE("a command is split as a shell splits it, and nothing is expanded") {
  CHECK(words_of(R"("/usr/bin"/g++  -D"A=\"x y\"" '$ORIGIN' a\ b "")") ==
        Arguments{"/usr/bin/g++", "-DA=\"x y\"", "$ORIGIN", "a b", ""});
  CHECK(words_of(shell_word("it's \"$(x)\"")) == Arguments{"it's \"$(x)\""});
}

TEST_CASE("the real nvcc gets our architecture and compiler in place of the user's") {
  const Tools tools{.host_compiler = "/ours/g++", .architecture = "90", .folder = "/toolkit"};
  const auto given = [&](const char* line) { return read_nvcc_arguments(words_of(line), tools).words; };
  const Arguments ours = given("");
  CHECK(given("-arch sm_20 -gencode=arch=compute_35,code=sm_35 -ccbin g++-4.8 -dlto a.cu") == ours + Arguments{"a.cu"});
  CHECK(given("-Xcompiler -v -G") == ours + Arguments{"-Xcompiler", "-v", "-D__CUDACC_DEBUG__"});
  CHECK(contains(given("-arch=sm_90a"), "-gencode=arch=compute_90a,code=sm_90a"));
}

TEST_CASE("`run` takes nvcc's flags, and leaves its own") {
  BuildRequest request;
  const Arguments rest = take_nvcc_flags(
      words_of("-arch sm_35 -O3 a.cu -lineinfo -lcublas -lm -rdc=true -std=c++20 --use_fast_math -j 2 --limit a=1"),
      request);
  CHECK(rest == words_of("a.cu -j 2 --limit a=1"));
  CHECK(request.flags == Arguments{"--use_fast_math"});
  CHECK(request.link_flags == Arguments{"-lm"});
  CHECK(request.relocatable);
  CHECK(request.standard == "c++20");
  CHECK_THROWS_AS(take_nvcc_flags({"-std=c++99"}, request), Error);
}

TEST_CASE("device units that the linker has joined are read back, and a damaged one is refused") {
  const std::string first =
      encode(DeviceUnit{.id = 7, .ptx = "a\n b", .resources = {{.symbol = "k", .registers = 32}}});
  const std::vector<DeviceUnit> units = decode_device_units(first + encode(DeviceUnit{.id = 8, .relocatable = true}));
  REQUIRE(units.size() == 2);
  CHECK(units[0].ptx == "a\n b");
  CHECK(units[0].resources.at(0).registers == 32);
  CHECK(units[1].relocatable);
  CHECK_THROWS_AS(decode_device_units(first.substr(0, first.size() - 1)), Error);
  CHECK_THROWS_AS(decode_device_units(replaced(first, "unit 1", "unit 2")), Error);
}

TEST_CASE("a unit of relocatable code lists what it gives and what it needs") {
  const ptx::Linkage linkage = ptx::linkage_of(
      ".version 8.0\n.target sm_90\n.extern .func (.param .b32 r) f(.param .b32 a);\n.extern .func vprintf();\n"
      ".extern .global .u32 v;\n.extern .shared .b8 s[];\n.visible .global .u32 w[2] = {1, 2};\n"
      ".weak .func t() { ret; }\n.func own() { ret; }\n");
  CHECK(linkage.strong == std::set<std::string>{"w"});
  CHECK(linkage.weak == std::set<std::string>{"t"});
  CHECK(linkage.wanted == std::set<std::string>{"f", "v"});
}

}  // namespace cudalab::compile
