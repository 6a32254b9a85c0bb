#pragma once

#include <cstdint>
#include <memory>

namespace cudalab::detectors {

/// A sparse vector clock. Copies share their structure (a Patricia tree), so a join costs only as much as the two
/// sides differ: a ticket that passes through a million blocks stays linear.
class VectorClock {
 public:
  VectorClock() = default;
  VectorClock(std::uint64_t key, std::uint32_t time);

  bool empty() const { return root_ == nullptr; }
  /// 0 for a key that it lacks.
  std::uint32_t time_of(std::uint64_t key) const;
  /// Keeps the later time of each key.
  void join(const VectorClock& other) { root_ = joined(root_, other.root_); }
  /// Whether the two share their whole tree. A join that adds nothing keeps this true of a copy made before it.
  bool is_copy_of(const VectorClock& other) const { return root_ == other.root_; }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  static Tree joined(const Tree& a, const Tree& b);
  /// `a` must branch at least as high as `b`.
  static Tree merged(const Tree& a, const Tree& b);

  Tree root_;
};

}  // namespace cudalab::detectors
