#include <cudalab/hooks.hpp>
#include <utility>

using cudalab::hooks::Case;
using cudalab::hooks::Run;
using std::to_string;

/// A directed graph in which the vertices stand in a line. The source is the first, and has `source_degree` edges. Each
/// other vertex has from 0 to `degree`. An edge ends at most `reach` places further on, or a quarter of that back, so a
/// small reach gives many levels. The vertices get their numbers at random, so a number says nothing about the level.
void make_graph(Case& test) {
  const auto number = [&](const char* name) { return static_cast<int>(test.number(name)); };
  const auto between = [&](int low, int high) { return static_cast<int>(test.random.integer(low, high)); };
  const int vertices = number("vertices"), degree = number("degree"), reach = number("reach");

  std::vector<int> vertex_at(vertices), place_of(vertices);
  for (int place = 0; place < vertices; ++place) {
    vertex_at[place] = place;
    std::swap(vertex_at[place], vertex_at[between(0, place)]);
  }
  for (int place = 0; place < vertices; ++place) place_of[vertex_at[place]] = place;

  std::vector<int> edge_start{0}, neighbours;
  for (const int place : place_of) {
    const int first = place < reach / 4 ? 0 : place - reach / 4;
    const int last = place + reach < vertices ? place + reach : vertices - 1;
    // One chain of edges leads through the whole line, so that the search cannot end early by chance.
    if (place % reach == 0) neighbours.push_back(vertex_at[last]);
    for (int left = place == 0 ? number("source_degree") - 1 : between(0, degree); left > 0; --left) {
      neighbours.push_back(vertex_at[between(first, last)]);
    }
    edge_start.push_back(static_cast<int>(neighbours.size()));
  }
  test.inputs.set("edge_start", edge_start);
  test.inputs.set("neighbours", neighbours);
  test.variables["source"] = vertex_at[0];
}

/// Finds two ways to go through all the vertices on every level that the footprint of the launches does not show: a
/// memset or copy of a whole array, and a loop over the levels inside one launch.
std::string no_sweep_on_each_level(const Case& test, const Run& run) {
  const auto size = static_cast<std::uint64_t>(test.number("vertices") + test.number("edges"));
  std::uint64_t bytes = 0, later_sectors = 0;
  for (const auto& operation : run.operations) {
    bytes += operation.bytes;
    const auto counter = [&](const char* name) {
      const auto found = operation.counters.find(name);
      return found == operation.counters.end() ? 0 : found->second;
    };
    // The first sector of a request is free, so that every warp of a fixed grid may load the frontier's size.
    const std::uint64_t sectors = counter("global_load_sectors"), requests = counter("global_load_requests");
    if (sectors > requests) later_sectors += sectors - requests;
  }

  if (bytes / sizeof(int) > 4 * size) {
    return "your memsets and copies write " + to_string(bytes / sizeof(int)) + " ints; the limit is " +
           to_string(4 * size) + " ints (4 * (vertices + edges))";
  }
  if (later_sectors > 8 * size) {
    return "your loads move " + to_string(later_sectors) +
           " sectors, not counting the first sector of each request; the limit is " + to_string(8 * size) +
           " (8 * (vertices + edges))";
  }
  return {};
}
