#include "grader/course/export/exports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "framework/support/digest.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/parallel.hpp"
#include "framework/support/text.hpp"
#include "grader/course/export/destination.hpp"
#include "grader/course/export/lab_bundle.hpp"
#include "grader/course/export/prebuilt.hpp"
#include "grader/course/export/site/site.hpp"
#include "grader/course/lab_includes.hpp"
#include "grader/course/resemblance.hpp"
#include "grader/course/workspace/git_history.hpp"
#include "grader/lab/stub.hpp"
#include "grader/report/text/safe_text.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;

constexpr int kPrairieLearnTimeoutSeconds = 180;

/// A lab gets the same one each time that it is exported to the same folder.
std::string question_uuid(std::uint64_t seed, const lab::Lab& lab) {
  const std::string hex = Digest().add(std::to_string(seed)).add(lab.id).hex();
  return fmt::format("{}-{}-4{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 3), hex.substr(15, 3),
                     hex.substr(18, 12));
}

/// Copies the README's figures to where PrairieLearn serves them, and gives the README with links to those copies.
std::string with_served_figures(Bundle& bundle, const lab::Lab& lab, const fs::path& question, std::string readme) {
  for (const fs::path& file : fs::recursive_directory_iterator(lab.folder)) {
    if (!is_figure(file)) continue;
    const fs::path inside = file.lexically_relative(lab.folder);
    const std::string address = report::percent_encoded(inside.native()), before = readme;
    for (const char* start : {"](", "](./"})
      readme = replaced(readme, start + address, "]({{options.client_files_question_url}}/" + address);
    if (readme != before) add_path(bundle, file, question / "clientFilesQuestion" / inside);
  }
  return readme;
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
                                     {{"enabled", true},  // Versions before March 2026 need it.
                                      {"image", image},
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
  add_template(
      bundle, "prairielearn/question.html", question / "question.html",
      {{"EDITORS", editors}, {"README", with_served_figures(bundle, lab, question, replaced(readme, "{{", "{ {"))}});
}

/// What every kind of export starts from.
struct ExportJob {
  const lab::Course& course;
  const ExportRequest& request;
  std::vector<const lab::Lab*> labs;
  Bundle lab_files;      ///< By their paths in the export.
  fs::path course_path;  ///< Where labs/ is in the export.
  Bundle prebuilt;
};

/// Adds all that the launcher needs: it takes the prebuilt cudalab if there is one, and the course's version of CUDA.
void add_tool(const ExportJob& job, Bundle& bundle, const fs::path& folder) {
  add_cudalab(bundle, folder);
  for (const auto& [path, file] : job.prebuilt) bundle[folder / path] = file;
  if (const auto settings = job.lab_files.find(job.course_path / lab::kCourseFile); settings != job.lab_files.end())
    bundle[folder / lab::kCourseFile] = settings->second;
}

/// What both services' images are built from: tool/ with cudalab, and the script that installs it.
void add_service_installer(const ExportJob& job, Bundle& bundle, const fs::path& folder) {
  add_tool(job, bundle, folder / "tool");
  add_path(bundle, shared_file("export/setup.sh"), folder / "setup.sh");
}

/// Labs that this export leaves out stay as an earlier one wrote them, and so do the shared headers that they need.
void leave_other_labs_alone(const ExportJob& job, Destination& destination) {
  for (const lab::Lab& lab : job.course.labs) {
    const fs::path own = fs::path("labs") / lab.id;
    if (std::count(job.labs.begin(), job.labs.end(), &lab) > 0 || !fs::exists(destination.folder() / own)) continue;
    destination.leave_alone(own);
    const fs::path root = fs::canonical(destination.folder());
    for (const fs::path& header : files_included_by(lab::load_lab(root / own)))
      destination.leave_alone(header.lexically_relative(root));
  }
}

/// Students may have edited a file that is in git, so a change to it could conflict with their work. Such a file stays
/// as it was handed out, and `cudalab update` takes the correction from .stub/. Gives a line if the stub has changed.
std::optional<std::string> keep_handed_out_stub(const lab::Lab& lab, const fs::path& folder, Bundle& bundle) {
  const fs::path own = fs::path("labs") / lab.id;
  const bool was_corrected = fs::exists(folder / own / lab::kFirstStubFolder / lab.files.front());
  if (!was_corrected && (!fs::exists(folder / own) || workspace::committed_files(folder / own).empty())) return {};
  const auto stored = [&](const fs::path& path, const BundledFile& otherwise) {
    return fs::exists(folder / path) ? BundledFile{read_file(folder / path), otherwise.executable} : otherwise;
  };
  const auto differ = [](const BundledFile& a, const BundledFile& b) {
    return replaced(a.bytes, "\r\n", "\n") != replaced(b.bytes, "\r\n", "\n");
  };
  const bool has_changed = std::any_of(lab.files.begin(), lab.files.end(), [&](const std::string& file) {
    return differ(stored(own / lab::kStubFolder / file, bundle[own / file]), bundle[own / file]);
  });
  if (!has_changed && !was_corrected) return {};
  for (const std::string& file : lab.files) {
    const fs::path first = own / lab::kFirstStubFolder / file;
    bundle[first] = stored(first, stored(own / lab::kStubFolder / file, bundle[own / file]));
    bundle[own / file] = bundle[first];
  }
  if (!has_changed) return {};
  return fmt::format(
      "the corrected stub of {0} is in {1}/.stub/. The students' own file stays as it is, so `git pull` cannot "
      "conflict with their work, and cudalab tells them to run `cudalab update`. If no student has {0} yet, export "
      "with --replace-stubs",
      lab.id, own.string());
}

std::vector<std::string> write_for_students(const ExportJob& job, Destination& destination) {
  leave_other_labs_alone(job, destination);
  Bundle bundle = job.lab_files;
  add_tool(job, bundle, "");
  add_path(bundle, shared_file("export/student"), "");
  add_path(bundle, shared_file("export/gitignore"), ".gitignore");  // Packaging tools drop a file with that name.
  std::set<fs::path> work;
  std::vector<std::string> notes;
  for (const lab::Lab* lab : job.labs) {
    const fs::path own = fs::path("labs") / lab->id;
    for (const std::string& file : lab->files) {
      work.insert(own / file);
      bundle[own / lab::kStubFolder / file] = bundle[own / file];
    }
    if (job.request.replace_stubs) continue;
    if (auto note = keep_handed_out_stub(*lab, destination.folder(), bundle)) notes.push_back(std::move(*note));
  }
  for (std::string& note : destination.write(bundle, work)) notes.push_back(std::move(note));
  for (const lab::Lab* lab : job.labs) {
    const fs::path kept = destination.folder() / "labs" / lab->id / lab->files.front();
    if (fs::is_regular_file(kept) && solution_revealed(*lab, read_file(kept)))
      notes.push_back(
          fmt::format("the work in {} is a solution. Do not hand this folder to other students", kept.string()));
  }
  return notes;
}

std::vector<std::string> write_for_gradescope(const ExportJob& job, Destination& destination) {
  Bundle bundle = job.lab_files;
  bundle[job.course_path / "seed"] = {fmt::format("{}\n", destination.seed())};
  add_service_installer(job, bundle, "");
  add_template(bundle, "gradescope/run_autograder", "run_autograder",
               {{"MINUTES", std::to_string(job.course.settings.gradescope_minutes)}});
  bundle["autograder.zip"] = {zipped(Bundle(bundle))};
  std::vector<std::string> notes = destination.write(bundle);
  notes.push_back(
      fmt::format("upload {} as the assignment's autograder", (destination.folder() / "autograder.zip").string()));
  return notes;
}

std::vector<std::string> write_for_prairielearn(const ExportJob& job, Destination& destination) {
  Bundle bundle = job.lab_files;
  bundle[job.course_path / "seed"] = {fmt::format("{}\n", destination.seed())};
  add_path(bundle, shared_file("export/prairielearn/run"), job.course_path / "run");
  add_service_installer(job, bundle, "image");
  add_path(bundle, shared_file("export/prairielearn/Dockerfile"), "image/Dockerfile");
  for (const lab::Lab* lab : job.labs) add_question(bundle, *lab, destination.seed(), job.request.image);
  std::vector<std::string> notes = destination.write(bundle);
  notes.push_back(
      fmt::format("build {} as a container image for linux/amd64, and publish it as the public image {}. Then copy "
                  "questions/ and serverFilesCourse/ "
                  "into your course",
                  (destination.folder() / "image").string(), job.request.image));
  return notes;
}

std::vector<std::string> write_site(const ExportJob& job, Destination& destination) {
  std::vector<std::string> notes = destination.write(site_of(job.course, job.labs));
  notes.push_back(fmt::format("open {} in a browser", (destination.folder() / "index.html").string()));
  return notes;
}

struct ExportKind {
  const char* name;         ///< On the command line.
  const char* stored_name;  ///< In the manifest.
  const char* course_path;  ///< Where labs/ goes.
  HiddenCases hidden;
  Readers readers;
  std::vector<std::string> (*write)(const ExportJob&, Destination&);
  bool has_lab_files = true;  ///< Without them, no lab needs to be compiled or graded.
};

constexpr std::array kExportKinds{
    ExportKind{.name = "student",
               .stored_name = "students",
               .course_path = "",
               .hidden = HiddenCases::left_out,
               .readers = Readers::everyone,
               .write = write_for_students},
    ExportKind{.name = "gradescope",
               .stored_name = "Gradescope",
               .course_path = "course",
               .hidden = HiddenCases::kept,
               .readers = Readers::owner_only,
               .write = write_for_gradescope},
    ExportKind{.name = "prairielearn",
               .stored_name = "PrairieLearn",
               .course_path = "serverFilesCourse/cudalab",
               .hidden = HiddenCases::kept,
               .readers = Readers::owner_only,
               .write = write_for_prairielearn},
    ExportKind{.name = "site",
               .stored_name = "a web site",
               .course_path = "",
               .hidden = HiddenCases::left_out,
               .readers = Readers::everyone,
               .write = write_site,
               .has_lab_files = false},
};

const ExportKind& kind_named(const std::string& name) {
  for (const ExportKind& kind : kExportKinds) {
    if (kind.name == name) return kind;
  }
  throw Error(fmt::format("there is no kind of export `{}`. Choose {}", name, listed(export_kinds(), "or")));
}

}  // namespace

std::vector<std::string> export_kinds() {
  std::vector<std::string> names;
  names.reserve(kExportKinds.size());
  for (const ExportKind& kind : kExportKinds) names.emplace_back(kind.name);
  return names;
}

std::vector<std::string> export_course(const lab::Course& course, const ExportRequest& request) {
  const ExportKind& kind = kind_named(request.kind);
  ExportJob job{
      .course = course, .request = request, .labs = course.select(request.labs), .course_path = kind.course_path};
  const fs::path folder = request.folder.empty() ? fs::path(request.kind) : request.folder;
  course.require_labs_of_settings();
  require_apart_from_course(folder, course);
  if (kind.has_lab_files) job.prebuilt = prebuilt_files(course);
  Destination destination(folder, kind.stored_name, kind.readers);

  const LabExportOptions options{
      .hidden = kind.hidden, .earlier_export = folder / kind.course_path, .accept_stubs = request.accept_stubs};
  std::vector<LabBundle> parts(kind.has_lab_files ? job.labs.size() : 0);
  parallel_for(parts.size(), [&](std::size_t i) { parts[i] = bundle_lab(course, *job.labs[i], options); });
  std::vector<std::string> lines{fmt::format("wrote {} to {}", counted(job.labs.size(), "lab"), folder.string())};
  for (LabBundle& part : parts) {
    for (auto& [path, file] : part.files) job.lab_files[job.course_path / path] = std::move(file);
    lines.insert(lines.end(), part.notes.begin(), part.notes.end());
  }
  if (const fs::path settings = course.folder / lab::kCourseFile; fs::exists(settings))
    add_path(job.lab_files, settings, job.course_path / lab::kCourseFile);
  if (const auto mismatch = lab::cuda_mismatch(course.settings)) lines.push_back("warning: " + *mismatch);
  for (std::string& note : kind.write(job, destination)) lines.push_back(std::move(note));
  return lines;
}

std::vector<std::string> write_shipped_course(const fs::path& folder) {
  const fs::path installed = installation_prefix() / "share/cudalab-course",
                 source = installation_prefix() / "share/cudalab-source";
  std::vector<std::string> lines;
  if (fs::exists(installed / "labs")) {
    const lab::Course course = lab::load_course(installed);
    const ExportRequest request{.kind = "student", .folder = folder};
    const ExportKind& kind = kind_named(request.kind);
    require_apart_from_course(folder, course);
    Destination destination(folder, kind.stored_name, kind.readers);
    ExportJob job{.course = course, .request = request, .labs = course.select({})};
    add_path(job.lab_files, installed / "labs", "labs");
    lines = kind.write(job, destination);
    lines.insert(lines.begin(), fmt::format("wrote {} to {}", counted(job.labs.size(), "lab"), folder.string()));
  } else if (fs::exists(source / "solutions")) {
    lines = export_course(lab::load_course(fs::canonical(source)), {.kind = "student", .folder = folder});
  } else {
    throw Error(
        "this copy of cudalab has no course. Install one of cudalab's packages, or run `init` in a clone of cudalab");
  }
  // The course's launcher follows this link, and so has nothing to build.
  const fs::path link = folder / ".cudalab/installed";
  fs::create_directories(link.parent_path());
  fs::remove(link);
  std::error_code no_links;
  fs::create_symlink(installation_prefix() / "bin/cudalab", link, no_links);
  return lines;
}

}  // namespace cudalab::course
