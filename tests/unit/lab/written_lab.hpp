#pragma once

#include <map>

#include "framework/support/files.hpp"
#include "grader/lab/case_data.hpp"

namespace cudalab::lab {

/// The lab `x` with this lab.yaml after its first two lines, and these files beside it.
class WrittenLab {
 public:
  explicit WrittenLab(const std::string& text, const std::map<std::string, std::string>& files = {}) {
    const std::filesystem::path folder = scratch_.path() / "labs/x";
    write_file(folder / "lab.yaml", "format: 1\ntitle: X\n" + text);
    for (const auto& [name, bytes] : files) write_file(folder / name, bytes);
    lab = load_lab(folder);
  }

  CaseData first_case(std::uint64_t seed = 1) const {
    return make_case(lab, lab.cases.at(0), seed, changed({}, lab.limits), {});
  }

  Lab lab;

 private:
  ScratchFolder scratch_;
};

inline std::vector<double> numbers_in(const ArrayData& array) {
  std::vector<double> numbers(array.count());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = load_number(array.spec->element, &array.before[array.offset(i)]);
  }
  return numbers;
}

}  // namespace cudalab::lab
