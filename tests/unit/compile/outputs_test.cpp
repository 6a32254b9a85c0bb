#include <doctest/doctest.h>

#include "framework/compile/diagnostics/blame.hpp"
#include "framework/compile/diagnostics/messages.hpp"
#include "framework/compile/outputs/ptxas_info.hpp"
#include "framework/support/files.hpp"

using namespace cudalab;
using namespace cudalab::compile;

TEST_CASE("what ptxas says about resources is read, and taken out of the output") {
  std::string output =
      "a.cu(1): warning: unused\n"
      "ptxas info    : 0 bytes gmem\n"
      "ptxas info    : Compiling entry function '_Z1kPi' for 'sm_90'\n"
      "ptxas info    : Function properties for _Z1kPi\n"
      "    400 bytes stack frame, 12 bytes spill stores, 8 bytes spill loads\n"
      "ptxas info    : Used 72 registers, used 1 barriers, 424 bytes cumulative stack size, 36 bytes smem\n"
      "ptxas info    : Function properties for _Z1ri\n"
      "    24 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n";
  const protocol::ModuleResources functions = take_ptxas_info(output);
  CHECK(output == "a.cu(1): warning: unused\n");
  REQUIRE(functions.size() == 2);
  CHECK(functions[0].symbol == "_Z1kPi");
  CHECK(functions[0].registers == 72);
  CHECK(functions[0].stack_frame_bytes == 400);
  CHECK(functions[0].cumulative_stack_bytes == 424);
  CHECK(functions[0].spill_store_bytes == 12);
  CHECK(functions[0].static_shared_bytes == 36);
  CHECK(functions[1].stack_frame_bytes == 24);
}

TEST_CASE("a failed build is blamed on the toolchain or on the source") {
  const ScratchFolder folder;
  setenv("CUDALAB_CACHE", folder.path().c_str(), 1);
  write_file(folder.path() / "a.cu", "");
  const Stage stage({folder.path() / "a.cu"}, {});
  for (const std::string output :
       {"", "sh: 1: cicc: not found\n", "Segmentation fault\n", "g++: error: broken\n",
        "nvcc error   : 'ptxas' died due to signal 11\n", "collect2: fatal error: cannot find 'ld'\n",
        "a.cu:3:1: internal compiler error: in f\n",
        "a.cu:9:1: fatal error: error writing to x.s: No space left on device\n",
        "a.cu:1:10: fatal error: vector: No such file or directory\n",
        "/usr/include/stdio.h:27:10: fatal error: bits/types.h: No such file or directory\n",
        "a.cu(2): error: expected a \";\"\nKilled\n"}) {
    CHECK_MESSAGE(find_toolchain_fault({.output = output, .stage = stage}), output);
  }
  for (const std::string output :
       {"a.cu:1:2: error: #error out of memory\n    1 | #error out of memory\n",
        "a.cu(4): error: identifier \"signal\" is undefined\n",
        "a.cu:1:10: fatal error: conio.h: No such file or directory\n",
        "a.cu:1:10: fatal error: thrust/srot.h: No such file or directory\n",
        "/usr/include/c++/12/bits/stl_algo.h(12): error: no operator\n", "ptxas error   : too much shared data\n",
        "/usr/bin/ld: cannot find -lnosuch: No such file or directory\n",
        "a.cu:2: undefined reference to `Killed()'\ncollect2: error: ld returned 1 exit status\n"}) {
    CHECK_MESSAGE(!find_toolchain_fault({.output = output, .stage = stage}), output);
  }
}

TEST_CASE("a warning that both of nvcc's passes print is shown once") {
  const std::string first = "a.cu(5): warning #68-D: change of sign\n  unsigned u = -1;\n               ^\n\n";
  const std::string second = "a.cu(9): warning #68-D: change of sign\n  unsigned u = -1;\n               ^\n\n";
  const std::string remark = "Remark: The warnings can be suppressed\n\n", other = "make: done\n\n";
  CHECK(without_repeated_warnings(first + remark + first + remark + second) == first + remark + second);
  CHECK(without_repeated_warnings(other + other + "end") == other + other + "end");
}
