#include <utility>

#include "framework/ptx/lower/statements.hpp"

namespace cudalab::ptx {
namespace {

// An mbarrier's word, from its lowest bit: the arrivals still pending, the arrivals of each phase, the phase's parity,
// and the bytes of bulk copies that are expected but have not landed. The last may be negative for a while.
constexpr unsigned kArrivalBits = 20;
constexpr std::uint64_t kArrivalMask = (1 << kArrivalBits) - 1;
constexpr unsigned kPhaseBit = 2 * kArrivalBits;
constexpr unsigned kBytesBit = kPhaseBit + 1;

/// Starts the next phase if this one waits for no more arrivals and no more bytes.
std::uint64_t advanced(std::uint64_t state) {
  if ((state & kArrivalMask) != 0 || state >> kBytesBit != 0) return state;
  return (state ^ 1ULL << kPhaseBit) | (state >> kArrivalBits & kArrivalMask);
}

std::uint64_t after_arrival(std::uint64_t state, std::uint64_t arriving, std::uint64_t dropping) {
  const std::uint64_t expected = ((state >> kArrivalBits) - dropping) & kArrivalMask;
  return advanced((state & ~low_bits(kPhaseBit)) | expected << kArrivalBits | ((state - arriving) & kArrivalMask));
}

std::uint64_t after_bytes(std::uint64_t state, std::uint64_t expected, std::uint64_t landed) {
  return advanced(state + ((expected - landed) << kBytesBit));
}

/// Returns the barrier's old word in `state`.
void update_barrier(Emitter& emitter, const Mnemonic& mnemonic, const Address& barrier, AtomicCombine update,
                    const std::vector<Register>& values, std::optional<Register> state = {}) {
  if (!state) state = emitter.names.temporary(kWideType);
  MemoryOperation& operation =
      add_atomic(emitter, barrier, mnemonic.has("shared"), {update, update, kWideType}, *state, values).memory;
  operation.counts = true;
  operation.ordering = Ordering::acquire_release;
  operation.scope = Scope::block;
}

void arrive(Emitter& emitter, const Mnemonic& mnemonic) {
  const Address barrier = emitter.address(emitter.operand(1));
  Register count = emitter.operand_count() > 2 ? emitter.source(2, kWideType) : emitter.wide(1);
  if (mnemonic.has("expect_tx")) {
    update_barrier(emitter, mnemonic, barrier, after_bytes, {std::exchange(count, emitter.wide(1)), emitter.wide(0)});
  }
  update_barrier(emitter, mnemonic, barrier, after_arrival,
                 {count, mnemonic.has("arrive_drop") ? count : emitter.wide(0)}, emitter.destination(0, kWideType));
}

void test_phase(Emitter& emitter, const Mnemonic& mnemonic) {
  const Register state = emitter.names.temporary(kWideType);
  MemoryOperation& read =
      add_access(emitter, AccessKind::load, emitter.address(emitter.operand(1)), mnemonic.has("shared"), {state}, 8);
  read.ordering = Ordering::acquire;
  read.scope = Scope::block;
  Register awaited = emitter.source(2, kWideType);
  if (mnemonic.has("parity")) awaited = emitter.compute("shl.b64", {awaited, emitter.narrow(kPhaseBit)});
  const Register changed =
      emitter.compute("and.b64", {emitter.compute("xor.b64", {state, awaited}), emitter.wide(1ULL << kPhaseBit)});
  emitter.compute("setp.ne.u64", {changed, emitter.wide(0)}, emitter.destination(0, kPredicateType));
}

/// Reads only the first `count` bytes into the words, and leaves zeros in the rest.
void load_prefix(Emitter& emitter, const Address& from, const std::vector<Register>& words, Register count) {
  const std::uint32_t partial = emitter.new_label(), done = emitter.new_label();
  const std::uint32_t bytes = 4 * words.size();
  emitter.branch(partial, emitter.compute("setp.lt.u32", {count, emitter.narrow(bytes)}));
  add_access(emitter, AccessKind::load, from, false, words, 4);
  emitter.branch(done);
  emitter.place_label(partial);
  for (const Register& word : words) emitter.copy(word, emitter.narrow(0));
  for (std::uint32_t i = 0; i + 1 < bytes; ++i) {
    emitter.branch(done, emitter.compute("setp.le.u32", {count, emitter.narrow(i)}));
    const Register byte = emitter.names.temporary(kNarrowType);
    add_access(emitter, AccessKind::load, {from.base, from.displacement + i}, false, {byte}, 1);
    emitter.compute("bfi.b32", {byte, words[i / 4], emitter.narrow(i % 4 * 8), emitter.narrow(8)}, words[i / 4]);
  }
  emitter.place_label(done);
}

/// How many bytes a cp.async reads, where that may be fewer than it writes.
std::optional<Register> source_size(Emitter& emitter, const Mnemonic& mnemonic, std::uint32_t bytes) {
  const bool hinted = mnemonic.text().find("cache_hint") != std::string_view::npos;
  if (emitter.operand_count() < (hinted ? 5 : 4)) return std::nullopt;
  const syntax::Operand& size = emitter.operand(3);
  if (size.kind == syntax::Operand::Kind::literal && size.literal.value == bytes) return std::nullopt;
  const auto ignored = emitter.names.find_register(size.name);
  if (!ignored || ignored->storage != Storage::predicate) return emitter.source(size, kNarrowType);
  return emitter.compute("selp.b32", {emitter.narrow(0), emitter.narrow(bytes), emitter.source(size, kPredicateType)});
}

/// cp.async.bulk is a loop in which the one thread moves 16 bytes at a time.
void lower_bulk_copy(Emitter& emitter, const Mnemonic& mnemonic) {
  if (mnemonic.has("prefetch") || mnemonic.has("commit_group") || mnemonic.has("wait_group")) return;
  if (mnemonic.has("tensor") || mnemonic.has("reduce") || mnemonic.has("multicast") || mnemonic.has("cp_mask")) {
    emitter.reject();
  }
  constexpr std::uint32_t kStep = 16;
  const bool to_shared = mnemonic.has("mbarrier"), from_shared = !to_shared || !mnemonic.has("global");
  const Register to = emitter.value_of(emitter.address(emitter.operand(0)));
  const Register from = emitter.value_of(emitter.address(emitter.operand(1)));
  const Register bytes = emitter.source(2, kWideType), copied = emitter.names.temporary(kWideType);
  std::vector<Register> words(kStep / 4);
  for (Register& word : words) word = emitter.names.temporary(kNarrowType);

  const std::uint32_t again = emitter.new_label(), done = emitter.new_label();
  emitter.copy(copied, emitter.wide(0));
  emitter.place_label(again);
  emitter.branch(done, emitter.compute("setp.ge.u64", {copied, bytes}));
  add_access(emitter, AccessKind::load, {emitter.compute("add.u64", {from, copied})}, from_shared, words, 4);
  add_access(emitter, AccessKind::store, {emitter.compute("add.u64", {to, copied})}, to_shared, words, 4).copy =
      to_shared ? CopyKind::bulk : CopyKind::none;
  emitter.compute("add.u64", {copied, emitter.wide(kStep)}, copied);
  emitter.branch(again);
  emitter.place_label(done);
  if (!to_shared) return;
  const Address barrier = emitter.address(emitter.operand(3));
  emitter.add(Service::attach_bulk_copy, {}, {emitter.value_of(barrier)});
  update_barrier(emitter, mnemonic, barrier, after_bytes, {emitter.wide(0), bytes});
}

}  // namespace

/// execute/memory/async_copies.hpp says when the bytes of a copy count as having arrived.
void lower_async_copy(Emitter& emitter, const Mnemonic& mnemonic) {
  if (!mnemonic.has("async")) emitter.reject();
  if (mnemonic.has("bulk")) return lower_bulk_copy(emitter, mnemonic);
  if (mnemonic.has("mbarrier")) {
    const Address barrier = emitter.address(emitter.operand(0));
    emitter.add(Service::attach_copies, {}, {emitter.value_of(barrier)});
    // Without .noinc, it raises the pending count and then arrives, which leaves the count as it was.
    const Register arrivals = emitter.wide(mnemonic.has("noinc") ? 1 : 0);
    return update_barrier(emitter, mnemonic, barrier, after_arrival, {arrivals, emitter.wide(0)});
  }
  if (mnemonic.has("commit_group") || mnemonic.has("wait_all")) emitter.add(Service::commit_copies);
  if (mnemonic.has("wait_group")) emitter.add(Service::wait_for_copies, {}, {emitter.source(0, kNarrowType)});
  if (mnemonic.has("wait_all")) emitter.add(Service::wait_for_copies, {}, {emitter.narrow(0)});
  if (!mnemonic.has("global")) return;
  const std::uint64_t bytes = emitter.operand(2).literal.value;
  if (bytes != 4 && bytes != 8 && bytes != 16) emitter.reject();
  std::vector<Register> words(bytes / 4);
  for (Register& word : words) word = emitter.names.temporary(kNarrowType);
  const Address from = emitter.address(emitter.operand(1));
  if (const auto count = source_size(emitter, mnemonic, bytes)) {
    load_prefix(emitter, from, words, *count);
  } else {
    add_access(emitter, AccessKind::load, from, false, words, 4);
  }
  add_access(emitter, AccessKind::store, emitter.address(emitter.operand(0)), true, words, 4).copy = CopyKind::async;
}

void lower_memory_barrier(Emitter& emitter, const Mnemonic& mnemonic) {
  if (mnemonic.has("init")) {
    const Register state =
        emitter.compute("mul.wide.u32", {emitter.source(1, kNarrowType), emitter.narrow(kArrivalMask + 2)});
    add_access(emitter, AccessKind::store, emitter.address(emitter.operand(0)), mnemonic.has("shared"), {state}, 8);
  } else if (mnemonic.has("arrive") || mnemonic.has("arrive_drop")) {
    arrive(emitter, mnemonic);
  } else if (mnemonic.has("expect_tx") || mnemonic.has("complete_tx")) {
    const Register bytes = emitter.source(1, kWideType), none = emitter.wide(0);
    update_barrier(emitter, mnemonic, emitter.address(emitter.operand(0)), after_bytes,
                   mnemonic.has("expect_tx") ? std::vector{bytes, none} : std::vector{none, bytes});
  } else if (mnemonic.has("test_wait") || mnemonic.has("try_wait")) {
    test_phase(emitter, mnemonic);
  } else if (mnemonic.has("pending_count")) {
    emitter.compute("and.b32", {emitter.source(1, kNarrowType), emitter.narrow(kArrivalMask)},
                    emitter.destination(0, kNarrowType));
  } else if (!mnemonic.has("inval")) {
    emitter.reject();
  }
}

}  // namespace cudalab::ptx
