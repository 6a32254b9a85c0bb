// Whether copies between two GPUs are hidden behind the kernels of both.
//
// It is not enough that a copy is unordered with some kernel of each GPU. Suppose that each GPU computes a whole step
// and then sends its halo. The copy from A is unordered with B's kernel of this step, and with A's kernel of the next.
// But those two kernels are ordered, through the copy from B, and both GPUs are idle during the exchange. So the rule
// looks for two kernels such that all three operations are unordered with each other.
//
// The kernels that compute only an edge would be such a pair. They are left out as too small to hide anything.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "grader/rules/keys.hpp"

namespace cudalab::rules {
namespace {

/// For each GPU, the kernels that do at least a quarter of the work of its largest one. A library's call has no
/// measure of work, and always counts.
std::map<GpuId, std::vector<OpId>> large_kernels_by_gpu(const RunAnalysis& analysis) {
  const auto work_of = [&](OpId id) -> std::uint64_t {
    const std::optional<KernelRecord>& kernel = analysis.op(id).kernel;
    return kernel ? kernel->global_bytes : 0;
  };
  std::map<GpuId, std::vector<OpId>> by_gpu;
  for (const OpId id : analysis.contributing(kKernels)) by_gpu[analysis.gpu_of(id)].push_back(id);
  for (auto& [gpu, kernels] : by_gpu) {
    const std::uint64_t most = work_of(std::ranges::max(kernels, {}, work_of));
    std::erase_if(kernels, [&](OpId id) { return 4 * work_of(id) < most && !analysis.op(id).is_library_call(); });
  }
  return by_gpu;
}

bool runs_beside_both(const Order& order, OpId copy, const std::vector<OpId>& senders,
                      const std::vector<OpId>& receivers) {
  const auto are_unordered = [&](OpId a, OpId b) { return !order.before(a, b) && !order.before(b, a); };
  return std::ranges::any_of(senders, [&](OpId sender) {
    return are_unordered(copy, sender) && std::ranges::any_of(receivers, [&](OpId receiver) {
             return are_unordered(copy, receiver) && are_unordered(sender, receiver);
           });
  });
}

}  // namespace

Rule peer_copies_overlap(Settings& settings) {
  const std::optional<expression::Expression> share = settings.expression("share");
  const std::optional<expression::Expression> halo = settings.expression("halo");
  const Unit unit = unit_setting(settings);
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    const std::vector<OpId> copies = analysis.contributing(kPeerCopies);
    if (copies.empty()) return none_contributes(kPeerCopies);
    std::map<GpuId, std::vector<OpId>> kernels = large_kernels_by_gpu(analysis);
    std::vector<OpId> exposed;
    for (const OpId id : copies) {
      const CopyRecord& copy = analysis.op(id).copy;
      if (!runs_beside_both(analysis.forced_order, id, kernels[copy.from_gpu.value_or(0)],
                            kernels[copy.to_gpu.value_or(0)])) {
        exposed.push_back(id);
      }
    }
    const auto weight_of = [&](const std::vector<OpId>& ids) {
      double weight = 0;
      for (const OpId id : ids) {
        const auto bytes = static_cast<double>(analysis.op(id).bytes);
        weight += halo ? std::min(bytes, analysis.value_of(*halo) * unit.bytes) : bytes;
      }
      return weight;
    };
    const double whole = weight_of(copies), hidden = whole - weight_of(exposed);
    const double least_share = share ? analysis.value_of(*share) : 1;
    if (hidden >= least_part(least_share, whole)) return std::nullopt;
    return analysis.breach(fmt::format("{}% of the bytes of your peer copies can move while both GPUs run a large "
                                       "kernel; the lower limit is {:.3g}%",
                                       std::floor(100 * hidden / whole), 100 * least_share),
                           exposed);
  };
}

}  // namespace cudalab::rules
