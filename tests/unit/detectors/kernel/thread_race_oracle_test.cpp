#include <doctest/doctest.h>

#include <map>
#include <random>

#include "tests/unit/detectors/kernel/scripted_launch.hpp"

namespace cudalab::detectors::testing {
namespace {

/// Keeps a full vector clock for every thread and every access to every byte.
class RaceOracle {
 public:
  static constexpr unsigned kWarps = 2, kBlocks = 2, kThreads = kBlocks * kWarps * kWarpSize;

  RaceOracle() {
    for (unsigned thread = 0; thread < kThreads; ++thread) clocks_[thread][thread] = 1;
  }

  static std::vector<unsigned> threads_of(unsigned block, unsigned warp, LaneMask lanes) {
    std::vector<unsigned> threads;
    for_each_lane(lanes, [&](unsigned lane) { threads.push_back((block * kWarps + warp) * kWarpSize + lane); });
    return threads;
  }

  void meet(const std::vector<unsigned>& threads) {
    Clock all{};
    for (const unsigned thread : threads) join(all, clocks_[thread]);
    for (const unsigned thread : threads) ++(clocks_[thread] = all)[thread];
  }

  void hand_over(unsigned from, unsigned to) {
    join(clocks_[to], clocks_[from]);
    ++clocks_[from][from];
  }

  void access(const Step& step, AccessMode mode) {
    for (const unsigned thread : threads_of(step.block, step.warp, step.lanes)) {
      for (std::uint64_t i = 0; i < step.width; ++i) {
        const std::uint64_t byte = step.offset(thread % kWarpSize) + i;
        std::vector<Past>& history = history_[{step.space == kShared ? step.block + 1 : 0, byte}];
        for (const Past& past : history) {
          const bool conflict = (writes(mode) || writes(past.mode)) && !(is_atomic(mode) && is_atomic(past.mode));
          raced |= conflict && past.time > clocks_[thread][past.thread];
        }
        history.push_back({thread, clocks_[thread][thread], mode});
        if (step.space != kShared) touched[mode].push_back({byte, byte + 1});
      }
    }
  }

  bool raced = false;
  std::map<AccessMode, std::vector<ByteRange>> touched;

 private:
  using Clock = std::array<unsigned, kThreads>;
  struct Past {
    unsigned thread, time;
    AccessMode mode;
  };

  static void join(Clock& into, const Clock& from) {
    std::transform(into.begin(), into.end(), from.begin(), into.begin(), [](auto a, auto b) { return std::max(a, b); });
  }

  std::vector<Clock> clocks_ = std::vector<Clock>(kThreads);
  std::map<std::pair<unsigned, std::uint64_t>, std::vector<Past>> history_;
};

/// Runs one random program on the detector and the oracle, until the oracle sees a race.
class RandomProgram {
 public:
  RandomProgram(unsigned seed, bool partial_order) : random_(seed), partial_order_(partial_order) {
    for (int step = 0; step < 24 && !oracle.raced; ++step) {
      REQUIRE_FALSE(launch.races());
      below(2) == 0 ? synchronise() : access();
    }
  }

  ScriptedLaunch launch{RaceOracle::kBlocks, RaceOracle::kWarps* kWarpSize};
  RaceOracle oracle;

 private:
  unsigned below(unsigned bound) { return random_() % bound; }
  LaneMask some_lanes() { return below(2) == 0 ? kAllLanes : only_lane(below(4)) | (random_() & random_() & 0xf); }

  void synchronise() {
    const unsigned block = below(2), warp = below(2);
    const unsigned choice = below(partial_order_ ? 4 : 2);
    const LaneMask lanes = partial_order_ ? some_lanes() : kAllLanes;
    if (choice == 0) {
      launch.sync_warp(block, warp, lanes);
      oracle.meet(RaceOracle::threads_of(block, warp, lanes));
    } else if (choice == 3) {
      const std::uint64_t flag = next_flag_ += 4;
      launch.fence(block, warp);
      launch.swap({.site = 50, .block = block, .warp = warp, .base = flag});
      launch.swap({.site = 50, .block = 1 - block, .base = flag});
      launch.fence(1 - block, 0);
      oracle.hand_over(RaceOracle::threads_of(block, warp, 1)[0], RaceOracle::threads_of(1 - block, 0, 1)[0]);
    } else {
      const LaneMask second = choice == 1 ? kAllLanes : lanes;
      choice == 1 ? launch.barrier(block) : launch.barrier(block, {kAllLanes, second});
      std::vector<unsigned> threads = RaceOracle::threads_of(block, 0, kAllLanes);
      for (const unsigned thread : RaceOracle::threads_of(block, 1, second)) threads.push_back(thread);
      oracle.meet(threads);
    }
  }

  void access() {
    const unsigned choice = below(6);
    Step step{.block = below(8) == 0 ? 1U : 0U, .warp = below(2), .lanes = some_lanes()};
    step.space = below(2) == 0 ? kShared : ptx::Space::global;
    step.width = choice == 0 || below(2) == 0 ? 4 : 1U << below(5);
    // Around the boundary of two shadow pages, and often on a row that was used before.
    step.base = kPageBytes - (below(2) == 0 ? 32 : below(40)) * step.width;
    step.stride = choice <= 2 || below(3) != 0 ? step.width * (1 + below(4) / 3) : 0;
    step.site = 1 + choice + (step.space == kShared ? 10 : 0);
    if (choice == 0) {
      launch.add(step);
      oracle.access(step, AccessMode::atomic_write);
    } else if (choice <= 2) {
      launch.store(step, ++last_value_, 0);
      oracle.access(step, AccessMode::write);
    } else {
      launch.load(step);
      oracle.access(step, AccessMode::read);
    }
  }

  std::mt19937 random_;
  bool partial_order_;
  unsigned last_value_ = 0;
  std::uint64_t next_flag_ = 3 * kPageBytes;
};

}  // namespace

TEST_CASE("with whole barriers, races and footprints are exactly those of a brute-force oracle") {
  int racy = 0;
  for (unsigned seed = 0; seed < 500; ++seed) {
    CAPTURE(seed);
    RandomProgram program(seed, false);
    REQUIRE(program.launch.races() == program.oracle.raced);
    racy += program.oracle.raced ? 1 : 0;

    const std::vector<Access> footprints = program.launch.listener.footprints();
    REQUIRE(footprints.size() == program.oracle.touched.size());
    for (const Access& access : footprints) {
      REQUIRE(access.bytes == ByteSet::union_of(program.oracle.touched[access.mode]));
    }
  }
  CHECK(racy > 100);
  CHECK(racy < 480);
}

TEST_CASE("with masks and fences, there is no false alarm and nearly every race is found") {
  int racy = 0, found = 0;
  for (unsigned seed = 0; seed < 500; ++seed) {
    CAPTURE(seed);
    RandomProgram program(seed, true);
    REQUIRE((program.oracle.raced || !program.launch.races()));
    racy += program.oracle.raced ? 1 : 0;
    found += program.launch.races() ? 1 : 0;
  }
  CHECK(racy > 100);
  CHECK(found >= racy * 9 / 10);
}

TEST_CASE("a joined vector clock has the latest time of each key") {
  std::mt19937_64 random(1);
  std::array<VectorClock, 8> clocks;
  std::array<std::map<std::uint64_t, std::uint32_t>, 8> expected;
  for (int turn = 0; turn < 2000; ++turn) {
    const std::size_t into = random() % 8, from = random() % 8;
    const std::uint64_t key = (random() % 16) << (random() % 40);
    const auto time = static_cast<std::uint32_t>(random() % 1000);
    clocks[from].join({key, time});
    expected[from][key] = std::max(expected[from][key], time);
    clocks[into].join(clocks[from]);
    for (const auto& [known, when] : expected[from]) expected[into][known] = std::max(expected[into][known], when);
  }
  for (std::size_t i = 0; i < clocks.size(); ++i) {
    for (const auto& entry : expected[i]) REQUIRE(clocks[i].time_of(entry.first) == entry.second);
    CHECK(clocks[i].time_of(17) == 0);
  }
}

}  // namespace cudalab::detectors::testing
