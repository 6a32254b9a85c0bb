#include "framework/compile/cache/cache.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <cstdlib>
#include <latch>
#include <thread>

#include "framework/compile/cache/trimming.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"

using namespace cudalab;
using namespace cudalab::compile;

TEST_CASE("an entry is made again only when it no longer holds") {
  const ScratchFolder folder;
  setenv("CUDALAB_CACHE", folder.path().c_str(), 1);
  const std::filesystem::path header = folder.path() / "system.h";
  write_file(header, "old");
  int made = 0;
  const auto make = [&] {
    ++made;
    return CacheEntry{.succeeded = true,
                      .dependencies = {{header, fingerprint_of(header)}},
                      .binary = store_artifact("plugin", ".so")};
  };
  const std::filesystem::path plugin = artifact_path(cached("key", make).binary);
  int expected = 2;
  SUBCASE("nothing changed") { expected = 1; }
  SUBCASE("a header changed") { write_file(header, "longer"); }
  SUBCASE("a header changed, and kept its size and date") {
    const auto date = std::filesystem::last_write_time(header);
    write_file(header, "new");
    std::filesystem::last_write_time(header, date);
  }
  SUBCASE("a header was installed again as it was") {
    write_file(header, "old");
    expected = 1;
  }
  SUBCASE("the artifact is gone") { std::filesystem::remove(plugin); }
  SUBCASE("the artifact is cut short") { write_file(plugin, "plu"); }
  SUBCASE("the entry is damaged") { write_file(plugin.parent_path() / "key.record", "\x01"); }
  CHECK(read_file(artifact_path(cached("key", make).binary)) == "plugin");
  CHECK(made == expected);

  const auto unlucky = [&] { return CacheEntry{.cacheable = false, .output = std::to_string(++made)}; };
  CHECK(cached("other", unlucky).output != cached("other", unlucky).output);
}

TEST_CASE("threads that want one entry make it once") {
  const ScratchFolder folder;
  setenv("CUDALAB_CACHE", folder.path().c_str(), 1);
  constexpr int kThreads = 4;
  std::latch started(kThreads);
  std::atomic<int> made = 0;
  const auto want = [&] {
    started.count_down();
    cached("key", [&] {
      started.wait();
      ++made;
      return CacheEntry{.succeeded = true};
    });
  };
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) thread = std::jthread(want);
  threads.clear();
  CHECK(made == 1);
}

TEST_CASE("trimming deletes the least recently used files, and only cudalab's own that nobody uses") {
  namespace fs = std::filesystem;
  const ScratchFolder folder;
  setenv("CUDALAB_CACHE", folder.path().c_str(), 1);
  const auto aged = [](const fs::path& file, int days) {
    if (!fs::exists(file)) write_file(file, std::string(100, 'x'));
    fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::days(days));
    return file;
  };
  const fs::path in_use = aged(artifact_path(store_artifact("", ".so")), 99);
  const fs::path ancient = aged(builds_folder() / (std::string(64, 'a') + ".record"), 40);
  const fs::path abandoned = aged(builds_folder() / (std::string(64, 'a') + ".record.77.partial"), 40);
  const fs::path model_run = aged(folder.path() / "model-runs" / (std::string(64, 'b') + ".json"), 3);
  const fs::path recent = aged(builds_folder() / ("100-" + std::string(64, 'c') + ".ptx"), 2);
  const std::vector<fs::path> foreign = {aged(builds_folder() / "notes.record", 99),
                                         aged(builds_folder() / (std::string(64, 'd') + ".pdf"), 99),
                                         aged(folder.path() / (std::string(64, 'e') + ".so"), 99)};
  trim_cache({});
  CHECK_FALSE(fs::exists(ancient));
  CHECK_FALSE(fs::exists(abandoned));
  CHECK(fs::exists(model_run));
  trim_cache({.bytes = 150});
  CHECK_FALSE(fs::exists(model_run));
  CHECK(fs::exists(recent));

  setenv("CUDALAB_CACHE_MIB", "0", 1);
  cached("a miss", [] { return CacheEntry{}; });
  CHECK_FALSE(fs::exists(recent));
  CHECK(fs::exists(in_use));
  for (const fs::path& file : foreign) CHECK(fs::exists(file));

  setenv("CUDALAB_CACHE_MIB", "1 GB", 1);
  CHECK_THROWS_AS(configured_cache_limits(), cudalab::Error);
  unsetenv("CUDALAB_CACHE_MIB");
}
