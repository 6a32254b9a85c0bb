#include <cudalab/hooks.hpp>
#include <utility>

using cudalab::hooks::Case;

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
