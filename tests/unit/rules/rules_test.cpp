#include <doctest/doctest.h>

#include <map>
#include <numeric>

#include "framework/support/error.hpp"
#include "grader/rules/rule.hpp"
#include "tests/support/trace_builder.hpp"

namespace cudalab::rules {
namespace {

using test::reading;
using test::writing;
using Keys = std::map<std::string, std::string>;

class GivenSettings : public Settings {
 public:
  explicit GivenSettings(Keys keys) : keys_(std::move(keys)) {}

  std::optional<expression::Expression> expression(const std::string& key) override {
    return keys_.contains(key) ? std::optional(expression::Expression(keys_[key], {})) : std::nullopt;
  }
  std::vector<std::string> words(const std::string& key, const std::vector<std::string>& /*allowed*/) override {
    return keys_.contains(key) ? std::vector{keys_[key]} : std::vector<std::string>{};
  }
  std::optional<bool> flag(const std::string& key) override { return keys_.contains(key); }
  const std::vector<std::string>& arguments() const override { return arguments_; }
  bool has_buffer(const std::string& /*argument*/) const override { return true; }
  [[noreturn]] void fail(const std::string& cause) override { throw Error(cause); }

 private:
  Keys keys_;
  std::vector<std::string> arguments_{"in", "out"};
};

constexpr ByteRange kFirst{0, 128}, kSecond{128, 256}, kBoth{0, 256};

/// A lab that turns 64 ints into 64 others, in two halves.
struct SmallLab : test::TraceBuilder {
  std::vector<int> inputs = counting_from(1), poison = std::vector<int>(64, -1), outputs = counting_from(1001);
  BufferId in = buffer(256, MemoryKind::pinned, "in"), out = buffer(256, MemoryKind::pinned, "out");
  BufferId device = buffer(256), staging = buffer(256, MemoryKind::pinned);
  TrackId one = stream(), two = stream();

  static std::vector<int> counting_from(int first) {
    std::vector<int> values(64);
    std::iota(values.begin(), values.end(), first);
    return values;
  }

  Access with_outputs(Access access) const {
    const ByteRange range = access.bytes.bounds();
    const std::span<const std::byte> values = std::as_bytes(std::span(outputs)).subspan(range.begin, range.size());
    access.values.assign(values.begin(), values.end());
    return access;
  }

  void process(ByteRange half, TrackId copies, TrackId kernels, BufferId target) {
    at(10).copy(copies, reading(in, half), writing(device, half));
    at(11).kernel(kernels, {reading(device, half), writing(device, half)});
    at(12).copy(copies, with_outputs(reading(device, half)), writing(target, half));
  }

  /// The breach's message, or nothing when the rule holds.
  std::string verdict(const std::string& name, const Keys& keys = {}) const {
    GivenSettings settings(keys);
    const std::vector<Rule> rules{make_rule(name, settings)};
    const compile::Build build{.imported = {"cublasSgemm_v2"}, .included = {"thrust/sort.h"}};
    const backends::RunOutcome outcome{.trace = trace};
    const expression::Variables variables;
    const auto bytes = [](const std::vector<int>& values) { return std::as_bytes(std::span(values)); };
    const CaseRun run{
        build,
        outcome,
        variables,
        {{"in", 4, false, bytes(inputs), bytes(inputs)}, {"out", 4, true, bytes(poison), bytes(outputs)}}};
    return apply_rules(rules, run).front().value_or(Breach{}).message;
  }
};

TEST_CASE_FIXTURE(SmallLab, "a stream for each half satisfies the rules on streams") {
  process(kFirst, one, one, out);
  process(kSecond, two, two, out);
  kernel(kDefaultStream, {});  // A dummy costs nothing.
  CHECK(verdict("kernels-compute-output").empty());
  CHECK(verdict("no-default-stream").empty());
  CHECK(verdict("independent-streams").empty());
  CHECK(verdict("only-needed-order").empty());
  CHECK(verdict("unordered", {{"each", "kernels"}, {"with", "copies"}}).empty());
  CHECK(verdict("streams-used", {{"at_least", "3"}}) ==
        "kernels that reach the output ran on 2 of the 2 streams created; the least is 3");
  CHECK(verdict("operation-count", {{"of", "kernels"}, {"at_most", "1"}}) ==
        "the number of kernels is 2; the most is 1");
  CHECK(verdict("copy-size", {{"at_most", "128"}}).empty());
  CHECK(verdict("copy-size", {{"at_most", "124"}}) ==
        "the upload at line 10 moves 128 bytes; the most for one array is 124");
  CHECK(verdict("waits-by-event") == "the kernel `work` at line 11 is on the same stream as the upload at line 10");
}

TEST_CASE_FIXTURE(SmallLab, "a launch with no stream is blamed for the order that it makes") {
  process(kFirst, one, kDefaultStream, out);
  process(kSecond, two, kDefaultStream, out);
  CHECK(verdict("no-default-stream") ==
        "all 2 kernels ran on the default stream: the launch at line 11 is not given a stream of your own");
  CHECK(verdict("unordered", {{"each", "kernels"}, {"with", "copies"}}).find("line 11 is on the default stream") !=
        std::string::npos);
}

TEST_CASE_FIXTURE(SmallLab, "results that the host copies keep their kernels") {
  SUBCASE("when all differ") {}
  SUBCASE("when all are equal") { outputs.assign(64, 5); }
  process(kFirst, one, one, staging);
  process(kSecond, two, two, staging);
  synchronize_device();
  Access store = writing(out, kBoth);
  store.at = {"program.cu", 30};
  host_code({reading(staging, kBoth), store});
  CHECK(verdict("kernels-compute-output").empty());
  CHECK(verdict("streams-used", {{"at_least", "2"}}).empty());

  outputs[40] += 5000;
  CHECK(verdict("kernels-compute-output") ==
        "no kernel made 1 element of `out`, the first being out[40]: line 30 put it there, and the device never sent "
        "that value");
}

TEST_CASE_FIXTURE(SmallLab, "a kernel that passes the host's answer along has not computed it") {
  host_code({reading(in, kBoth), writing(staging, kBoth)});
  at(20).copy(one, reading(staging, kBoth), with_outputs(writing(device, kBoth)));
  kernel(one, {reading(device, kBoth), writing(device, kBoth)});
  copy(one, with_outputs(reading(device, kBoth)), writing(out, kBoth));
  CHECK(verdict("kernels-compute-output") ==
        "the host computes `out`: the upload at line 20 already holds the finished values");
}

TEST_CASE_FIXTURE(SmallLab, "pool memory is reused only in stream order") {
  for (const TrackId track : {one, two, one, two, one}) {
    const BufferId scratch = buffer(100);
    trace.buffers[scratch].allocated_by = add({.kind = OpKind::allocate, .track = track, .buffer = scratch});
    add({.kind = OpKind::release, .track = track, .buffer = scratch});
  }
  CHECK(verdict("memory-held", {{"of", "device"}, {"at_most", "200"}}).empty());
  CHECK(verdict("memory-held", {{"of", "device"}, {"at_most", "199"}}) ==
        "200 bytes of device memory are held at once; the most is 199");
}

TEST_CASE_FIXTURE(SmallLab, "work must be waited for before the function returns") {
  process(kFirst, one, one, out);
  process(kSecond, two, two, out);
  synchronize(two);
  trace.returned = add({.kind = OpKind::marker});
  CHECK(verdict("work-finished") ==
        "the function returns with 3 operations not waited for, the last being the download at line 12 on stream 1");
  synchronize(one);
  trace.returned = add({.kind = OpKind::marker});
  CHECK(verdict("work-finished").empty());
}

TEST_CASE_FIXTURE(SmallLab, "a counter can keep to the buffers that an argument is copied to") {
  process(kBoth, one, one, out);
  Counters loads;
  loads[Counter::global_loads] = 64;
  trace.operations[1].kernel =
      KernelRecord{.lines = {{{"program.cu", 3}, device, loads}, {{"program.cu", 4}, staging, loads}}};
  CHECK(verdict("counter", {{"of", "global_loads"}, {"buffer", "in"}, {"at_most", "64"}}).empty());
  CHECK(verdict("counter", {{"of", "global_loads"}, {"at_most", "64"}}) ==
        "the kernels make 128 global loads; the most is 64 (line 3 makes 64)");
}

TEST_CASE_FIXTURE(SmallLab, "forbidden names match by their beginning") {
  CHECK(verdict("forbidden", {{"headers", "cub/"}, {"functions", "cufft"}}).empty());
  CHECK(verdict("forbidden", {{"headers", "thrust/"}}) == "<thrust/sort.h> is included, which this lab does not allow");
  CHECK(verdict("forbidden", {{"functions", "cublas"}}) == "cublasSgemm_v2 is used, which this lab does not allow");
}

TEST_CASE_FIXTURE(SmallLab, "a rule that lacks a key says which") {
  CHECK_THROWS_WITH(verdict("streams-used"), "it needs `at_least` or `at_most`");
  CHECK_THROWS_WITH(verdict("unordered"), "`each` must be one of kernels, uploads, downloads or copies");
}

}  // namespace
}  // namespace cudalab::rules
