#pragma once

#include <functional>

#include "framework/ptx/execute/context.hpp"

/// Unwritten values: dynamic taint tracking with a validity bit for each bit of a register, as in Valgrind's Memcheck.
///
/// Loading unwritten bytes is no mistake. The optimiser widens loads, structures have padding, and kernels compute with
/// the padding of a tile and then discard the result. So the load only taints its register. The taint follows the value
/// through arithmetic (each instruction has a TaintRule), shuffles, matrix products and memory. A fault is announced
/// when a tainted value is *used*: it decides a branch or an address, or goes to a function such as printf.
///
/// A tainted value that is stored in global memory makes those bytes unwritten, and they point to an UnwrittenRead. A
/// later kernel, host code or the grader reports that read if it uses them.
///
/// Other undefined values travel in the same way, but for them a store to global memory is a use too: a shuffle from an
/// absent lane, a library's load from beyond the end of a buffer, and bytes that a cp.async has not delivered yet.
///
/// Invariants:
/// - A register's lane is tainted exactly when its Taint has bits set, and then its tag is not kWritten.
/// - Shared and local memory keep a tag for each byte, and global memory a bit. Memory has no bit-level state, so a
///   store decides for each partly unwritten byte (memory/access_taints.cpp).
/// - kNeverWritten is the tag of memory that nothing has read yet, and of a register that was never assigned. The first
///   load, or the first arithmetic on such a register, replaces it with the tag of a TaintSource at that instruction.
/// - A value computed from several tainted ones keeps one of their tags. Each source is announced at most once.
/// - A warp with no tainted register pays one test for each instruction.
namespace cudalab::ptx {

/// The tag of values that come from the fault's site. The first fault of each kind at a site stands for all.
TaintTag tag_for(Context& context, const Fault& fault);
/// The tag of a value loaded from bytes that a kernel made from unwritten values. `describe` gives the load.
TaintTag tag_for(Context& context, const std::shared_ptr<memory::UnwrittenRead>& read,
                 const std::function<Fault()>& describe);
constexpr bool is_computed(TaintTag tag) { return tag != kNeverWritten && (tag & 1) != 0; }
/// Null for kWritten and kNeverWritten. The pointer holds until the next source is added.
TaintSource* source_of(Context& context, TaintTag tag);
/// Replaces kNeverWritten with the tag of an unassigned variable that is read at this site.
TaintTag with_source(Context& context, const Warp& warp, Site site, unsigned lane, TaintTag tag);
/// The tag of what an instruction computes from a value with this one.
TaintTag computed_from(Context& context, const Warp& warp, Site site, unsigned lane, TaintTag tag);
/// The record for bytes of global memory that get a value with this tag, which must have a source, at `store`.
const std::shared_ptr<memory::UnwrittenRead>& record_store(Context& context, Site store, TaintTag tag);

void announce_use(Context& context, const Warp& warp, Site site, unsigned lane, TaintTag tag);
/// Announces what is unwritten in an address or an argument.
void check_written(Context& context, const Warp& warp, const Instruction& instruction, const Register& value,
                   LaneMask lanes);
/// Likewise for a predicate that decides what runs.
void check_decision(Context& context, const Warp& warp, const Instruction& instruction, const Register& predicate,
                    LaneMask lanes);

/// Call it before each instruction while the warp has taints.
///
/// Whether `x > 0 ? a : b` becomes a branch or a select is the compiler's choice, and functions such as sinf branch
/// inside. So a branch whose two ways only compute values is treated like a select: it is no use, but the values are
/// tainted where the ways meet again. Any other tainted guard is a use.
void check_guard(Context& context, Warp& warp, const Instruction& instruction, LaneMask lanes);

/// Runs an arithmetic instruction, and gives its results their taints.
void run_with_taints(Context& context, Warp& warp, const Instruction& instruction, LaneMask lanes);

}  // namespace cudalab::ptx
