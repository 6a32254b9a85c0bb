#include "framework/trace/order.hpp"

#include <doctest/doctest.h>

#include <bitset>
#include <random>
#include <set>

#include "framework/trace/conflicts.hpp"
#include "tests/support/trace_builder.hpp"

namespace cudalab {
namespace {

using test::TraceBuilder;

constexpr std::size_t kMostOperations = 300;
constexpr std::uint64_t kBufferBytes = 512;

Access random_access(std::mt19937& random, AccessMode mode) {
  Access access{static_cast<BufferId>(random() % 2), mode};
  if (random() % 8 == 0) {
    for (std::uint64_t at = random() % 4; at < kBufferBytes; at += 4) access.bytes.append({at, at + 1});
  } else {
    const std::uint64_t begin = random() % (kBufferBytes - 32);
    access.bytes.append({begin, begin + 1 + random() % 32});
  }
  return access;
}

Trace random_program(unsigned seed) {
  std::mt19937 random(seed);
  TraceBuilder program;
  program.buffer(kBufferBytes);
  program.buffer(kBufferBytes, MemoryKind::pinned);
  std::vector<TrackId> streams{TraceBuilder::kDefaultStream};
  for (unsigned count = 1 + random() % 20; count > 0; --count) streams.push_back(program.stream(random() % 2 == 0));
  const std::vector<ResourceId> events{program.event(), program.event(), program.event()};
  for (std::size_t count = 5 + random() % (seed % 10 == 0 ? kMostOperations - 5 : 40); count > 0; --count) {
    const TrackId stream = streams[random() % streams.size()];
    const ResourceId event = events[random() % events.size()];
    const Access read = random_access(random, AccessMode::read), write = random_access(random, AccessMode::write);
    const unsigned pick = random() % 20;
    if (pick < 4) {
      program.copy(stream, read, write);
    } else if (pick < 8) {
      program.kernel(stream, {read, random_access(random, pick < 6 ? AccessMode::atomic_write : AccessMode::write)});
    } else if (pick < 12) {
      program.record(event, stream);
    } else if (pick < 16) {
      program.wait(stream, event);
    } else if (pick < 18) {
      program.synchronize(stream);
    } else if (pick < 19) {
      program.host_code({random() % 2 == 0 ? read : write});
    } else {
      program.synchronize_device();
    }
  }
  return program.trace;
}

/// For each operation, all that happens before it.
std::vector<std::bitset<kMostOperations>> transitive_closure(const Trace& trace) {
  std::vector<std::bitset<kMostOperations>> before(trace.operations.size());
  for (OpId id = 0; id < before.size(); ++id) {
    for (const Dependency& dependency : trace.operations[id].after) {
      before[id] |= before[dependency.on];
      before[id].set(dependency.on);
    }
  }
  return before;
}

bool touch_same_bytes(const Operation& a, const Operation& b) {
  for (const Access& x : a.accesses) {
    for (const Access& y : b.accesses) {
      const bool clash = (writes(x.mode) || writes(y.mode)) && !(is_atomic(x.mode) && is_atomic(y.mode));
      if (x.buffer == y.buffer && clash && !x.bytes.intersection(y.bytes).empty()) return true;
    }
  }
  return false;
}

TEST_CASE("happens-before and races agree with a brute-force closure on random programs") {
  int racy = 0, clean = 0;
  for (unsigned seed = 1; seed <= 400; ++seed) {
    CAPTURE(seed);
    const Trace trace = random_program(seed);
    const auto closure = transitive_closure(trace);
    const Order order(trace);
    std::set<OpPair> true_races;
    std::set<OpId> racing, found_racing;
    int disagreements = 0;
    for (OpId b = 0; b < closure.size(); ++b) {
      for (OpId a = 0; a < closure.size(); ++a) {
        disagreements += order.before(a, b) != closure[b][a];
        if (a >= b || closure[b][a] || !touch_same_bytes(trace.operations[a], trace.operations[b])) continue;
        true_races.insert({a, b});
        racing.insert(b);
      }
    }
    REQUIRE(disagreements == 0);
    for (const Conflict& race : find_conflicts(trace, order).races) {
      REQUIRE(true_races.contains({race.earlier.op, race.later.op}));
      found_racing.insert(race.later.op);
    }
    REQUIRE(found_racing == racing);
    ++(racing.empty() ? clean : racy);
  }
  CHECK(racy > 50);
  CHECK(clean > 50);
}

TEST_CASE("an order can leave out some dependencies and add others") {
  TraceBuilder program;
  const TrackId one = program.stream(), two = program.stream();
  const OpId first = program.kernel(one, {});
  program.synchronize(one);
  const OpId second = program.kernel(two, {});
  const auto no_waits = [](const Operation&, const Dependency& on) { return on.reason != Reason::host_wait; };
  const std::vector<OpPair> added{{first, second}};

  CHECK(Order(program.trace).before(first, second));
  CHECK_FALSE(Order(program.trace, no_waits).before(first, second));
  CHECK(Order(program.trace, no_waits, added).before(first, second));
}

TEST_CASE("a trace survives encoding, and a damaged one is refused") {
  Trace trace = random_program(3);
  trace.operations[0].accesses.push_back({.values = {std::byte{7}, std::byte{9}}});
  const std::string bytes = encode(trace);
  CHECK(decode_trace(bytes).operations[0].accesses.back().values == trace.operations[0].accesses.back().values);
  CHECK(encode(decode_trace(bytes)) == bytes);
  CHECK_THROWS(decode_trace(std::string_view(bytes).substr(0, bytes.size() / 2)));
  trace.operations[0].after.push_back({1});
  CHECK_THROWS(decode_trace(encode(trace)));
}

}  // namespace
}  // namespace cudalab
