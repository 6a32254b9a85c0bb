// Follows values back through a run. Each *want* is a number at a time, and asks for its last write before then.
//
// The Trace says which operation that was. For a copy, the source is the next want. For a kernel, the launch must run
// again to tell the thread and its inputs. That is the costly part, so those wants wait, and the newest launch is taken
// first with all of its wants. Limits on steps and on instructions keep the answer short and quick.
#include "framework/lineage/explain.hpp"

#include <algorithm>
#include <tuple>

#include "framework/lineage/replay.hpp"
#include "framework/lineage/writers.hpp"
#include "framework/ptx/lower/program.hpp"
#include "framework/support/error.hpp"

namespace cudalab::lineage {
namespace {

using protocol::Link;
using protocol::Step;

constexpr std::size_t kMostSteps = 600, kMostInputs = 8192, kMostInputsFollowed = 96, kMostReplays = 12;
constexpr std::size_t kEarlierWrites = 3;
/// Launches after the first are run again only while they have run fewer warp instructions than this in all.
constexpr std::uint64_t kInstructionsToReplay = 2'000'000;

struct Time {
  OpId operation = 0;
  std::uint64_t moment = 0;  ///< With 0, nothing of the operation has happened yet.
};

struct Want {
  Link* link = nullptr;
  Place place;
  Time time;
  std::size_t earlier_writes = 0;  ///< How many writes before the last are wanted too.
  bool follows_kernels = false;    ///< The inputs of a kernel are wanted too.
};

std::array<std::uint32_t, 3> coordinates(std::uint64_t linear, const Dim3& size) {
  const auto [x, y, z] = size.index_of(linear);
  return {x, y, z};
}

Step::Kind kind_of(const Operation& operation) {
  if (operation.runs_on_host()) return Step::Kind::host;
  if (operation.kind == OpKind::fill) return Step::Kind::memset;
  if (operation.kind != OpKind::copy) return Step::Kind::library;
  return operation.is_upload() ? Step::Kind::upload : operation.is_download() ? Step::Kind::download : Step::Kind::copy;
}

class Explainer {
 public:
  Explainer(const protocol::Inquiry& inquiry, const Trace& trace, const History& history,
            const Declarations& declarations)
      : inquiry_(inquiry),
        trace_(trace),
        history_(history),
        arrays_(trace, history, declarations, inquiry),
        writers_(trace, history, arrays_) {
    for (const auto& [id, launch] : history.launches()) launches_.push_back(id);
    end_ = static_cast<OpId>(trace.operations.size());
    if (!inquiry.before_launch) return;
    if (*inquiry.before_launch - 1 >= launches_.size()) {
      throw Error("there is no launch " + std::to_string(*inquiry.before_launch) + "; the run had " +
                  std::to_string(launches_.size()));
    }
    end_ = launches_[*inquiry.before_launch - 1];
  }

  protocol::Explanation run() {
    std::vector<protocol::Lineage> lineages(inquiry_.elements.size());
    for (std::size_t i = 0; i < lineages.size(); ++i) {
      try {
        ask(arrays_.find(inquiry_.elements[i]), lineages[i]);
      } catch (const Error& error) {
        lineages[i].problem = error.what();
      }
    }
    while (!waiting_.empty()) {
      const auto newest = waiting_.extract(std::prev(waiting_.end()));
      replay(newest.key(), newest.mapped());
    }
    for (protocol::Lineage& lineage : lineages) fill_values(lineage);
    return {std::move(lineages), {steps_.begin(), steps_.end()}};
  }

 private:
  void ask(const Place& place, protocol::Lineage& lineage) {
    const bool follows = !inquiry_.stops_at_first_kernel;
    lineage.value.element = place.element;
    if (const std::optional<BufferId> buffer = place.array->buffer; buffer && !inquiry_.before_launch) {
      if (const std::byte* const data = history_.memory().at(*buffer).data) {
        std::copy_n(data + place.bytes.begin, place.bytes.size(),
                    reinterpret_cast<std::byte*>(&lineage.value.element.bits.emplace(0)));
      }
    }
    resolve({&lineage.value, place, {end_}, follows ? kEarlierWrites : 0, follows});
    find_neighbours(place, lineage);
  }

  /// Goes back through copies. If no kernel made the value, the last array on the way that kernels wrote is the best.
  void find_neighbours(Place place, protocol::Lineage& lineage) {
    std::vector<Place> nearest;
    OpId nearest_end = end_;
    for (OpId end = end_;;) {
      const Writers::Writer* const writer = writers_.last(place, end);
      if (writer != nullptr && trace_.operations[writer->operation].kind == OpKind::kernel) return;
      std::vector<Place> places = writers_.neighbours(place, end, OpKind::kernel);
      if (places.empty() && nearest.empty() && writer == nullptr && !place.array->starts_filled)
        places = writers_.neighbours(place, end, OpKind::copy);
      if (!places.empty()) std::tie(nearest, nearest_end) = std::pair(places, end);
      const std::optional<Place> source =
          writer == nullptr || !nearest.empty() ? std::nullopt : writers_.source_of(place, writer->operation);
      if (!source) break;
      place = *source;
      end = writer->operation;
    }
    lineage.neighbours.resize(nearest.size());
    for (std::size_t i = 0; i < nearest.size(); ++i) {
      lineage.neighbours[i].element = nearest[i].element;
      resolve({&lineage.neighbours[i], nearest[i], {nearest_end}});
    }
  }

  void resolve(const Want& want) {
    const Array& array = *want.place.array;
    const Writers::Writer* const writer =
        writers_.last(want.place, want.time.operation + (want.time.moment > 0 ? 1 : 0));
    if (writer == nullptr) {
      const bool is_on_host = !array.buffer || seen_by_both(trace_.buffers[*array.buffer].kind);
      want.link->origin = array.starts_filled ? Link::Origin::given
                          : is_on_host        ? Link::Origin::host
                                              : Link::Origin::unwritten;
      return;
    }
    if (steps_.size() >= kMostSteps * inquiry_.elements.size()) return;
    const OpId id = writer->operation;
    if (history_.launches().contains(id)) return waiting_[id].push_back(want);
    Step* const step = new_step(want, *want.link, id, 0);
    if (step == nullptr) return;
    step->kind = kind_of(trace_.operations[id]);
    step->name = trace_.operations[id].call;
    step->at = writer->at;
    step->element.bits = step->kind == Step::Kind::host ? want.link->element.bits : bits_before(want.place, id + 1);
    if (const std::optional<Place> source = writers_.source_of(want.place, id)) {
      const bool is_alike = source->bytes.size() == want.place.bytes.size();
      if (!want.place.array->buffer && is_alike) step->element.bits = bits_before(*source, id);
      Link& input = step->inputs.emplace_back(Link{source->element});
      if (is_alike) input.element.bits = step->element.bits;
      resolve({&input, *source, {id}, want.earlier_writes, want.follows_kernels});
    }
    resolve_before(*step, want, {id}, want.earlier_writes);
  }

  void resolve_before(Step& step, const Want& want, Time time, std::size_t earlier_writes) {
    step.before.element = want.place.element;
    if (earlier_writes > 0) resolve({&step.before, want.place, time, earlier_writes - 1});
  }

  std::optional<std::uint64_t> bits_before(const Place& place, OpId id) const {
    return place.array->buffer ? history_.bits_before(*place.array->buffer, place.bytes, id) : std::nullopt;
  }

  /// Points the link to the step of this write. Returns null if that step was made already.
  Step* new_step(const Want& want, Link& link, OpId id, std::uint64_t moment) {
    const auto [entry, is_new] =
        step_numbers_.try_emplace({want.place.array, want.place.bytes.begin, id, moment}, steps_.size());
    link.origin = Link::Origin::step;
    link.step = entry->second;
    return is_new ? &steps_.emplace_back(Step{.element = want.place.element, .operation = id, .moment = moment})
                  : nullptr;
  }

  Step* new_kernel_step(const Want& want, Link& link, OpId id, std::uint64_t moment) {
    Step* const step = new_step(want, link, id, moment);
    if (step == nullptr) return nullptr;
    const ptx::Launch& launch = history_.launches().at(id).launch;
    step->name = launch.kernel->name;
    step->launch = std::ranges::lower_bound(launches_, id) - launches_.begin() + 1;
    step->grid = launch.grid;
    step->block = launch.block;
    return step;
  }

  void replay(OpId id, std::vector<Want> wants) {
    // The fullest want of a number must make its step.
    std::ranges::stable_sort(wants, std::greater(),
                             [](const Want& want) { return std::pair(want.follows_kernels, want.earlier_writes); });
    const Operation& operation = trace_.operations[id];
    const std::uint64_t instructions = operation.kernel.value().totals[Counter::instructions];
    const bool is_affordable =
        replays_ == 0 ||
        (inquiry_.stops_at_first_kernel ? instructions_ : instructions_ + instructions) < kInstructionsToReplay;
    if (!history_.reaches(id))
      return give_up(id, wants, "the program wrote so much after this launch that its memory was not kept");
    if (!is_affordable || replays_ >= kMostReplays)
      return give_up(id, wants, "this launch was not looked into, to keep the answer quick");
    std::vector<Target> targets;
    targets.reserve(wants.size());
    for (const Want& want : wants) {
      targets.push_back({want.place.array->buffer.value(), want.place.bytes,
                         want.time.operation == id ? want.time.moment : kEndOfLaunch, want.earlier_writes + 1});
    }
    instructions_ += replays_++ == 0 ? 0 : instructions;
    const std::optional<std::vector<Writes>> found = find_writes(history_, id, operation, targets);
    if (!found)
      return give_up(id, wants,
                     "this launch cannot be run again alone, because it did not end or it waited for other work");
    for (std::size_t i = 0; i < wants.size(); ++i) add_writes(id, wants[i], (*found)[i]);
  }

  void give_up(OpId id, const std::vector<Want>& wants, const char* caveat) {
    for (const Want& want : wants) {
      if (want.time.operation == id) continue;  // The launch may have written it only later.
      Step* const step = new_kernel_step(want, *want.link, id, 0);
      if (step == nullptr) continue;
      step->at = writers_.last(want.place, id + 1)->at;
      step->element.bits = want.link->element.bits ? want.link->element.bits : bits_before(want.place, id + 1);
      step->caveat = caveat;
    }
  }

  void add_writes(OpId id, Want want, const Writes& writes) {
    if (writes.last.empty()) {
      want.time = {id};
      return resolve(want);
    }
    const ptx::Program& program = history_.launches().at(id).launch.kernel->program();
    Link* link = want.link;
    for (auto write = writes.last.rbegin(); write != writes.last.rend(); ++write) {
      Step* const step = new_kernel_step(want, *link, id, write->moment);
      if (step == nullptr) return;
      step->at = program.lines[program.code[write->site].line];
      step->element.bits = write->bits;
      step->thread = {coordinates(write->block, step->grid), coordinates(write->thread, step->block), write->is_atomic};
      if (!write->sources.complete) step->caveat = "the block computed so much that some inputs may be missing";
      const bool follows = want.follows_kernels && write == writes.last.rbegin();
      step->inputs_left_out = add_inputs(*step, step->inputs, write->sources.values, follows ? &want : nullptr);
      add_inputs(*step, step->indices, write->sources.indices, nullptr);
      link = &step->before;
      link->element = want.place.element;
      if (write + 1 != writes.last.rend()) continue;
      step->writes_skipped = writes.count - writes.last.size();
      const std::size_t left = want.earlier_writes + 1 - writes.last.size();
      resolve_before(*step, want, {id}, left == 0 && step->writes_skipped > 0 && want.earlier_writes > 0 ? 1 : left);
    }
  }

  /// The inputs are followed if `followed` is the want that led to the step. Returns how many were left out.
  std::uint64_t add_inputs(const Step& step, std::vector<Link>& links, const std::vector<ptx::SourceLoad>& loads,
                           const Want* followed) {
    // A number that was read twice is listed twice only if its value changed.
    std::map<std::tuple<BufferId, std::uint64_t, std::uint64_t>, const ptx::SourceLoad*> numbers;
    for (const ptx::SourceLoad& load : loads) {
      for (std::uint64_t offset = load.offset; offset < load.offset + load.size;) {
        const ByteRange bytes = place_at(arrays_.of(load.buffer), offset).bytes;
        std::uint64_t bits = load.bits >> 8 * (offset - load.offset) & ptx::low_bits(8 * bytes.size());
        if (bytes.begin < load.offset || bytes.end > load.offset + load.size) {
          bits = history_.bits_before(load.buffer, bytes, step.operation).value_or(0);
        }
        if (offset < bytes.end) numbers.try_emplace({load.buffer, bytes.begin, bits}, &load);
        offset = std::max(bytes.end, offset + 1);
      }
    }
    const ptx::Program& program = history_.launches().at(step.operation).launch.kernel->program();
    links.reserve(std::min(numbers.size(), kMostInputs));  // Wants point to them.
    for (const auto& [number, load] : numbers) {
      if (links.size() == kMostInputs) break;
      const Place place = place_at(arrays_.of(load->buffer), std::get<1>(number));
      Link& link =
          links.emplace_back(Link{.element = place.element, .read_at = program.lines[program.code[load->site].line]});
      link.element.bits = std::get<2>(number);
      const bool is_own_past = place.element.label == step.element.label;
      // Of very many inputs, some from all over the list are followed.
      const bool is_chosen = (links.size() - 1) % (numbers.size() / kMostInputsFollowed + 1) == 0;
      if (followed == nullptr || !is_chosen || (is_own_past && step.thread && step.thread->is_atomic)) continue;
      const std::size_t earlier_writes = is_own_past && followed->earlier_writes > 0 ? followed->earlier_writes - 1 : 0;
      resolve({&link, place, {step.operation, load->moment}, earlier_writes, true});
    }
    return numbers.size() - links.size();
  }

  void fill_values(protocol::Lineage& lineage) {
    const auto fill = [&](Link& link) {
      if (link.origin == Link::Origin::step && !link.element.bits) link.element.bits = steps_[link.step].element.bits;
    };
    fill(lineage.value);
    for (Link& neighbour : lineage.neighbours) fill(neighbour);
  }

  const protocol::Inquiry& inquiry_;
  const Trace& trace_;
  const History& history_;
  const Arrays arrays_;
  const Writers writers_;
  std::vector<OpId> launches_;
  OpId end_ = 0;
  std::deque<Step> steps_;
  std::map<std::tuple<const Array*, std::uint64_t, OpId, std::uint64_t>, std::uint32_t> step_numbers_;
  std::map<OpId, std::vector<Want>> waiting_;
  std::size_t replays_ = 0;
  std::uint64_t instructions_ = 0;
};

}  // namespace

protocol::Explanation explain(const protocol::Inquiry& inquiry, const Trace& trace, const History& history,
                              const Declarations& declarations) try {
  return Explainer(inquiry, trace, history, declarations).run();
} catch (const Error& error) {
  return {std::vector(inquiry.elements.size(), protocol::Lineage{error.what()})};
}

}  // namespace cudalab::lineage
