#include "framework/host/tracking/records/footprint.hpp"

#include <bit>
#include <utility>

namespace cudalab::host {
namespace {

/// Turns ascending ranges into runs: it joins those that touch, then folds those that are evenly spaced.
class RunWriter {
 public:
  RunWriter(const protocol::AccessRun& pattern, std::vector<protocol::AccessRun>& runs)
      : pattern_(pattern), runs_(runs), first_(runs.size()) {}

  void add(ByteRange range) {
    if (range.begin != open_.end) {
      finish();
      open_.begin = range.begin;
    }
    open_.end = range.end;
  }

  void add_bits(std::uint64_t base, std::uint64_t bits) {
    while (bits != 0) {
      const int begin = std::countr_zero(bits);
      const int end = begin + std::countr_one(bits >> begin);
      add({base + begin, base + end});
      bits = end == 64 ? 0 : bits >> end << end;
    }
  }

  void finish() {
    if (open_.size() == 0 || extends_last_run()) return;
    runs_.push_back({open_.begin, open_.size(), 0, 1, pattern_.site, pattern_.mode, pattern_.is_volatile});
  }

 private:
  bool extends_last_run() {
    if (runs_.size() == first_ || runs_.back().length != open_.size()) return false;
    protocol::AccessRun& run = runs_.back();
    if (run.count == 1) run.stride = open_.begin - run.address;
    if (run.address + run.count * run.stride != open_.begin) return false;
    ++run.count;
    return true;
  }

  const protocol::AccessRun& pattern_;
  std::vector<protocol::AccessRun>& runs_;
  std::size_t first_;
  ByteRange open_;
};

}  // namespace

Footprint::Page& Footprint::page(std::uint64_t number) {
  if (last_page_ == nullptr || number != last_number_) {
    last_page_ = &pages_[number];
    last_number_ = number;
  }
  return *last_page_;
}

void Footprint::spill() {
  for (std::uint64_t address = latest_.begin; address < latest_.end;) {
    const std::uint64_t count = std::min(64 - address % 64, latest_.end - address);
    page(address / kPageBytes)[address % kPageBytes / 64] |= ~std::uint64_t{0} >> (64 - count) << (address % 64);
    address += count;
  }
}

void Footprint::remove(ByteRange range) {
  spill();
  latest_ = {};
  for (std::uint64_t address = range.begin; address < range.end; ++address) {
    page(address / kPageBytes)[address % kPageBytes / 64] &= ~(std::uint64_t{1} << (address % 64));
  }
}

void Footprint::take(const protocol::AccessRun& pattern, std::vector<protocol::AccessRun>& runs) {
  RunWriter writer(pattern, runs);
  if (pages_.empty()) {
    writer.add(latest_);
  } else {
    spill();
    std::vector<std::uint64_t> numbers;
    numbers.reserve(pages_.size());
    for (const auto& entry : pages_) numbers.push_back(entry.first);
    std::sort(numbers.begin(), numbers.end());
    for (const std::uint64_t number : numbers) {
      const Page& words = pages_[number];
      for (std::size_t i = 0; i < words.size(); ++i) writer.add_bits(number * kPageBytes + i * 64, words[i]);
    }
  }
  writer.finish();
  *this = {};
}

}  // namespace cudalab::host
