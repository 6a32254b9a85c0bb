#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "framework/ptx/arithmetic/arithmetic.hpp"

namespace cudalab::ptx::lanewise {

/// The instruction sets that each loop is compiled for. Off x86-64 there is only the baseline.
enum class VectorWidth : std::uint8_t { baseline, avx2, avx512 };

VectorWidth widest_vectors();

/// A faster way to run a common instruction, with the results of run_lane_by_lane.
struct Vectorised {
  std::string_view opcodes;  ///< Exactly as nvcc spells them.
  struct Loops {
    std::size_t sources = 0;
    LaneFunction baseline = nullptr, avx2 = nullptr, avx512 = nullptr;

    LaneFunction for_width(VectorWidth width) const {
      return width == VectorWidth::avx512 ? avx512 : width == VectorWidth::avx2 ? avx2 : baseline;
    }
  } loops;
};

std::span<const Vectorised> vectorised_integers();
std::span<const Vectorised> vectorised_floats();

/// Null for an instruction that has no such loop.
LaneFunction find_vectorised(std::string_view opcode, std::size_t sources);

}  // namespace cudalab::ptx::lanewise
