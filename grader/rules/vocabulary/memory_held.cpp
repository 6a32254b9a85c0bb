#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "framework/support/text.hpp"
#include "grader/rules/vocabulary.hpp"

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
    settings.fail("pageable memory is not counted; the limit `host_memory_bytes` bounds it");
  const expression::Expression limit = required_expression(settings, "at_most");
  return [=](const Evidence& evidence) -> std::optional<Breach> {
    IdealPool pool(evidence.order);
    std::set<BufferId> counted_in;
    std::vector<OpId> growers;
    const auto count_in = [&](BufferId id, OpId op) {
      const Buffer& buffer = evidence.trace.buffers[id];
      const bool counts =
          !buffer.provided && buffer.kind != MemoryKind::constant && contains(kinds, memory_word(buffer.kind));
      if (!counts || !counted_in.insert(id).second) return;
      const std::uint64_t before = pool.size();
      pool.allocate(buffer.allocated_by, buffer.size);
      if (pool.size() > before) growers.push_back(op);
    };
    for (OpId id = 0; id < evidence.trace.operations.size(); ++id) {
      const Operation& op = evidence.op(id);
      for (const Access& access : op.accesses) count_in(access.buffer, id);  // A variable counts once it is used.
      if (op.kind == OpKind::allocate && op.buffer) count_in(*op.buffer, id);
      if (op.kind == OpKind::release && op.buffer && counted_in.contains(*op.buffer)) {
        pool.release(id, evidence.trace.buffers[*op.buffer].size);
      }
    }
    if (pool.size() <= evidence.value_of(limit)) return std::nullopt;
    return evidence.breach(fmt::format("{} bytes of {} memory are held at once; the most is {}", pool.size(),
                                       listed(kinds), shown(evidence.value_of(limit))),
                           growers);
  };
}

}  // namespace cudalab::rules
