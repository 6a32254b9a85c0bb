#include "framework/ptx/lower/fixed_registers.hpp"

#include <cstring>

#include "framework/ptx/lower/addresses.hpp"

namespace cudalab::ptx {
namespace {

std::optional<std::uint64_t> lane_special(std::string_view name, unsigned lane) {
  const std::uint32_t own = 1U << lane, below = own - 1;
  const std::pair<std::string_view, std::uint32_t> values[] = {
      {"%laneid", lane},          {"%lanemask_eq", own},
      {"%lanemask_lt", below},    {"%lanemask_le", below | own},
      {"%lanemask_ge", ~below},   {"%lanemask_gt", ~(below | own)},
      {"%nwarpid", 64},           {"%gridid", 1},
      {"%cluster_ctaid", 0},      {"%cluster_nctaid", 1},
      {"%cluster_ctarank", 0},    {"%cluster_nctarank", 1},
      {"%is_explicit_cluster", 0}};
  for (const auto& [known, value] : values) {
    if (known == name) return value;
  }
  return std::nullopt;
}

std::optional<SpecialRegister> launch_special(std::string_view name) {
  // The driver passes a cooperative launch its workspace in two environment registers. A block is its own cluster.
  static constexpr std::pair<std::string_view, SpecialRegister> kSpecials[] = {
      {"%tid", SpecialRegister::thread_index},
      {"%ntid", SpecialRegister::block_size},
      {"%ctaid", SpecialRegister::block_index},
      {"%nctaid", SpecialRegister::grid_size},
      {"%clusterid", SpecialRegister::block_index},
      {"%nclusterid", SpecialRegister::grid_size},
      {"%warpid", SpecialRegister::warp_index},
      {"%smid", SpecialRegister::multiprocessor},
      {"%nsmid", SpecialRegister::multiprocessors},
      {"%dynamic_smem_size", SpecialRegister::dynamic_shared_bytes},
      {"%total_smem_size", SpecialRegister::total_shared_bytes},
      {"%envreg1", SpecialRegister::workspace_high},
      {"%envreg2", SpecialRegister::workspace_low}};
  for (const auto& [known, special] : kSpecials) {
    if (known == name) return special;
  }
  return std::nullopt;
}

}  // namespace

FixedRegisters::FixedRegisters(Program& program) : program_(program) {
  constant(Storage::predicate, 1);  // kAlways.
}

Register FixedRegisters::reserve(Storage storage) {
  const auto offset = static_cast<std::uint32_t>(program_.constants.size());
  if (offset > kMostRegisterBytes) throw Failure{FaultKind::limit, "the kernel has too many constants"};
  program_.constants.resize(address::aligned(offset + bytes_of(storage), 64));
  return {.offset = offset, .storage = storage, .bits = type_of(storage).bits};
}

Register FixedRegisters::constant(Storage storage, std::uint64_t value) {
  Lanes values;
  values.fill(storage == Storage::narrow ? value & 0xffffffff : value);
  return constant(storage, values);
}

Register FixedRegisters::constant(Storage storage, const Lanes& values) {
  if (const auto known = constants_.find({storage, values}); known != constants_.end()) return known->second;
  const Register made = reserve(storage);
  std::byte* lanes = program_.constants.data() + made.offset;
  if (storage == Storage::predicate) {
    std::memset(lanes, values[0] != 0 ? 0xff : 0, sizeof(LaneMask));
  } else {
    const std::size_t width = bytes_of(storage) / kWarpSize;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) std::memcpy(lanes + lane * width, &values[lane], width);
  }
  return constants_[{storage, values}] = made;
}

Register FixedRegisters::parameter(Storage storage, std::uint32_t offset, std::uint32_t bytes, bool is_signed) {
  const std::tuple key{storage, offset, bytes, is_signed};
  if (const auto known = parameters_.find(key); known != parameters_.end()) return known->second;
  program_.parameters.push_back({reserve(storage), offset, bytes, is_signed});
  return parameters_[key] = program_.parameters.back().to;
}

std::optional<Register> FixedRegisters::special(std::string_view name) {
  if (const auto known = specials_.find(name); known != specials_.end()) return known->second;
  const auto made = make_special(name);
  if (made) specials_[name] = *made;
  return made;
}

std::optional<Register> FixedRegisters::make_special(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find('.'));
  if (const auto special = launch_special(stem)) {
    const unsigned axis = name.ends_with(".z") ? 2 : name.ends_with(".y") ? 1 : 0;
    program_.specials.push_back({reserve(Storage::narrow), *special, axis});
    return program_.specials.back().to;
  }
  if (stem.starts_with("%envreg")) return constant(Storage::narrow, 0);
  Lanes values;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const auto value = lane_special(stem, lane);
    if (!value) return std::nullopt;
    values[lane] = *value;
  }
  return constant(stem == "%is_explicit_cluster" ? Storage::predicate : Storage::narrow, values);
}

}  // namespace cudalab::ptx
