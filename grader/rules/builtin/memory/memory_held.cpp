#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "framework/support/text.hpp"
#include "grader/rules/keys.hpp"

namespace cudalab::rules {

namespace {

/// The memory that a pool would need, if it hands bytes out again only to an allocation that happens after their
/// release.
class IdealPool {
 public:
  explicit IdealPool(const Order& order) : order_(order) {}

  void allocate(std::optional<OpId> by, std::uint64_t bytes) {
    for (auto freed = freed_.rbegin(); by && bytes > 0 && freed != freed_.rend(); ++freed) {
      if (!order_.before(freed->by, *by)) continue;
      const std::uint64_t reused = std::min(bytes, freed->bytes);
      freed->bytes -= reused;
      bytes -= reused;
    }
    std::erase_if(freed_, [](const Freed& freed) { return freed.bytes == 0; });
    size_ += bytes;
  }

  void release(OpId by, std::uint64_t bytes) { freed_.push_back({by, bytes}); }
  std::uint64_t size() const { return size_; }

 private:
  struct Freed {
    OpId by;
    std::uint64_t bytes;
  };

  const Order& order_;
  std::vector<Freed> freed_;
  std::uint64_t size_ = 0;
};

}  // namespace

Rule memory_held(Settings& settings) {
  const std::vector<std::string> kinds = memory_setting(settings, "of");
  if (contains(kinds, "pageable"))
    settings.fail("this rule cannot count pageable memory; use the limit `host_memory_bytes` instead");
  const expression::Expression limit = required_expression(settings, "at_most");
  const Unit unit = unit_setting(settings);
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    IdealPool pool(analysis.order);
    std::set<BufferId> counted_in;
    std::vector<OpId> growers;
    const auto count_in = [&](BufferId id, OpId op) {
      const Buffer& buffer = analysis.trace.buffers[id];
      const bool counts =
          !buffer.provided && buffer.kind != MemoryKind::constant && contains(kinds, memory_word(buffer.kind));
      if (!counts || !counted_in.insert(id).second) return;
      const std::uint64_t before = pool.size();
      pool.allocate(buffer.allocated_by, buffer.size);
      if (pool.size() > before) growers.push_back(op);
    };
    for (OpId id = 0; id < analysis.trace.operations.size(); ++id) {
      const Operation& op = analysis.op(id);
      for (const Access& access : op.accesses) count_in(access.buffer, id);  // A variable counts once it is used.
      if (op.kind == OpKind::allocate && op.buffer) count_in(*op.buffer, id);
      if (op.kind == OpKind::release && op.buffer && counted_in.contains(*op.buffer)) {
        pool.release(id, analysis.trace.buffers[*op.buffer].size);
      }
    }
    const double held = unit.count_in(pool.size());
    if (held <= analysis.value_of(limit)) return std::nullopt;
    return analysis.breach(fmt::format("your program holds {} {} of {} memory at the same time; the limit is {}",
                                       shown(held), unit.name, listed(kinds), shown_limit(limit, analysis, unit.name)),
                           growers);
  };
}

}  // namespace cudalab::rules
