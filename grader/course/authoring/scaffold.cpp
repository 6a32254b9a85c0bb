#include "grader/course/authoring/scaffold.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"
#include "grader/lab/course.hpp"

namespace cudalab::course {
namespace fs = std::filesystem;
namespace {

double next_order(const fs::path& course) {
  constexpr double kGap = 10;
  return kGap + (lab::course_around(course) ? lab::load_course(course).labs.back().order : 0);
}

}  // namespace

std::vector<fs::path> scaffold_lab(const fs::path& course, const std::string& id, const std::string& form) {
  if (id.empty() || id.front() == '-' ||
      id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos) {
    throw Error(
        fmt::format("`{}` cannot be a lab's id: use lower-case letters, digits, - and _, as in `dot-product`", id));
  }
  for (const char* half : {"labs", "solutions"}) {
    const fs::path taken = (course / half / id).lexically_normal();
    if (fs::exists(taken)) throw Error(fmt::format("{} exists already; choose another id", taken.string()));
  }
  const std::string order = fmt::format("{:g}", next_order(course));
  const auto filled_in = [&](const std::string& text) {
    return replaced(replaced(text, "LAB_ID", id), "LAB_ORDER", order);
  };
  const fs::path templates = shared_file("new-lab") / form;
  std::vector<fs::path> written;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(templates)) {
    if (!entry.is_regular_file()) continue;
    written.push_back((course / filled_in(entry.path().lexically_relative(templates))).lexically_normal());
    write_file(written.back(), filled_in(read_file(entry.path())));
  }
  std::sort(written.begin(), written.end());
  return written;
}

}  // namespace cudalab::course
