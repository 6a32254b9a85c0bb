#include "grader/report/formats/csv.hpp"

#include <regex>
#include <set>

#include "framework/support/text.hpp"
#include "grader/report/text/safe_text.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::report {
namespace {

bool starts_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\n");
  if (first == std::string_view::npos) return false;
  const bool negative_number = text[0] == '-' && text.find_first_not_of("0123456789.", 1) == std::string_view::npos;
  return !negative_number && std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

std::string csv_field(std::string_view bytes, bool is_verbatim) {
  std::string text = printable(bytes);
  if (!is_verbatim && starts_formula(text)) text.insert(0, "'");
  // Spreadsheets in some languages split at semicolons or tabs.
  if (text.find_first_of(",;\"\n\t") == std::string::npos) return text;
  return '"' + replaced(text, "\"", "\"\"") + '"';
}

/// The lab's points, or nothing when it needs staff: that must not read as a zero.
std::string csv_score(const LabResult& lab) { return needs_staff(lab.status) ? "" : points(lab.score); }

}  // namespace

std::string csv_row(const std::vector<std::string>& fields, std::optional<std::size_t> verbatim) {
  std::string row;
  for (std::size_t i = 0; i < fields.size(); ++i) row += (i == 0 ? "" : ",") + csv_field(fields[i], verbatim == i);
  return row + "\r\n";
}

std::string csv_report(const Result& result) {
  std::string text(kCsvHeader);
  for (const LabResult& lab : result.labs) {
    std::string failed;
    for (const Check& check : lab.checks) {
      if (!check.passed && !check.skipped && !needs_staff(lab.status)) failed += (failed.empty() ? "" : " ") + check.id;
    }
    text += csv_row({lab.id, std::string(status_name(lab.status)), csv_score(lab), points(lab.max_score),
                     needs_staff(lab.status) ? "yes" : "no", failed, lab.problem});
  }
  return text;
}

bool is_csv_report(std::string_view text) {
  // No field of ours holds a carriage return, so each one ends a row. A lab comes once: several reports joined into one
  // file are someone's own work.
  static const std::regex kRowStart("(.+?),(pass|fail|unsupported|missing|error),[0-9.]*,[0-9.]+,(yes|no),");
  constexpr std::size_t kLongestRowStart = 400;
  std::set<std::string> labs;
  for (text.remove_prefix(kCsvHeader.size()); !text.empty();) {
    const std::size_t end = text.find("\r\n");
    const std::string start(text.substr(0, std::min(end, kLongestRowStart)));
    std::smatch fields;
    if (end == std::string_view::npos ||
        !std::regex_search(start, fields, kRowStart, std::regex_constants::match_continuous) ||
        !labs.insert(fields.str(1)).second) {
      return false;
    }
    text.remove_prefix(end + 2);
  }
  return true;
}

}  // namespace cudalab::report
