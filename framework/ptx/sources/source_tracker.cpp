#include "framework/ptx/sources/source_tracker.hpp"

#include <cstring>
#include <utility>

#include "framework/ptx/execute/collectives.hpp"
#include "framework/ptx/execute/memory/regions.hpp"

namespace cudalab::ptx {
namespace {

std::uint64_t bits_at(const std::byte* bytes, unsigned size) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes, std::min<std::size_t>(size, sizeof bits));
  return bits;
}

template <class Bytes>
void pass_sources(Bytes& local, const std::vector<Parameter>& from, std::uint32_t from_frame,
                  const std::vector<Parameter>& to, std::uint32_t to_frame) {
  for (std::size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
    for (std::uint32_t byte = 0; byte < std::min(from[i].size, to[i].size); ++byte) {
      local[to_frame + to[i].offset + byte] = local[from_frame + from[i].offset + byte];
    }
  }
}

std::uint32_t caller_start(const std::vector<Frame>& frames) {
  return frames.size() < 2 ? 0 : frames[frames.size() - 2].start;
}

}  // namespace

void SourceTracker::start(const Program& program, Warp& warp) {
  if (!blocks_.contains(warp.id.block)) return;
  running_[warp.id.block].warps[warp.id.warp].registers.resize(program.register_count);
  warp.taints.pin();
}

void SourceTracker::block_finished(std::uint64_t block) {
  instruction_ = nullptr;
  if (running_.erase(block) > 0 && running_.empty()) graph_ = {};
}

void SourceTracker::before(Context& context, Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const auto block = running_.find(warp.id.block);
  if (block == running_.end()) return;
  instruction_ = &instruction;
  state_ = &block->second.warps.at(warp.id.warp);
  registers_ = &warp.registers;
  block_ = warp.id.block;
  for_each_lane(lanes, [&](unsigned lane) {
    if (state_->pending[lane].instruction != nullptr) finish_pending(context.program, warp, lane);
  });
  lanes &= warp.registers.mask(instruction.guard) ^ instruction.guard_flip;
  if (accesses_memory(instruction.op)) return access(context, warp, instruction, lanes);
  if (instruction.op == Op::service && instruction.service == Service::matrix) {
    return multiply(context.program, instruction);
  }
  for_each_lane(lanes, [&](unsigned lane) {
    if (instruction.op == Op::collective) {
      offer(warp, instruction, lane);
    } else if (instruction.op == Op::call) {
      state_->pending[lane] = {&instruction};
    } else if (instruction.op == Op::leave) {
      leave_call(context.program, warp, lane);
    } else {
      compute(warp, instruction, lane);
    }
  });
}

void SourceTracker::set_results(const Instruction& instruction, unsigned lane, Node node) {
  for (const Register& result : instruction.destinations) {
    if (!result.fixed()) state_->at(result, lane) = node;
  }
}

void SourceTracker::compute(const Warp& warp, const Instruction& instruction, unsigned lane) {
  if (instruction.destinations.empty()) return;
  const std::vector<Register>& sources = instruction.sources;
  Node node = state_->at(instruction.guard, lane);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const bool is_rejected = instruction.selects && i == (warp.registers.get(sources[2], lane) != 0 ? 1U : 0U);
    if (!is_rejected) node = graph_.join(node, state_->at(sources[i], lane));
  }
  // A service with results, such as a texture fetch, uses its operands to find them.
  set_results(instruction, lane, instruction.op == Op::service ? graph_.as_index(node) : node);
}

void SourceTracker::accessed(const WarpAccess& access) {
  const bool is_fetch = instruction_ != nullptr && instruction_->op == Op::service &&
                        instruction_->site == access.site && access.warp.block == block_ &&
                        access.kind == AccessKind::load && access.allocation != nullptr;
  if (!is_fetch) return;
  for_each_lane(access.lanes, [&](unsigned lane) {
    for (std::uint32_t byte = 0; byte < access.width; byte += sizeof(std::uint64_t)) {
      const std::uint32_t size = std::min<std::uint32_t>(access.width - byte, sizeof(std::uint64_t));
      const std::uint64_t offset = access.offsets[lane] + byte;
      const Node load = graph_.of(
          {access.allocation->id, size, offset, bits_at(access.contents + offset, size), moment, access.site});
      for (const Register& result : instruction_->destinations) {
        if (!result.fixed()) state_->at(result, lane) = graph_.join(state_->at(result, lane), load);
      }
    }
  });
}

void SourceTracker::access(Context& context, Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const MemoryOperation& memory = instruction.memory;
  std::map<const std::byte*, std::uint64_t> updated;  // By earlier lanes of this atomic.
  for_each_lane(lanes, [&](unsigned lane) {
    const std::uint64_t at = address_of(warp, instruction, lane);
    const Region region = region_of(context, warp, instruction.site, at);
    const std::uint64_t offset = at - region.base;
    const Node place = state_->at(instruction.sources[0], lane), index = graph_.as_index(place);
    Bytes* const held = region.space == Space::shared  ? &running_.at(warp.id.block).shared
                        : region.space == Space::local ? &state_->local[lane]
                                                       : nullptr;
    const auto read = [&](unsigned first, unsigned size) {
      if (!region.holds(at + first, size)) return SourceGraph::kEmpty;
      Node node = SourceGraph::kEmpty, last = SourceGraph::kEmpty;
      if (held != nullptr) {
        for (unsigned byte = first; byte < first + size; ++byte) {
          if (const Node next = (*held)[offset + byte]; std::exchange(last, next) != next)
            node = graph_.join(node, next);
        }
      } else if (region.allocation != nullptr) {
        // The maths library looks coefficients up in tables, which is part of computing a function.
        if (is_maths_table(region)) return place;
        const std::byte* const bytes = region.contents + offset + first;
        const auto earlier = updated.find(bytes);
        node = graph_.of({region.allocation->id, size, offset + first,
                          earlier == updated.end() ? bits_at(bytes, size) : earlier->second,
                          moment + (instruction.op == Op::atomic ? lane : 0), instruction.site});
      }
      return graph_.join(node, index);
    };
    const auto write = [&](unsigned first, unsigned size, Node node) {
      if (held == nullptr || !region.holds(at + first, size)) return;
      for (unsigned byte = first; byte < first + size; ++byte) (*held)[offset + byte] = node;
    };

    const unsigned size = memory.element_bytes;
    if (instruction.op == Op::load) {
      for (std::size_t i = 0; i < instruction.destinations.size(); ++i) {
        const Register& result = instruction.destinations[i];
        if (!result.fixed()) state_->at(result, lane) = read(i * size, size);
      }
    } else if (instruction.op == Op::store) {
      for (std::size_t i = 1; i < instruction.sources.size(); ++i) {
        write((i - 1) * size, size, graph_.join(state_->at(instruction.sources[i], lane), index));
      }
    } else {
      const Node old = read(0, memory.width);
      const Node operands =
          graph_.join(state_->at(instruction.sources[1], lane), state_->at(instruction.sources[2], lane));
      atomic_sources_[lane] = graph_.join(memory.exchanges ? index : old, operands);
      write(0, memory.width, atomic_sources_[lane]);
      if (region.allocation != nullptr && region.holds(at, memory.width)) {
        std::uint64_t& bits =
            updated.try_emplace(region.contents + offset, bits_at(region.contents + offset, memory.width))
                .first->second;
        atomic_results_[lane] = bits = memory.in_global(bits, warp.registers.get(instruction.sources[1], lane),
                                                        warp.registers.get(instruction.sources[2], lane)) &
                                       low_bits(8 * memory.width);
      }
      set_results(instruction, lane, old);
    }
  });
}

Sources SourceTracker::stored_from(unsigned lane, unsigned first_byte, unsigned size) const {
  const Instruction& store = *instruction_;
  if (store.op == Op::atomic) return graph_.sources_of(atomic_sources_[lane]);
  Sources all;
  const auto add = [&](Node node, std::vector<SourceLoad>& values) {
    const Sources more = graph_.sources_of(node);
    values.insert(values.end(), more.values.begin(), more.values.end());
    all.indices.insert(all.indices.end(), more.indices.begin(), more.indices.end());
    all.complete = more.complete;
  };
  if (store.op != Op::store) {
    for (const Register& source : store.sources) add(state_->at(source, lane), all.values);
    return all;
  }
  add(state_->at(store.sources[0], lane), all.indices);
  const unsigned part = store.memory.element_bytes;
  for (unsigned i = first_byte / part; i * part < first_byte + size && i + 1 < store.sources.size(); ++i) {
    const Node node = state_->at(store.sources[i + 1], lane);
    add(node, all.values);
    // A register that only carries several small elements keeps each in its place.
    const SourceLoad* const load = graph_.only_load(node);
    if (load == nullptr || load->size != part || size >= part ||
        load->bits != (registers_->get(store.sources[i + 1], lane) & low_bits(8 * part)))
      continue;
    SourceLoad& narrowed = all.values.back();
    narrowed.offset += first_byte % part;
    narrowed.bits >>= 8 * (first_byte % part);
    narrowed.size = size;
  }
  return all;
}

void SourceTracker::offer(const Warp& warp, const Instruction& instruction, unsigned lane) {
  if (instruction.destinations.empty()) return;
  const auto operand = [&](std::size_t i) {
    return static_cast<std::uint32_t>(warp.registers.get(instruction.sources[i], lane));
  };
  Pending& pending = state_->pending[lane] = {&instruction, operand(0), operand(0) | 1U << lane};
  state_->offered[lane] =
      instruction.sources.size() < 2 ? SourceGraph::kEmpty : state_->at(instruction.sources[1], lane);
  if (is_shuffle(instruction.collective)) {
    pending.from =
        1U << shuffled_lane(instruction.collective, static_cast<int>(lane), operand(2), operand(3)).value_or(lane);
  }
}

void SourceTracker::finish_pending(const Program& program, const Warp& warp, unsigned lane) {
  if (state_->pending[lane].instruction->op == Op::call) return enter_call(program, warp, lane);
  // One member goes on only after the collective has run for them all.
  LaneMask present = 0, joined_lanes = 0;
  for_each_lane(state_->pending[lane].members, [&](unsigned member) {
    const Instruction* const at = state_->pending[member].instruction;
    present |= LaneMask{at != nullptr && at->op == Op::collective} << member;
  });
  Node joined = SourceGraph::kEmpty;
  for_each_lane(present, [&](unsigned member) {
    const Pending pending = std::exchange(state_->pending[member], {});
    if (std::exchange(joined_lanes, pending.from & present) != (pending.from & present)) {
      joined = SourceGraph::kEmpty;
      for_each_lane(joined_lanes, [&](unsigned from) { joined = graph_.join(joined, state_->offered[from]); });
    }
    set_results(*pending.instruction, member, SourceGraph::kEmpty);  // A shuffle's second result is only a flag.
    const Register& result = pending.instruction->destinations.front();
    if (!result.fixed()) state_->at(result, member) = joined;
  });
}

void SourceTracker::enter_call(const Program& program, const Warp& warp, unsigned lane) {
  const Instruction& call = *std::exchange(state_->pending[lane], {}).instruction;
  const std::vector<Frame>& frames = warp.stacks.frames[lane];
  const Routine& routine = program.routines[frames.back().routine];
  std::vector<Node>& saved = state_->saved[lane].emplace_back();
  for (std::size_t i = 0; i < frames.back().saved.size(); ++i) saved.push_back(state_->at(routine.registers[i], lane));
  pass_sources(state_->local[lane], program.calls[call.target].parameters, caller_start(frames),
               routine.signature.parameters, frames.back().start);
}

void SourceTracker::leave_call(const Program& program, const Warp& warp, unsigned lane) {
  const std::vector<Frame>& frames = warp.stacks.frames[lane];
  const Routine& routine = program.routines[frames.back().routine];
  pass_sources(state_->local[lane], routine.signature.results, frames.back().start,
               program.calls[program.code[frames.back().call].target].results, caller_start(frames));
  const std::vector<Node>& saved = state_->saved[lane].back();
  for (std::size_t i = 0; i < saved.size(); ++i) state_->at(routine.registers[i], lane) = saved[i];
  state_->saved[lane].pop_back();
}

/// Found by spreading one unwritten operand at a time, so that the layouts of fragments are described only once.
const SourceTracker::Reach& SourceTracker::reach_of(const MatrixOperation& operation, const Instruction& instruction) {
  const std::size_t results = instruction.destinations.size(), operands = instruction.sources.size();
  std::vector<std::uint32_t> offsets(results + operands);
  for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] = i * bytes_of(Storage::wide);
  const std::size_t bytes = offsets.size() * bytes_of(Storage::wide);
  const Registers values(bytes), taints(bytes);
  std::memset(values.data(), 0x11, bytes);
  const auto probe = [&](std::size_t position) {
    std::memset(taints.data(), 0, bytes);
    const std::size_t operand = position / kWarpSize;
    taints.set({.offset = offsets[results + operand], .storage = instruction.sources[operand].storage},
               position % kWarpSize, ~0ULL);
    operation.spread(taints.data(), values.data(), offsets);
    std::vector<LaneMask> reached(results);
    for (std::size_t i = 0; i < results * kWarpSize; ++i) {
      const Register result{.offset = offsets[i / kWarpSize],
                            .storage = instruction.destinations[i / kWarpSize].storage};
      reached[i / kWarpSize] |= LaneMask{taints.get(result, i % kWarpSize) != 0} << i % kWarpSize;
    }
    return reached;
  };
  // One lane of each operand tells the shapes and types apart.
  std::vector<LaneMask> kind;
  for (std::size_t operand = 0; operand < operands; ++operand)
    std::ranges::copy(probe(operand * kWarpSize + 5), std::back_inserter(kind));
  Reach& reach = reaches_[kind];
  while (reach.size() < operands * kWarpSize) reach.push_back(probe(reach.size()));
  return reach;
}

void SourceTracker::multiply(const Program& program, const Instruction& instruction) {
  const Reach*& reach = reach_by_site_[instruction.site];
  if (reach == nullptr) reach = &reach_of(program.matrices[instruction.target], instruction);
  std::vector<Lanes> results(instruction.destinations.size());
  for (std::size_t position = 0; position < reach->size(); ++position) {
    const Node operand = state_->at(instruction.sources[position / kWarpSize], position % kWarpSize);
    for (std::size_t i = 0; i < results.size(); ++i) {
      for_each_lane((*reach)[position][i],
                    [&](unsigned lane) { results[i][lane] = graph_.join(results[i][lane], operand); });
    }
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!instruction.destinations[i].fixed()) state_->registers[instruction.destinations[i].number] = results[i];
  }
}

}  // namespace cudalab::ptx
