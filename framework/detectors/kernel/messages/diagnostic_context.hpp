#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "framework/ptx/observer.hpp"
#include "framework/trace/finding.hpp"
#include "framework/trace/operation.hpp"

namespace cudalab::detectors {

/// The names and source lines that the messages about one launch need.
struct DiagnosticContext {
  std::string kernel;
  Dim3 grid, block;
  std::uint32_t dynamic_shared_bytes = 0;
  SourceLine launched_at;
  std::span<const ptx::Object> shared_objects;
  std::vector<SourceLine> barriers;  ///< The lines of the block barriers that ran.
  std::function<SourceLine(ptx::Site)> line_of;
  std::function<bool(ptx::Site)> in_toolkit;
  std::function<const Buffer&(BufferId)> buffer;

  /// "thread (3, 1) of block 2".
  std::string thread_name(std::uint64_t block_index, std::uint32_t thread) const;
  /// Adds the site's line, unless it is the toolkit's or is there already.
  void locate(Finding& finding, ptx::Site site, std::string note) const;
  /// Adds the line of the launch as the finding's last location.
  Finding with_launch_line(Finding finding) const;
};

/// "reads", "writes", "atomically updates".
std::string_view verb_for(ptx::AccessKind kind);

/// "global", "shared", "local", "constant".
std::string_view space_name(ptx::Space space);

/// "index 12 (bytes 48..51)", where the index counts in units of `width`.
std::string element_at(std::int64_t offset, std::uint32_t width);

/// "the shared array `tile`".
std::string object_name(const ptx::Object& object, ptx::Space space);

/// Splits `items` into the smallest groups that keep related ones together. Groups and members keep their clocks.
template <class Item, class Related>
std::vector<std::vector<Item>> grouped(const std::vector<Item>& items, Related related) {
  std::vector<std::size_t> leader(items.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto root = [&](std::size_t i) {
    while (leader[i] != i) i = leader[i] = leader[leader[i]];
    return i;
  };
  for (std::size_t i = 0; i < items.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const std::size_t a = root(i), b = root(j);
      if (a != b && related(items[i], items[j])) leader[std::max(a, b)] = std::min(a, b);
    }
  }
  std::vector<std::vector<Item>> groups(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) groups[root(i)].push_back(items[i]);
  std::erase_if(groups, [](const std::vector<Item>& group) { return group.empty(); });
  return groups;
}

}  // namespace cudalab::detectors
