#include "grader/lab/term/course_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "framework/compile/toolkit.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"
#include "framework/support/yaml/yaml.hpp"

namespace cudalab::lab {
namespace {

constexpr int kCourseFormat = 1;

std::string cuda_version_in(const yaml::Value& value) {
  static const std::regex number(R"([1-9]\d(\.(0|[1-9]\d?))?)");
  if (!std::regex_match(value.text(), number))
    value.fail(fmt::format("`cuda` must be a version such as \"13.0\", but is `{}`", value.text()));
  return value.text();
}

double percentage_in(const yaml::Value& value) {
  const std::string text = value.is_scalar() ? value.text() : "";
  if (text.ends_with('%')) value.fail(fmt::format("write `{}` without the % sign", value.key()));
  const double percent = value.number();
  if (percent < 0 || percent > 100) value.fail(fmt::format("`{}` must be from 0 to 100, but is {}", value.key(), text));
  if (percent > 0 && percent < 1)
    value.fail(fmt::format("`{}` is {}, which is less than one percent. For ten percent, write 10", value.key(), text));
  return percent;
}

LatePolicy late_policy_in(const yaml::Value& value) {
  const yaml::Fields fields = value.fields({"percent_per_day", "max_percent"});
  LatePolicy policy{.percent_per_day = percentage_in(fields.at("percent_per_day"))};
  if (const auto most = fields.find("max_percent")) policy.max_percent = percentage_in(*most);
  return policy;
}

LocalTime due_date_in(const yaml::Value& value) {
  const std::string& text = value.text();
  try {
    return parse_time(text);
  } catch (const Error& mistake) {
    value.fail(mistake.what());
  }
}

HandGraded hand_graded_in(const std::string& lab, const yaml::Value& value) {
  static const std::regex name(R"([a-z][a-z0-9_-]{0,39})");
  if (!std::regex_match(value.key(), name))
    value.fail(fmt::format("`{}` cannot be a name. Use small letters, digits and `-`, as in `report`", value.key()));
  if (value.number() <= 0) value.fail(fmt::format("`{}` must be worth more than 0 points", value.key()));
  return {.lab = lab, .name = value.key(), .max_points = value.number()};
}

PrebuiltPackage prebuilt_package_in(const yaml::Value& value) {
  static const std::regex name(R"(cudalab-([0-9.]+)-linux-(x86_64|aarch64)\.tar\.gz)"), web(R"(https?://[!-~]+)"),
      checksum("[0-9a-f]{64}");
  const bool is_on_web = value.is_map();
  const yaml::Value location = is_on_web ? value.fields({"url", "sha256"}).at("url") : value;
  PrebuiltPackage package{.location = location.text()};
  if (is_on_web) {
    const yaml::Value sha256 = value.fields({"url", "sha256"}).at("sha256");
    package.sha256 = lower_case(sha256.text());
    if (!std::regex_match(package.location, web))
      location.fail("`url` must be a web address that starts with https://");
    if (!std::regex_match(package.sha256, checksum))
      sha256.fail("`sha256` must be the 64 characters that sha256sum prints for the file");
  } else if (package.location.find("://") != std::string::npos) {
    value.fail("a download needs a checksum. Write {url: ADDRESS, sha256: CHECKSUM}");
  }
  const std::string file = std::filesystem::path(package.location).filename();
  std::smatch parts;
  if (!std::regex_match(file, parts, name))
    location.fail(fmt::format("`{}` is not the name of a tarball of cudalab, such as cudalab-{}-linux-x86_64.tar.gz",
                              file, version()));
  package.version = parts[1];
  package.processor = parts[2];
  return package;
}

std::vector<PrebuiltPackage> prebuilt_packages_in(const yaml::Value& list) {
  std::vector<PrebuiltPackage> packages;
  for (const yaml::Value& item : list.items()) {
    PrebuiltPackage package = prebuilt_package_in(item);
    if (std::ranges::count(packages, package.processor, &PrebuiltPackage::processor) > 0)
      item.fail(fmt::format("`prebuilt` already has a tarball for {}", package.processor));
    packages.push_back(std::move(package));
  }
  return packages;
}

}  // namespace

std::optional<LocalTime> CourseSettings::due_date(const std::string& lab) const {
  const auto found = due.find(lab);
  return found == due.end() ? std::nullopt : std::optional(found->second);
}

CourseSettings parse_course_settings(const std::string& text, const std::string& file) {
  const yaml::Value document = yaml::parse(text, file);
  yaml::require_format(document, kCourseFormat);
  const yaml::Fields fields =
      document.fields({"format", "cuda", "late", "due", "drafts", "by_hand", "gradescope", "prebuilt"});
  CourseSettings settings;
  const auto labs_under = [&](std::string_view key) {
    const std::optional<yaml::Value> map = fields.find(key);
    std::vector<yaml::Value> labs = map ? map->entries() : std::vector<yaml::Value>();
    for (const yaml::Value& lab : labs) settings.labs_named.emplace(lab.key(), lab.location());
    return labs;
  };
  if (const auto cuda = fields.find("cuda")) settings.cuda = cuda_version_in(*cuda);
  if (const auto late = fields.find("late")) settings.late = late_policy_in(*late);
  for (const yaml::Value& lab : labs_under("due")) settings.due[lab.key()] = due_date_in(lab);
  if (const auto drafts = fields.find("drafts")) settings.grades_drafts = drafts->word({"hold", "grade"}) == "grade";
  for (const yaml::Value& lab : labs_under("by_hand")) {
    for (const yaml::Value& item : lab.entries()) settings.by_hand.push_back(hand_graded_in(lab.key(), item));
  }
  if (const auto gradescope = fields.find("gradescope")) {
    const yaml::Fields keys = gradescope->fields({"results", "timeout_minutes"});
    if (const auto results = keys.find("results"))
      settings.gradescope_results = results->word({"visible", "after_due_date", "after_published"});
    if (const auto minutes = keys.find("timeout_minutes"))
      settings.gradescope_minutes = static_cast<int>(minutes->integer(2, 1000));
  }
  if (const auto prebuilt = fields.find("prebuilt")) settings.prebuilt = prebuilt_packages_in(*prebuilt);
  return settings;
}

CourseSettings load_course_settings(const std::filesystem::path& course_folder) {
  const std::filesystem::path file = (course_folder / kCourseFile).lexically_normal();
  std::error_code absent;
  if (std::filesystem::exists(std::filesystem::symlink_status(file, absent)))
    return parse_course_settings(read_file(file), file);
  for (const std::filesystem::directory_entry& other : std::filesystem::directory_iterator(course_folder, absent)) {
    if (contains({"course.yaml", "course.yml", "course.yaml.txt"}, lower_case(other.path().filename().string())))
      throw Error(fmt::format("rename {} to {}", other.path().lexically_normal().string(), kCourseFile));
  }
  return {};
}

std::optional<std::string> cuda_mismatch(const CourseSettings& settings, std::string_view version) {
  if (settings.cuda.empty() || (std::string(version) + ".").starts_with(settings.cuda + ".")) return std::nullopt;
  return fmt::format(
      "this course uses CUDA {0} (see {1}), but this computer grades with CUDA {2}. Some code compiles with only one "
      "of them, so a result here can differ from the course's. To be sure, use CUDA {0}",
      settings.cuda, kCourseFile, version);
}

std::optional<std::string> cuda_mismatch(const CourseSettings& settings) try {
  return settings.cuda.empty() ? std::nullopt : cuda_mismatch(settings, compile::toolkit().version);
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace cudalab::lab
