#include "grader/course/export/export_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/sandbox/child.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/parallel.hpp"
#include "framework/support/text.hpp"
#include "grader/course/lab_includes.hpp"
#include "grader/course/resemblance.hpp"
#include "grader/course/workspace/git_history.hpp"
#include "grader/grading/grade.hpp"
#include "grader/lab/includes.hpp"
#include "grader/lab/stub.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;

/// What the checks give, without the rule that a stub scores zero.
LabResult real_verdict(const lab::Submission& submission) {
  return std::move(grading::grade({submission}, {.timing = false, .zero_for_stub = false}).labs.front());
}

bool has_verdict(const LabResult& result) {
  return result.status == LabStatus::pass || result.status == LabStatus::fail;
}

std::string why_it_fails(const LabResult& result) {
  if (!has_verdict(result)) return result.problem;
  if (!result.compilation.succeeded) return "it does not compile\n" + result.compilation.output;
  for (const Check& check : result.checks) {
    if (!check.passed && !check.skipped && !check.optional)
      return fmt::format("the check `{}` fails: {}", check.id, check.message);
  }
  return "a check fails";
}

/// A version of the stub that the instructor has handed out or committed.
struct EarlierStub {
  std::string source;                        ///< Where it is from, for a message.
  std::map<std::string, std::string> texts;  ///< By the file's name.
};

std::optional<EarlierStub> earlier_stub(const lab::Lab& lab, const fs::path& earlier_export) {
  lab::Lab exported = lab;
  exported.folder = earlier_export / "labs" / lab.id;
  if (const lab::Submission stub = lab::stub_of(exported); !stub.files.empty()) {
    EarlierStub earlier{.source = "the last export"};
    for (std::size_t i = 0; i < lab.files.size(); ++i) earlier.texts[lab.files[i]] = read_file(stub.files[i]);
    return earlier;
  }
  const std::vector<workspace::Commit> commits = workspace::commits_changing(lab.folder, lab.files);
  if (commits.empty()) return std::nullopt;
  EarlierStub earlier{.source = "commit " + commits.back().hash};
  for (const std::string& name : lab.files) {
    const std::optional<std::string> text = workspace::text_at(commits.back(), lab.folder, name);
    if (!text) return std::nullopt;
    earlier.texts[name] = *text;
  }
  return earlier;
}

class ExportCheck {
 public:
  ExportCheck(const lab::Course& course, const lab::Lab& lab, const LabExportOptions& options, LabBundle& bundle)
      : course_(course), lab_(lab), options_(options), bundle_(bundle), scratch_(sandbox::scratch_root()) {
    for (const auto& [path, file] : bundle.files) write_file(scratch_.path() / path, file.bytes);
    exported_ = lab::load_lab(scratch_.path() / "labs" / lab.id);
    exported_.solutions_folder = lab.solutions_folder;
    for (lab::Lab& part : exported_.parts) part.solutions_folder = lab.solutions_folder;
    if (!exported_.fault.empty()) refuse("its exported lab.yaml cannot be read: " + exported_.fault);
  }

  void run() {
    for (const auto& [path, file] : bundle_.files) refuse_revealed_solution(path, file.bytes);
    LabResult stub;
    side_by_side({[&] { stub = real_verdict(lab::submission_in(exported_)); }, [&] { check_model_answer(); }});
    check_stub(stub);
    for (const auto& [path, file] : bundle_.files) refuse_passing_file(path, file.bytes);
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error(fmt::format("cannot export {}: {}", lab_.id, replaced(cause, (scratch_.path() / "").string(), "")));
  }

  std::string shown(const fs::path& path) const { return (course_.folder / path).lexically_normal(); }
  fs::path inside_lab(const fs::path& path) const { return path.lexically_relative(fs::path("labs") / lab_.id); }
  std::string stub_file() const { return (lab_.folder / lab_.files.front()).lexically_normal(); }

  /// Hints and the README show parts of the answer on purpose. The README must only not hold all of it.
  void refuse_revealed_solution(const fs::path& path, const std::string& text) const {
    const fs::path inside = inside_lab(path);
    if (inside == "lab.yaml") return;
    const bool is_shared = *inside.begin() == "..";
    for (const lab::Lab& lab : course_.labs) {
      if (lab.id != lab_.id && (!is_shared || !lab.fault.empty())) continue;
      const std::optional<fs::path> solution = solution_revealed(lab, text);
      if (!solution || (inside == "README.md" && !holds_most_of(text, read_file(*solution)))) continue;
      refuse(fmt::format("{} holds the code of {}, perhaps in a comment or under #if 0. Remove that code", shown(path),
                         solution->lexically_normal().string()));
    }
  }

  /// Finds an answer that does not resemble any shipped solution.
  void refuse_passing_file(const fs::path& path, const std::string& text) const {
    const bool is_cuda =
        lab::has_header_extension(path) || lower_case(path.filename().string()).find(".cu") != std::string::npos;
    if (!is_cuda || contains(lab_.files, inside_lab(path).string()) || !mentions_entry_point(lab_, text)) return;
    const fs::path copy = scratch_.path() / path.parent_path() / "cudalab-candidate.cu";
    write_file(copy, text);
    lab::Submission candidate = lab::submission_in(exported_);
    candidate.files.front() = copy;
    if (real_verdict(candidate).status == LabStatus::pass)
      refuse(fmt::format("{} is an answer that passes. Move it to {}", shown(path), lab_.solutions_folder.string()));
  }

  void check_model_answer() {
    if (!fs::exists(lab_.solutions_folder)) return;
    if (const LabResult result = real_verdict(lab::submission_in(lab_, lab_.solutions_folder));
        result.status != LabStatus::pass) {
      refuse(fmt::format("its model answer does not pass: {}\n`cudalab validate {}` shows more", why_it_fails(result),
                         lab_.id));
    }
    if (const LabResult result = real_verdict(lab::submission_in(exported_, lab_.solutions_folder));
        result.status != LabStatus::pass) {
      refuse("its model answer passes in the course, but not with only the exported files: " + why_it_fails(result));
    }
  }

  void check_stub(const LabResult& stub) {
    if (stub.status == LabStatus::pass) {
      refuse(
          fmt::format("{} passes the lab, so students would be given an answer. Restore the stub, for example with "
                      "`cudalab reset {}`",
                      stub_file(), lab_.id));
    }
    if (!has_verdict(stub)) refuse("its stub cannot be graded: " + stub.problem);
    if (!stub.compilation.succeeded) check_uncompiled_stub();
    if (!options_.accept_stubs) refuse_partial_answer(stub);
    if (stub.score == 0) return;
    std::vector<std::string> passed;
    for (const Check& check : stub.checks) {
      if (check.score > 0) passed.push_back("`" + check.id + "`");
    }
    bundle_.notes.push_back(
        fmt::format("the stub of {} already passes {}, for {} points. Make sure that it is the "
                    "stub, and not a part of the answer",
                    lab_.id, listed(passed), report::points(stub.score, stub.max_score)));
  }

  /// A stub with half of the answer in it looks the same as the stub of a bug-fixing lab. Only its history shows which
  /// it is.
  void refuse_partial_answer(const LabResult& stub) const {
    const std::optional<EarlierStub> earlier = earlier_stub(lab_, options_.earlier_export);
    if (!earlier) return;
    const fs::path folder = scratch_.path() / "earlier stub";
    bool has_changed = false, has_new_answer_code = false;
    for (const auto& [name, before] : earlier->texts) {
      write_file(folder / name, before);
      const std::string now = read_file(lab_.folder / name);
      const fs::path model = lab_.solutions_folder / name;
      has_changed |= !lab::same_code(before, now);
      has_new_answer_code |= fs::exists(model) && has_moved_towards(read_file(model), before, now);
    }
    if (!has_new_answer_code && (!has_changed || stub.score == 0)) return;
    // An earlier stub that does not compile belongs to another version of the lab, and tells nothing about this one.
    const LabResult before = real_verdict(lab::submission_in(exported_, folder));
    if (!before.compilation.succeeded || (!has_new_answer_code && stub.score <= before.score)) return;
    refuse(
        fmt::format("{} gives more of the answer than the stub in {} did. If you were trying an answer, restore the "
                    "stub. If the change is for your students, add --accept-stubs",
                    stub_file(), earlier->source));
  }

  /// A stub does not have to compile, but one typing mistake must not be all that separates it from the answer.
  void check_uncompiled_stub() const {
    const fs::path model = lab_.solutions_folder / lab_.files.front();
    if (fs::exists(model) && holds_most_of(read_file(stub_file()), read_file(model)))
      refuse(stub_file() + " does not compile, and it is nearly the same as the model answer. Restore the stub");
  }

  const lab::Course& course_;
  const lab::Lab& lab_;
  const LabExportOptions& options_;
  LabBundle& bundle_;
  ScratchFolder scratch_;
  lab::Lab exported_;
};

}  // namespace

void check_export(const lab::Course& course, const lab::Lab& lab, const LabExportOptions& options, LabBundle& bundle) {
  ExportCheck(course, lab, options, bundle).run();
}

}  // namespace cudalab::course
