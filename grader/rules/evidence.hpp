#pragma once

#include <string>
#include <vector>

#include "framework/trace/order.hpp"
#include "grader/rules/provenance.hpp"
#include "grader/rules/rule.hpp"

namespace cudalab::rules {

/// A class of device work, as lab.yaml names it.
enum class Work { kernels, uploads, downloads, copies };

/// One case's run, with the order and data flow that rules ask about.
class Evidence {
 public:
  explicit Evidence(const CaseRun& whole);

  const Operation& op(OpId id) const { return trace.operations[id]; }
  const Track& track_of(OpId id) const { return trace.tracks[op(id).track]; }
  double value_of(const expression::Expression& expression) const { return expression.evaluate(run.variables); }

  /// The work whose results reach the output, in the order that it started: dummy work counts for nothing.
  std::vector<OpId> useful(Work work) const;
  /// `ids` must not be empty.
  OpId last_issued(const std::vector<OpId>& ids) const;
  /// "the kernel `add` at line 21".
  std::string named(OpId id) const;
  /// A breach that points at these operations' lines.
  Breach breach(std::string message, const std::vector<OpId>& culprits = {}) const;
  /// A breach that goes on to say what makes the later of two operations wait for the earlier.
  Breach needless_order(const std::string& message, OpPair pair) const;
  /// A breach that lists the findings of these kinds, if there are any.
  std::optional<Breach> findings_of(const std::vector<std::string>& kinds) const;

  const CaseRun& run;
  const Trace& trace;
  const Order order;
  const Order forced_order;  ///< Without what only the luck of who took a mutex first gave this run.
  const DataFlow flow;
  const Provenance provenance;
};

/// "kernel", "upload"...
std::string_view noun_of(Work work);

/// "all 100 kernels", "3 of 8 downloads", "the one kernel".
std::string share_of(std::size_t part, std::size_t whole, Work work);

/// The breach of a rule about work that was never done.
Breach no_useful(Work work);

/// Whether `part` stands somewhere in `whole`.
bool holds_bytes(std::span<const std::byte> whole, std::span<const std::byte> part);

}  // namespace cudalab::rules
