#include "framework/ptx/arithmetic/vectorised.hpp"

#include "framework/ptx/arithmetic/word_lists.hpp"

namespace cudalab::ptx::lanewise {

VectorWidth widest_vectors() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2")) {
    return VectorWidth::baseline;
  }
  const bool has_avx512 =
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return has_avx512 ? VectorWidth::avx512 : VectorWidth::avx2;
#else
  return VectorWidth::baseline;
#endif
}

LaneFunction find_vectorised(std::string_view opcode, std::size_t sources) {
  for (const auto table : {vectorised_integers(), vectorised_floats()}) {
    for (const Vectorised& entry : table) {
      if (entry.loops.sources == sources && lists_word(entry.opcodes, opcode)) {
        return entry.loops.for_width(widest_vectors());
      }
    }
  }
  return nullptr;
}

}  // namespace cudalab::ptx::lanewise
