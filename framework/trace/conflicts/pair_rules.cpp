#include "framework/trace/conflicts/pair_rules.hpp"

#include <algorithm>

namespace cudalab::conflicts {
namespace {

bool polls(const Operation& op, const Access& flag) {
  return std::ranges::any_of(op.accesses, [&](const Access& access) {
    return access.mode == AccessMode::atomic_read && access.buffer == flag.buffer && access.bytes.overlaps(flag.bytes);
  });
}

}  // namespace

bool may_run_together(const Trace& trace, const BufferUse& a, const BufferUse& b) {
  if (!is_atomic(a.mode()) || !is_atomic(b.mode())) return false;
  const auto has_scope = [&](AtomicScope scope) { return a.access->scope == scope || b.access->scope == scope; };
  if (has_scope(AtomicScope::block)) return false;
  if (!writes(a.mode()) || !writes(b.mode())) return true;  // A flag and its reader.
  const Operation &first = trace.operations[a.op], &second = trace.operations[b.op];
  // Two stores are a handshake, and no race, if one side waits on the same bytes for its turn.
  if (has_scope(AtomicScope::none)) return polls(first, *b.access) || polls(second, *a.access);
  const bool on_one_gpu = !first.runs_on_host() && !second.runs_on_host() &&
                          trace.tracks[first.track].gpu == trace.tracks[second.track].gpu;
  return on_one_gpu || !has_scope(AtomicScope::device);
}

bool update_a_counter(const Trace& trace, const BufferUse& earlier, const BufferUse& later) {
  const auto adds = [](const BufferUse& use) {
    return use.mode() == AccessMode::atomic_write && use.access->scope != AtomicScope::none;
  };
  if (!adds(earlier) || !adds(later)) return false;
  const Operation& op = trace.operations[earlier.op];
  const bool fenced = op.kernel ? op.kernel->fenced : op.runs_on_host();
  return !fenced && may_run_together(trace, earlier, later);
}

bool frees_unused(const Trace& trace, const BufferUse& earlier, const BufferUse& later) {
  const Operation& release = trace.operations[later.op];
  return earlier.access == nullptr && later.access == nullptr &&
         trace.operations[earlier.op].kind == OpKind::allocate && release.kind == OpKind::release &&
         trace.tracks[release.track].kind == TrackKind::host_thread;
}

}  // namespace cudalab::conflicts
