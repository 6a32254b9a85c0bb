#include <cmath>
#include <cudalab/hooks.hpp>
#include <set>

using cudalab::hooks::Case;
using cudalab::hooks::Run;

/// Rows of random lengths, some of them empty, but never the first.
void make_matrix(Case& test) {
  const auto rows = static_cast<int>(test.number("rows"));
  const auto longest_row = static_cast<int>(test.number("longest_row"));
  std::vector<int> row_start{0}, columns;
  for (int row = 0; row < rows; ++row) {
    std::set<int> chosen;
    for (auto left = test.random.integer(row == 0 ? 1 : 0, longest_row); left > 0; --left) {
      chosen.insert(static_cast<int>(test.random.integer(0, rows - 1)));
    }
    columns.insert(columns.end(), chosen.begin(), chosen.end());
    row_start.push_back(static_cast<int>(columns.size()));
  }
  test.inputs.set("row_start", row_start);
  test.inputs.set("columns", columns);
}

/// A sum's rounding error grows with its terms, so each row has its own tolerance.
std::string compare_by_row(const Case& test, const Run& run) {
  const auto row_start = test.inputs.get<int>("row_start");
  const auto got = run.outputs.get<float>("y"), expected = run.expected.get<float>("y");
  for (std::size_t row = 0; row < got.size(); ++row) {
    const int terms = row_start[row + 1] - row_start[row];
    if (std::abs(got[row] - expected[row]) <= 1e-6 * terms)
      continue;  // False for NaN, which an unwritten element holds.
    return "y[" + std::to_string(row) + "] is " + std::to_string(got[row]) + ", but the row's " +
           std::to_string(terms) + " entries give " + std::to_string(expected[row]);
  }
  return {};
}

std::string loads_follow_entries(const Case& test, const Run& run) {
  std::uint64_t loads = 0;
  for (const auto& operation : run.operations) {
    if (operation.kind == "kernel") loads += operation.counters.at("global_loads");
  }
  const auto budget = static_cast<std::uint64_t>(8 * test.number("entries") + 128 * test.number("rows"));
  if (loads <= budget) return {};
  return "the kernels load " + std::to_string(loads) + " values, but the limit is " + std::to_string(budget);
}
