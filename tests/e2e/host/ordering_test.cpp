#include <doctest/doctest.h>

#include <algorithm>

#include "tests/e2e/host/program.hpp"

namespace cudalab::test {
namespace {

TEST_CASE("host threads and callbacks give the order that they really give") {
  const Program program("handovers.cu");
  for (const std::string scenario : {"start",
                                     "join",
                                     "pthread_exit",
                                     "mutex",
                                     "timed_mutex",
                                     "writer_to_reader",
                                     "reader_to_writer",
                                     "condition",
                                     "semaphore",
                                     "barrier",
                                     "call_once",
                                     "static_object",
                                     "promise",
                                     "async",
                                     "atomic",
                                     "fences",
                                     "volatile_flag",
                                     "callback_condition",
                                     "callback_atomic",
                                     "callback_wants_lock"}) {
    CAPTURE(scenario);
    check_clean(program.run({scenario}));
    program.check_host_race(program.run({scenario, "racy"}), "consume");
  }
  for (const std::string scenario : {"relaxed", "reader_to_reader"}) {
    CAPTURE(scenario);
    program.check_host_race(program.run({scenario}), "consume");
  }
  // 400,000 locks and unlocks that have nothing to do with the device.
  check_clean(program.run({"busy_lock"}, {.operations = 1000}));
}

TEST_CASE("host accesses are seen to the byte, however they are made") {
  const Program program("accesses.cu");
  for (const std::string scenario : {"pinned", "managed", "registered", "structure", "algorithm", "memcpy", "memmove",
                                     "memset", "memcmp", "strlen", "strcpy", "fread", "fwrite", "read", "ifstream"}) {
    CAPTURE(scenario);
    check_clean(program.run({scenario}));
    program.check_host_race(program.run({scenario, "racy"}), scenario);
  }
  check_clean(program.run({"spin"}));
}

TEST_CASE("host clocks read the modelled time") {
  const Program program("clocks.cu");
  for (const std::string scenario : {"print", "sleep", "host_work", "busy_wait", "timeouts", "timed_wait_is_woken"}) {
    CAPTURE(scenario);
    check_clean(program.run({scenario}));
  }
  // Of all the clock reads around its timed waits, five are the program's own.
  const std::vector<Operation> operations = program.run({"timeouts"}).trace.operations;
  CHECK(std::count_if(operations.begin(), operations.end(), [](const Operation& operation) {
          return operation.kind == OpKind::clock_read && !operation.in_toolkit;
        }) == 5);

  const backends::RunOutcome first = program.run({"print"});
  for (int i = 0; i < 10; ++i) {
    const backends::RunOutcome again = program.run({"print"});
    CHECK(again.out == first.out);
    CHECK((encode(again.trace) == encode(first.trace)));
  }
}

}  // namespace
}  // namespace cudalab::test
