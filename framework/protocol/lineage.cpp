#include "framework/protocol/lineage.hpp"

#include <fmt/format.h>

#include <bit>

#include "framework/support/half.hpp"

namespace cudalab::protocol {

std::uint32_t size_of(Scalar type) {
  using enum Scalar;
  if (type == i8 || type == u8) return 1;
  if (type == i16 || type == u16 || type == f16 || type == bf16) return 2;
  return type == i64 || type == u64 || type == f64 ? 8 : 4;
}

std::string value_text(const TracedElement& element) {
  const std::uint64_t bits = element.bits.value();
  const unsigned unused = 64 - 8 * size_of(element.type);
  switch (element.type) {
    case Scalar::word:
      return fmt::format("{:#010x}", bits);
    case Scalar::i8:
    case Scalar::i16:
    case Scalar::i32:
    case Scalar::i64:
      return fmt::to_string(static_cast<std::int64_t>(bits << unused) >> unused);
    case Scalar::f16:
      return fmt::format("{:.5g}", value_of_half(bits));
    case Scalar::bf16:
      return fmt::format("{:.4g}", std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16)));
    case Scalar::f32:
      return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    case Scalar::f64:
      return fmt::format("{}", std::bit_cast<double>(bits));
    default:
      return fmt::to_string(bits);
  }
}

const Link& Explanation::before_copies(const Link& link) const {
  const Link* last = &link;
  for (const Step* step = step_of(link); step != nullptr && is_copy(step->kind) && !step->inputs.empty();
       step = step_of(*last)) {
    last = &step->inputs.front();
  }
  return *last;
}

}  // namespace cudalab::protocol
