// A kernel can get an input from constant memory in two ways: in a __constant__ variable, or in its own arguments. The
// trace does not show the second. So the rule turns the question round: it follows the input through every copy, and
// fails if a kernel reads it anywhere but in a __constant__ variable.
//
// Pageable memory has no buffer, so an upload from there is recognised by its values.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "framework/support/error.hpp"
#include "grader/rules/keys.hpp"

namespace cudalab::rules {
namespace {

std::vector<std::uint64_t> nonzero_elements(std::span<const std::byte> bytes, std::size_t size) {
  std::vector<std::uint64_t> elements;
  for (; bytes.size() >= size; bytes = bytes.subspan(size)) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes.data(), std::min(size, sizeof bits));
    if (bits != 0) elements.push_back(bits);
  }
  return elements;
}

bool has_same_elements(std::vector<std::uint64_t> sent, std::vector<std::uint64_t> own) {
  if (sent.empty() || sent.size() != own.size()) return false;
  std::ranges::sort(sent);
  std::ranges::sort(own);
  return sent == own;
}

/// Whether `values` is a piece of the input, or all its elements in any order and with any padding of zeros. Floats
/// may have become doubles.
bool is_made_of(std::span<const std::byte> values, const Array& input) {
  constexpr std::size_t kShortestPiece = 4;  // A shorter one could match by chance.
  std::vector<std::uint64_t> sent = nonzero_elements(values, input.element_size);
  if (sent.size() >= kShortestPiece && holds_bytes(input.before, values)) return true;
  std::vector<std::uint64_t> own = nonzero_elements(input.before, input.element_size);
  if (has_same_elements(std::move(sent), own)) return true;
  if (input.element_size != sizeof(float)) return false;
  for (std::uint64_t& bits : own) {
    bits = std::bit_cast<std::uint64_t>(double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))});
  }
  return has_same_elements(nonzero_elements(values, sizeof(double)), std::move(own));
}

/// The bytes that hold an input, or a copy of it.
class CopiesOfInput {
 public:
  CopiesOfInput(const Trace& trace, const Array& input) {
    if (const std::optional<BufferId> own = buffer_of(trace, input.name)) {
      places_.push_back({*own, ByteSet({0, input.before.size()})});
    }
    for (const Operation& op : trace.operations) {
      if (op.kind != OpKind::copy) continue;
      const bool copies_it = std::ranges::any_of(op.accesses, [&](const Access& access) {
        return is_read_by(access) || (op.is_upload() && is_made_of(access.values, input));
      });
      for (const Access& access : op.accesses) {
        if (copies_it && writes(access.mode)) places_.push_back({access.buffer, access.bytes});
      }
    }
  }

  bool is_read_by(const Access& access) const {
    return !writes(access.mode) && std::ranges::any_of(places_, [&](const Place& place) {
      return place.buffer == access.buffer && place.bytes.overlaps(access.bytes);
    });
  }

 private:
  struct Place {
    BufferId buffer;
    ByteSet bytes;
  };

  std::vector<Place> places_;
};

}  // namespace

Rule constant_input(Settings& settings) {
  const std::string name = word_setting(settings, "of", settings.arguments());
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    const auto input = std::ranges::find(analysis.run.arrays, name, &Array::name);
    if (input == analysis.run.arrays.end()) {
      throw Error(fmt::format("the rule `constant-input` needs an array, but `{}` is not one", name));
    }
    const std::vector<OpId> kernels = analysis.contributing(kKernels);
    if (kernels.empty()) return none_contributes(kKernels);
    const CopiesOfInput copies(analysis.trace, *input);
    for (const OpId id : kernels) {
      for (const Access& access : analysis.op(id).accesses) {
        const Buffer& buffer = analysis.trace.buffers[access.buffer];
        if (buffer.kind == MemoryKind::constant || !copies.is_read_by(access)) continue;
        Breach breach = analysis.breach(fmt::format("{} reads `{}` from {}, which is not constant memory. Run `cudalab "
                                                    "explain constant-memory`",
                                                    analysis.named(id), name, describe(buffer)),
                                        {id});
        if (access.at.known()) breach.lines = {access.at};
        return breach;
      }
    }
    return std::nullopt;
  };
}

}  // namespace cudalab::rules
