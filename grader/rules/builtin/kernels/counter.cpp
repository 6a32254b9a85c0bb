#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "framework/support/text.hpp"
#include "grader/rules/keys.hpp"

namespace cudalab::rules {

namespace {

/// The argument's own buffer, and those that copies fill from it or empty into it.
std::set<BufferId> buffers_for(const RunAnalysis& analysis, const std::vector<std::string>& arguments) {
  std::set<BufferId> own;
  for (const std::string& argument : arguments) {
    if (const std::optional<BufferId> buffer = buffer_of(analysis.trace, argument)) own.insert(*buffer);
  }
  std::set<BufferId> all = own;
  for (const Operation& op : analysis.trace.operations) {
    const auto is_own = [&](const Access& access) { return own.contains(access.buffer); };
    if (op.kind != OpKind::copy || std::none_of(op.accesses.begin(), op.accesses.end(), is_own)) continue;
    for (const Access& access : op.accesses) all.insert(access.buffer);
  }
  return all;
}

std::uint64_t sum_of(const Counters& counters, const std::vector<std::string>& names) {
  std::uint64_t sum = 0;
  for (const std::string& name : names) {
    if (const std::optional<Counter> counter = counter_named(name)) sum += counters[*counter];
  }
  return sum;
}

/// Whether every one of `names` ends with `suffix`.
bool all_end_with(const std::vector<std::string>& names, std::string_view suffix) {
  return std::all_of(names.begin(), names.end(), [&](const std::string& name) { return name.ends_with(suffix); });
}

/// Counters' names as words in a sentence: "global loads and global stores".
std::string spoken(const std::vector<std::string>& names) { return replaced(listed(names), "_", " "); }

/// How a message words the measured value.
struct Wording {
  std::string_view of, per;   ///< The counters that it is for, joined with +.
  std::string_view sentence;  ///< With the fields {value}, {percent} and {unit}.
  std::string_view limit_unit, glossary_term;
};

// Other counters are shown by their names.
constexpr auto kWordings = std::to_array<Wording>({
    {"global_load_bytes", "", "your kernels load {value} {unit} from global memory"},
    {"global_store_bytes", "", "your kernels store {value} {unit} in global memory"},
    {"global_load_bytes+global_store_bytes", "", "your kernels load and store {value} {unit} of global memory"},
    {"global_load_bytes", "global_loads", "on average, one load of a thread moves {value} bytes", "bytes",
     "vector-load"},
    {"thread_instructions", "", "your threads run {value} instructions in all"},
    {"instructions", "", "your warps run {value} instructions in all"},
    {"constant_load_bytes", "", "your kernels read {value} {unit} from constant memory", "", "constant-memory"},
    {"constant_load_conflicts", "",
     "different addresses in a warp cost your reads of constant memory {value} extra turns", "", "constant-memory"},
    {"global_load_requests", "", "your warps make {value} requests to load from global memory"},
    {"global_load_sectors", "", "your loads move {value} sectors", "", "coalescing"},
    {"local_requests", "", "your warps make {value} requests to local memory", "", "local-memory"},
    {"global_load_sectors", "global_load_needed_sectors", "your loads move {value} times as much memory as they need",
     "times", "coalescing"},
    {"global_store_sectors", "global_store_needed_sectors",
     "your stores move {value} times as much memory as they need", "times", "coalescing"},
    {"global_loads", "global_load_requests", "on average, {value} of the 32 threads of a warp take part in each load",
     "", "warp"},
    {"global_stores", "global_store_requests",
     "on average, {value} of the 32 threads of a warp take part in each store", "", "warp"},
    {"thread_instructions", "instructions", "on average, {value} of the 32 lanes of a warp are in use", "",
     "divergence"},
    {"shared_load_conflicts", "", "bank conflicts cost your loads {value} extra turns", "", "bank-conflict"},
    {"shared_store_conflicts", "", "bank conflicts cost your stores {value} extra turns", "", "bank-conflict"},
    {"shared_load_conflicts+shared_store_conflicts", "", "bank conflicts cost your kernels {value} extra turns", "",
     "bank-conflict"},
    {"shared_load_bytes", "", "your kernels read {value} {unit} from shared memory"},
    {"tensor_products", "", "the tensor cores do {value} multiplications in kernels whose results are used", "",
     "tensor-core"},
    {"float_products", "", "your kernels do {value} ordinary floating-point multiplications"},
    {"async_copy_bytes", "global_load_bytes", "asynchronous copies bring {percent} of the bytes that your kernels load",
     "%", "pipeline"},
    {"stalled_copy_bytes", "async_copy_bytes",
     "{percent} of the copied bytes are stalled: the warp waits for them before it uses another tile", "%", "pipeline"},
    {"global_atomics", "", "your kernels do {value} atomic operations on global memory", "", "atomic"},
    {"shared_atomics", "", "your kernels do {value} atomic operations on shared memory", "", "atomic"},
    {"shuffles", "", "your kernels do {value} warp shuffles", "", "shuffle"},
    {"divergent_branches", "", "the threads of a warp take different paths {value} times", "", "divergence"},
    {"shared_exchanges", "", "your threads read {value} values that another thread wrote to shared memory", "",
     "shared-memory"},
});

std::optional<Wording> wording_for(std::vector<std::string> names, const std::vector<std::string>& per) {
  std::sort(names.begin(), names.end());
  for (const Wording& wording : kWordings) {
    if (wording.of == fmt::to_string(fmt::join(names, "+")) && wording.per == fmt::to_string(fmt::join(per, "+")))
      return wording;
  }
  return std::nullopt;
}

/// One `counter` rule of a lab.yaml.
class CounterRule {
 public:
  explicit CounterRule(Settings& settings)
      : names_(settings.words("of", counter_names())),
        minus_(settings.words("minus", counter_names())),
        per_(settings.words("per", counter_names())),
        arguments_(settings.words("buffer", settings.arguments())),
        unit_(unit_setting(settings)),
        bounds_(settings),
        each_kernel_(settings.flag("each_kernel").value_or(false)),
        wording_(wording_for(names_, per_)) {
    if (names_.empty()) settings.fail("it needs `of`, the counters to add up");
    if (unit_.bytes != 1 && !counts_bytes())
      settings.fail("`unit` works only with counters of bytes, and without `per`");
    for (const std::string& argument : arguments_) {
      if (settings.has_buffer(argument)) continue;
      settings.fail(fmt::format(
          "`buffer` cannot follow `{}`, because it is not an array in pinned, managed or device memory", argument));
    }
  }

  std::optional<Breach> operator()(const RunAnalysis& analysis) const {
    const std::vector<OpId> kernels = analysis.contributing(kKernels);
    if (!each_kernel_ || kernels.empty()) return judge(analysis, kernels);
    std::map<std::string_view, std::vector<OpId>> by_name;
    for (const OpId id : kernels) {
      const std::optional<KernelRecord>& kernel = analysis.op(id).kernel;
      if (kernel && !kernel->library) by_name[kernel->name].push_back(id);
    }
    for (const auto& [name, launches] : by_name) {
      std::optional<Breach> breach = judge(analysis, launches);
      if (!breach) continue;
      breach->message = fmt::format("in the launches of `{}` alone, {}", name, breach->message);
      return breach;
    }
    return std::nullopt;
  }

 private:
  std::optional<Breach> judge(const RunAnalysis& analysis, const std::vector<OpId>& kernels) const {
    const std::set<BufferId> buffers = buffers_for(analysis, arguments_);
    Counters total;
    std::map<SourceLine, Counters> by_line;
    for (const OpId id : kernels) {
      const std::optional<KernelRecord>& kernel = analysis.op(id).kernel;
      if (!kernel) continue;
      for (const LineCounters& line : kernel->lines) {
        if (!arguments_.empty() && !(line.buffer && buffers.contains(*line.buffer))) continue;
        total += line.counters;
        by_line[line.at] += line.counters;
      }
    }
    const double value = unit_.count_in(amount_in(total)) / std::max<std::uint64_t>(sum_of(total, per_), 1);
    const std::optional<std::string> limit = bounds_.broken_by(value, analysis, limit_unit());
    if (!limit) return std::nullopt;
    if (kernels.empty()) return none_contributes(kKernels);

    const double excess = bounds_.excess(value, analysis);
    const double rounded = value < 100 ? value : excess > 0 ? std::ceil(value) : std::floor(value);
    Breach breach{fmt::format("{}; {}", sentence(rounded), *limit)};
    if (const SourceLine* worst = line_to_blame(by_line, value, excess)) {
      const bool names_file = std::ranges::any_of(
          by_line, [&](const auto& other) { return other.first.known() && other.first.file != worst->file; });
      breach.message += fmt::format(". Look first at line {}{}", worst->line, names_file ? " of " + worst->file : "");
      breach.lines = {*worst};
    }
    if (wording_ && !wording_->glossary_term.empty()) {
      breach.message += fmt::format(". Run `cudalab explain {}`", wording_->glossary_term);
    }
    return breach;
  }

  std::uint64_t amount_in(const Counters& counters) const {
    const std::uint64_t sum = sum_of(counters, names_);
    return sum - std::min(sum, sum_of(counters, minus_));
  }

  bool counts_bytes() const { return per_.empty() && all_end_with(names_, "_bytes"); }

  /// The line that takes the value furthest to the wrong side of its limit. No line is to blame for too small a sum.
  const SourceLine* line_to_blame(const std::map<SourceLine, Counters>& by_line, double value, double excess) const {
    const double limit = value - excess;
    const SourceLine* worst = nullptr;
    double most = 0;
    for (const auto& [at, counters] : by_line) {
      const double above = static_cast<double>(amount_in(counters)) - limit * sum_of(counters, per_);
      const double blame = excess > 0 ? above : -above;
      if (blame <= most) continue;
      most = blame;
      worst = &at;
    }
    return worst != nullptr && worst->known() ? worst : nullptr;
  }

  std::string_view limit_unit() const {
    if (counts_bytes()) return unit_.name;
    return wording_ ? wording_->limit_unit : "";
  }

  std::string sentence(double value) const {
    std::string text;
    if (wording_) {
      text = fmt::format(fmt::runtime(wording_->sentence), fmt::arg("value", shown(value)),
                         fmt::arg("percent", fmt::format("{:.3g}%", 100 * value)), fmt::arg("unit", unit_.name));
    } else if (counts_bytes()) {
      text = fmt::format("your kernels move {} {} ({})", shown(value), unit_.name, spoken(names_));
    } else if (per_.empty()) {
      text = fmt::format("your kernels have {} {}", shown(value), spoken(names_));
    } else {
      text = fmt::format("your kernels have {} times as many {} as {}", shown(value), spoken(names_), spoken(per_));
    }
    if (!minus_.empty()) text += fmt::format(", after subtracting their {}", spoken(minus_));
    return arguments_.empty() ? text
                              : fmt::format("{} (counting only {}, and copies of {})", text, listed(arguments_),
                                            arguments_.size() == 1 ? "it" : "them");
  }

  std::vector<std::string> names_, minus_, per_, arguments_;
  Unit unit_;
  Bounds bounds_;
  bool each_kernel_;
  std::optional<Wording> wording_;
};

}  // namespace

Rule counter(Settings& settings) { return CounterRule(settings); }

}  // namespace cudalab::rules
