#include "framework/ptx/arithmetic/vectorised.hpp"

#include <doctest/doctest.h>

#include <cstring>

#include "framework/ptx/arithmetic/form.hpp"
#include "framework/ptx/arithmetic/word_lists.hpp"
#include "tests/hardware/probe.hpp"

namespace cudalab::ptx::lanewise {
namespace {

constexpr std::uint32_t kRegisterBytes = 8 * kWarpSize;

struct alignas(64) RegisterFile {
  std::byte bytes[5 * kRegisterBytes];
};

std::string type_name(OperandType type) {
  return type.bits == 1 ? "pred" : (type.is_float ? "f" : "u") + std::to_string(type.bits);
}

/// The bits above a narrow type stay as they were, which must not matter.
void set_lane(std::byte* storage, OperandType type, unsigned lane, u64 value) {
  if (type.storage == Storage::predicate) {
    storage[lane / 8] ^= static_cast<std::byte>(value << lane % 8);
  } else {
    std::memcpy(storage + lane * (type.storage == Storage::wide ? 8 : 4), &value, type.bits / 8);
  }
}

/// The lanes of a 16-bit result agree if their low halves do.
void clear_upper_halves(std::byte* storage) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) std::memset(storage + 4 * lane + 2, 0, 2);
}

bool agrees_with_general_loop(const Arithmetic& arithmetic, LaneFunction loop) {
  probes::Probe probe;
  for (const OperandType source : arithmetic.sources) probe.inputs.push_back(type_name(source));
  const probes::Words& inputs = probes::inputs_of(probe);
  for (unsigned first = 0; first < probe.cases; first += kWarpSize) {
    RegisterFile before;
    std::memset(before.bytes, 0xa5, sizeof before.bytes);
    Operands operands{{}, arithmetic.form};
    for (std::size_t source = 0; source < arithmetic.sources.size(); ++source) {
      operands[1 + source] = (1 + source) * kRegisterBytes;
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        set_lane(before.bytes + operands[1 + source], arithmetic.sources[source], lane,
                 inputs[source * probe.cases + first + lane]);
      }
    }
    for (const LaneMask active : {kAllLanes, 0x9e3779b9U * first}) {
      RegisterFile fast = before, general = before;
      loop(fast.bytes, operands, active);
      run_lane_by_lane(general.bytes, operands, active);
      for (RegisterFile* file : {&fast, &general}) {
        if (arithmetic.destinations[0].bits == 16) clear_upper_halves(file->bytes + operands[0]);
      }
      if (std::memcmp(fast.bytes, general.bytes, sizeof fast.bytes) != 0) return false;
      if (arithmetic.destinations[0].storage == arithmetic.sources[0].storage) operands[0] = operands[1];
    }
  }
  return true;
}

}  // namespace

TEST_CASE("every vector loop, at every width that this CPU has, gives the general loop's results") {
  for (const auto table : {vectorised_integers(), vectorised_floats()}) {
    for (const Vectorised& entry : table) {
      for (const std::string_view spelling : split_words(entry.opcodes, ' ')) {
        const std::string opcode(spelling);
        CAPTURE(opcode);
        const Arithmetic arithmetic = find_arithmetic(opcode, 1, entry.loops.sources).value();
        CHECK((arithmetic.run != &run_lane_by_lane));
        for (const VectorWidth width : {VectorWidth::baseline, VectorWidth::avx2, VectorWidth::avx512}) {
          CAPTURE(width);
          CHECK(agrees_with_general_loop(arithmetic, entry.loops.for_width(width)));
          if (width == widest_vectors()) break;
        }
      }
    }
  }
}

}  // namespace cudalab::ptx::lanewise
