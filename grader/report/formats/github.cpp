#include "grader/report/formats/github.hpp"

#include <fmt/format.h>

#include <cctype>

#include "framework/support/digest.hpp"
#include "framework/support/text.hpp"
#include "grader/report/abridged.hpp"
#include "grader/report/text/safe_text.hpp"
#include "grader/report/text/terminal.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::report {
namespace {

class Annotations {
 public:
  explicit Annotations(const std::filesystem::path& repository) : repository_(repository) {}

  void add(std::string_view level, std::string_view title, std::string_view message, const SourceLine& at = {}) {
    text_ += fmt::format("::{} title={}", level, property(title));
    if (at.known()) {
      const std::filesystem::path file = std::filesystem::absolute(at.file).lexically_normal();
      text_ += fmt::format(",file={},line={}", property(file.lexically_proximate(repository_).string()), at.line);
    }
    text_ += fmt::format("::{}\n", data(message));
  }

  const std::string& text() const { return text_; }

 private:
  static std::string data(std::string_view text) {
    return replaced(replaced(printable(text), "%", "%25"), "\n", "%0A");
  }
  static std::string property(std::string_view text) { return replaced(replaced(data(text), ":", "%3A"), ",", "%2C"); }

  const std::filesystem::path& repository_;
  std::string text_;
};

std::string with_help(const std::string& message, const std::string& help) {
  return help.empty() ? message : message + "\nhelp: " + help;
}

void annotate_code(Annotations& annotations, const LabResult& lab) {
  const Compilation compilation = abridged(lab.compilation);
  for (const compile::Diagnostic& diagnostic : compilation.diagnostics) {
    annotations.add(diagnostic.is_error ? "error" : "warning", lab.id + ": compiler", diagnostic.message,
                    diagnostic.at);
  }
  if (const std::size_t more = lab.compilation.diagnostics.size() - compilation.diagnostics.size(); more > 0) {
    annotations.add("notice", lab.id + ": compiler", left_out_note(more, "compiler message"));
  }
  const auto [findings, left_out] = abridged(lab.findings);
  for (const std::string& note : left_out) annotations.add("notice", lab.id + ": findings", note);
  for (const Finding& finding : findings) {
    std::string message = finding.message;
    SourceLine first;
    for (const FindingLocation& location : finding.locations) {
      if (!location.at.known()) continue;
      if (!first.known()) first = location.at;
      message += fmt::format("\n{}  {}", location_text(location.at), location.note);
    }
    annotations.add(severity_of(finding) == Severity::error ? "error" : "warning",
                    fmt::format("{}: {}", lab.id, name_of(finding.kind)), with_help(message, finding.help), first);
  }
}

void annotate_checks(Annotations& annotations, const LabResult& lab) {
  if (lab.status == LabStatus::missing) annotations.add("error", lab.id + ": missing", lab.problem);
  if (lab.status != LabStatus::pass && lab.status != LabStatus::fail) return;
  for (const Check& check : lab.checks) {
    if (check.passed || check.skipped) continue;
    annotations.add(check.optional ? "warning" : "error", lab.id + ": " + check.title,
                    with_help(abridged(check).message, check.help),
                    check.lines.empty() ? SourceLine{} : check.lines.front());
  }
}

std::string markdown_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : printable_line(text)) {
    if (std::ispunct(static_cast<unsigned char>(letter)) != 0) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

/// Its fence is longer than any run of backticks in the text, so the text cannot close it.
std::string code_block(const std::string& text) {
  std::size_t longest = 2, run = 0;
  for (const char letter : text) {
    run = letter == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return fmt::format("{0}text\n{1}{2}{0}\n", std::string(longest + 1, '`'), text, text.ends_with('\n') ? "" : "\n");
}

}  // namespace

std::string github_annotations(const Result& result, const std::filesystem::path& repository) {
  Annotations annotations(repository);
  for (const LabResult& lab : result.labs) {
    if (needs_staff(lab.status)) annotations.add("error", lab.id + ": needs staff", staff_notice(lab));
  }
  for (const LabResult& lab : result.labs) annotate_code(annotations, lab);
  for (const LabResult& lab : result.labs) annotate_checks(annotations, lab);
  annotations.add("notice", "cudalab", summary_of(result));
  return annotations.text();
}

std::string github_summary(const Result& result) {
  constexpr std::size_t kBudget = 300'000;  // Text of nothing but backticks is three times as long in its fences.
  std::string text = fmt::format("## {}\n\n| Lab | Status | Points |\n| --- | --- | --- |\n", summary_of(result));
  for (const LabResult& lab : result.labs) {
    text += fmt::format("| {} | {}{} | {} |\n", markdown_escaped(lab.id), status_name(lab.status),
                        needs_staff(lab.status) ? ", **needs staff**" : "", points(lab));
  }
  for (const LabResult& lab : result.labs) {
    text += fmt::format("\n<details{}><summary>{}</summary>\n\n{}\n</details>\n",
                        lab.status == LabStatus::pass ? "" : " open", markup_escaped(printable_line(lab.id)),
                        code_block(shortened(terminal_report(lab, {.columns = 100}), kBudget / result.labs.size())));
  }
  return text;
}

std::string without_workflow_commands(const std::string& log) {
  // The token that ends the pause is the log's digest, so the log cannot contain it.
  return fmt::format("::stop-commands::{0}\n{1}::{0}::\n", Digest().add(log).hex(), log);
}

}  // namespace cudalab::report
