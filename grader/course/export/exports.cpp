#include "grader/course/export/exports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "framework/support/digest.hpp"
#include "framework/support/files.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"
#include "grader/course/export/destination.hpp"
#include "grader/report/text/safe_text.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;

constexpr int kPrairieLearnTimeoutSeconds = 180;

/// The same for a lab each time that its bundle is exported.
std::string question_uuid(std::uint64_t seed, const lab::Lab& lab) {
  const std::string hex = Digest().add(std::to_string(seed)).add(lab.id).hex();
  return fmt::format("{}-{}-4{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 3), hex.substr(15, 3),
                     hex.substr(18, 12));
}

void add_question(Bundle& bundle, const lab::Lab& lab, std::uint64_t seed, const std::string& image) {
  const fs::path question = fs::path("questions") / lab.id;
  const nlohmann::ordered_json info{{"uuid", question_uuid(seed, lab)},
                                    {"title", lab.title},
                                    {"topic", "CUDA"},
                                    {"type", "v3"},
                                    {"singleVariant", true},
                                    {"gradingMethod", "External"},
                                    {"externalGradingOptions",
                                     {{"image", image},
                                      {"entrypoint", "/grade/serverFilesCourse/cudalab/run"},
                                      {"serverFilesCourse", {"cudalab/"}},
                                      {"timeout", kPrairieLearnTimeoutSeconds}}}};
  bundle[question / "info.json"] = {info.dump(2) + "\n"};
  bundle[question / "tests/lab"] = {lab.id + "\n"};

  std::string editors;
  for (const std::string& file : lab.files) {
    add_path(bundle, lab.folder / file, question / "stub" / file);
    editors += fmt::format(
        "  <pl-file-editor file-name=\"{0}\" source-file-name=\"stub/{0}\" "
        "ace-mode=\"ace/mode/c_cpp\"></pl-file-editor>\n",
        report::markup_escaped(file));
  }
  const std::string readme = fs::exists(lab.folder / "README.md") ? read_file(lab.folder / "README.md") : lab.title;
  // The page is a Mustache template, and C++ may hold two braces in a row.
  add_template(bundle, "prairielearn/question.html", question / "question.html",
               {{"EDITORS", editors}, {"README", replaced(readme, "{{", "{ {")}});
}

/// What both services' images are built from: tool/ with cudalab, and the script that installs it.
void add_service_installer(Bundle& bundle, const fs::path& folder) {
  add_cudalab(bundle, folder / "tool");
  add_path(bundle, shared_file("export/setup.sh"), folder / "setup.sh");
}

}  // namespace

std::vector<std::string> export_for_students(const lab::Course& course, const Labs& labs, const fs::path& folder) {
  Destination destination(folder, "students");
  for (const lab::Lab& lab : course.labs) {
    if (std::count(labs.begin(), labs.end(), &lab) == 0) destination.leave_alone(fs::path("labs") / lab.id);
  }
  Bundle bundle;
  add_labs(bundle, labs, "", HiddenCases::left_out);
  add_cudalab(bundle, "");
  add_path(bundle, shared_file("export/student"), "");
  std::set<fs::path> work;
  for (const lab::Lab* lab : labs) {
    const fs::path own = fs::path("labs") / lab->id;
    for (const std::string& file : lab->files) {
      work.insert(own / file);
      bundle[own / ".stub" / file] = bundle[own / file];
    }
  }
  return destination.write(bundle, work);
}

std::vector<std::string> export_for_gradescope(const Labs& labs, const fs::path& folder) {
  Destination destination(folder, "Gradescope");
  Bundle bundle;
  add_labs(bundle, labs, "course", HiddenCases::kept);
  bundle["course/seed"] = {fmt::format("{}\n", destination.seed())};
  add_service_installer(bundle, "");
  add_path(bundle, shared_file("export/gradescope/run_autograder"), "run_autograder");
  bundle["autograder.zip"] = {zipped(Bundle(bundle))};
  std::vector<std::string> notes = destination.write(bundle);
  notes.push_back(fmt::format("upload {} as the assignment's autograder", (folder / "autograder.zip").string()));
  return notes;
}

std::vector<std::string> export_for_prairielearn(const Labs& labs, const fs::path& folder, const std::string& image) {
  Destination destination(folder, "PrairieLearn");
  Bundle bundle;
  const fs::path served = "serverFilesCourse/cudalab";
  add_labs(bundle, labs, served, HiddenCases::kept);
  bundle[served / "seed"] = {fmt::format("{}\n", destination.seed())};
  add_path(bundle, shared_file("export/prairielearn/run"), served / "run");
  add_service_installer(bundle, "image");
  add_path(bundle, shared_file("export/prairielearn/Dockerfile"), "image/Dockerfile");
  for (const lab::Lab* lab : labs) add_question(bundle, *lab, destination.seed(), image);
  std::vector<std::string> notes = destination.write(bundle);
  notes.push_back(fmt::format("build and publish {} as {}; copy questions/ and serverFilesCourse/ into your course",
                              (folder / "image").string(), image));
  return notes;
}

}  // namespace cudalab::course
