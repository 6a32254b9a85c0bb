#pragma once

#include "framework/detectors/kernel/races/access_record.hpp"

// Which accesses to one byte may overlap without being a race.
//
// Atomics may overlap with each other, within their scope. PTX gives `volatile` the same rights, but that would accept
// a lost update such as `*total = *total + x`. So here a volatile access may overlap only where it carries a flag: one
// thread stores the flag, and other threads wait for it or test it.
namespace cudalab::detectors {

inline Atomicity atomicity_of(const ptx::WarpAccess& access) {
  if (access.kind != ptx::AccessKind::atomic) {
    if (access.ordering == ptx::Ordering::weak) return Atomicity::plain;
    if (access.ordering == ptx::Ordering::volatile_access) return Atomicity::volatile_access;
  }
  return access.scope == ptx::Scope::block ? Atomicity::block_atomic : Atomicity::atomic;
}

/// Fills in the fields that depend only on the instruction.
inline AccessRecord record_of(const ptx::WarpAccess& access) {
  AccessRecord record{.site = access.site, .kind = access.kind, .atomicity = atomicity_of(access)};
  record.set(Trait::counts, access.counts);
  record.set(Trait::result_used, access.result_used);
  record.set(Trait::polls, access.polls);
  record.set(Trait::decides, access.value_use != ptx::ValueUse::data);
  record.set(Trait::only_decides, access.value_use == ptx::ValueUse::branches_only);
  record.set(Trait::read_only, access.caching == ptx::Caching::read_only);
  return record;
}

/// Whether `other`, which is volatile or atomic, treats what a volatile store writes as a flag or a lock.
inline bool reads_as_flag(const AccessRecord& store, const AccessRecord& other, ptx::Space space) {
  if (other.kind == ptx::AccessKind::store) return false;
  if (other.has(Trait::polls)) return true;
  if (other.kind == ptx::AccessKind::atomic) {
    // An attempt to take a lock may meet the store that unlocks it. An addition would simply be lost.
    return other.has(Trait::result_used) && (!other.has(Trait::counts) || store.has(Trait::signals));
  }
  if (is_atomic(other.atomicity)) return true;
  // `if (*found) return;` tests a flag once. In shared memory, such code has nearly always forgotten a barrier.
  if (other.has(Trait::only_decides) && space != ptx::Space::shared) return true;
  return other.has(Trait::decides) && store.has(Trait::signals);
}

inline bool may_overlap(const AccessRecord& a, const AccessRecord& b, ptx::Space space) {
  if (a.atomicity == Atomicity::plain || b.atomicity == Atomicity::plain) return false;
  if (a.block != b.block && (a.atomicity == Atomicity::block_atomic || b.atomicity == Atomicity::block_atomic)) {
    return false;
  }
  if (a.atomicity == Atomicity::volatile_access && a.writes()) return reads_as_flag(a, b, space);
  if (b.atomicity == Atomicity::volatile_access && b.writes()) return reads_as_flag(b, a, space);
  return true;
}

/// Whether the reading thread may rely on having seen `write`, and so may overwrite it afterwards. A thread that waited
/// for the value may. After `if (x > *largest)` it may not, because another thread can still write in between.
inline bool is_ordered_by_seeing(const AccessRecord& write, const AccessRecord& read, ptx::Space space) {
  if (!may_overlap(write, read, space)) return false;
  return is_atomic(read.atomicity) || read.has(Trait::polls) || write.has(Trait::signals) ||
         (is_atomic(write.atomicity) && read.has(Trait::only_decides));
}

/// The read-only cache is not updated by writes, so it may only be used for bytes that the launch never writes.
inline bool breaks_read_only(const AccessRecord& a, const AccessRecord& b) {
  return (a.has(Trait::read_only) && b.writes()) || (b.has(Trait::read_only) && a.writes());
}

}  // namespace cudalab::detectors
