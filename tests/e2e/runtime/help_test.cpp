#include <doctest/doctest.h>

#include "tests/support/reported.hpp"

namespace cudalab::test {
namespace {

struct HelpCase {
  std::string scenario, kind, advice;
  std::string useless_advice;  ///< What the program already has, or what would not work.
};

TEST_CASE("the help fits the program, and following it fixes the program") {
  for (const HelpCase& expected :
       std::vector<HelpCase>{{"no_event", "stream-race", "record an event on stream 1"},
                             {"early_record", "stream-race", "must come in this order", "record an event"},
                             {"late_wait", "host-race", "move cudaStreamSynchronize", "call cudaStreamSynchronize"},
                             {"wrong_stream", "host-race", "call cudaStreamSynchronize on stream 1"},
                             {"pooled_free", "use-after-free", "call cudaStreamSynchronize on stream 1", "event"},
                             {"volatile_stores", "stream-race", "record an event on stream 1"},
                             {"block_scope", "stream-race", "atomicAdd instead of atomicAdd_block"},
                             {"device_scope", "host-race", "atomicAdd_system"},
                             {"no_opt_in", "api-error", "cudaFuncAttributeMaxDynamicSharedMemorySize, 60000"},
                             {"small_opt_in", "api-error", "raise the number", "first call"},
                             {"too_much_shared", "api-error", "Ask for less", "cudaFuncSetAttribute"},
                             {"wrong_direction", "copy-direction", "write cudaMemcpyDeviceToHost"},
                             {"early_clock", "unsynchronized-timing", "move cudaDeviceSynchronize"}}) {
    const Reported broken = run_reported({"run", "tests/e2e/runtime/help.cu", "--", expected.scenario});
    const Reported fixed = run_reported({"run", "tests/e2e/runtime/help.cu", "--", expected.scenario, "fixed"});
    INFO(expected.scenario, broken.err, fixed.err);
    CHECK(fixed.status == 0);
    CHECK(fixed.report.at("findings").empty());
    CHECK(broken.report.at("findings").size() == 1);
    for (const nlohmann::json& finding : broken.report.at("findings")) {
      const std::string help = finding.at("help");
      CHECK(finding.at("kind") == expected.kind);
      CHECK(help.find(expected.advice) != std::string::npos);
      if (!expected.useless_advice.empty()) CHECK(help.find(expected.useless_advice) == std::string::npos);
    }
  }
}

}  // namespace
}  // namespace cudalab::test
