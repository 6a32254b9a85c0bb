#pragma once

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "framework/support/files.hpp"
#include "tests/support/command.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/text.hpp"

namespace cudalab::test {

inline constexpr std::string_view kStub = "void solve(int* out, int n) {}\n";
inline constexpr std::string_view kAnswer =
    "__global__ void count(int* out) { out[threadIdx.x] = threadIdx.x; }\n"
    "void solve(int* out, int n) { count<<<1, n>>>(out); cudaDeviceSynchronize(); }\n";

/// The labs `one` and `two`, which ask for the same thing.
class MiniatureCourse {
 public:
  MiniatureCourse() {
    for (const std::string id : {"one", "two"}) {
      write("labs/" + id + "/lab.yaml",
            "format: 1\ntitle: Count\nsignature: void solve(int* out, int n)\narrays: {out: n}\ncases: {few: {n: 5}}\n"
            "hints:\n  - Begin with a kernel.\n  - {for: leak, text: Free it.}\n  - {for: output, text: Use the "
            "index.}\n");
      write("labs/" + id + "/reference.cpp", "void reference(int* out, int n) { while (n--) out[n] = n; }\n");
      write("labs/" + id + "/" + id + ".cu", kStub);
      write("solutions/" + id + "/" + id + ".cu", kAnswer);
    }
  }

  void write(const std::string& file, std::string_view text) const { write_file(folder_.path() / file, text); }
  std::string read(const std::string& file) const { return read_file(folder_.path() / file); }
  bool has(const std::string& file) const { return std::filesystem::exists(folder_.path() / file); }
  const std::filesystem::path& folder() const { return folder_.path(); }
  nlohmann::json json(const std::string& file) const { return nlohmann::json::parse(read(file)); }

  Finished cudalab(const std::vector<std::string>& words, const std::string& input = {}) const {
    return run_cudalab(words, {.folder = folder_.path(), .input = input, .environment = {"GITHUB_ACTIONS="}});
  }

  /// Runs a script in which $CUDALAB is the program.
  Finished shell(const std::string& script) const {
    return run_command({"timeout", "300", "sh", "-ec", script},
                       {.folder = folder_.path(),
                        .environment = {"CUDALAB=" + build_path("bin/cudalab").string(),
                                        "GITHUB_ACTIONS=", "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"}});
  }

 private:
  ScratchFolder folder_;
};

}  // namespace cudalab::test
