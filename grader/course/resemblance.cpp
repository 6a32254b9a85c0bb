#include "grader/course/resemblance.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <vector>

#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "grader/course/folders.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;

using Tokens = std::vector<std::string_view>;
using Ngrams = std::set<Tokens>;

constexpr std::size_t kNgramTokens = 6;
/// With fewer new n-grams than these, a match can be chance. A student's honest answer comes closer than a stub does.
constexpr std::size_t kFewestForCopy = 60, kFewestForLeak = 20;
constexpr double kMatchingShare = 0.9, kLargeShare = 0.3;

enum class Comments : std::uint8_t { skipped, read_as_code };

Tokens tokens_of(std::string_view text, Comments comments) {
  Tokens tokens;
  while (!text.empty()) {
    std::size_t length =
        std::max<std::size_t>(1, std::find_if_not(text.begin(), text.end(), in_identifier) - text.begin());
    if (text.starts_with("//")) {
      length = comments == Comments::skipped ? text.find('\n') : 2;
    } else if (text.starts_with("/*")) {
      length = comments == Comments::skipped ? std::min(text.find("*/", 2), text.size()) + 2 : 2;
    } else if (std::isgraph(static_cast<unsigned char>(text.front())) != 0) {
      tokens.push_back(text.substr(0, length));
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return tokens;
}

Ngrams ngrams_of(std::string_view text, Comments comments = Comments::skipped) {
  const Tokens tokens = tokens_of(text, comments);
  Ngrams ngrams;
  for (std::size_t end = kNgramTokens; end <= tokens.size(); ++end)
    ngrams.emplace(&tokens[end - kNgramTokens], tokens.data() + end);
  return ngrams;
}

Ngrams new_ngrams(std::string_view solution, std::string_view stub) {
  Ngrams ngrams = ngrams_of(solution);
  for (const Tokens& given : ngrams_of(stub)) ngrams.erase(given);
  return ngrams;
}

std::size_t count_shared(const Ngrams& found, const Ngrams& wanted) {
  return std::count_if(wanted.begin(), wanted.end(), [&](const Tokens& ngram) { return found.contains(ngram); });
}

bool has_most_of(const Ngrams& found, const Ngrams& wanted) {
  return count_shared(found, wanted) >= kMatchingShare * wanted.size();
}

/// Code that was turned into a comment may have had comments of its own, which then stand between its tokens. So the
/// text is also read with only the first `//` of each line, and the marks of block comments, taken away.
bool can_be_read_in(std::string_view text, const Ngrams& wanted) {
  std::string uncommented;
  for (std::string_view line : lines_of(text)) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    uncommented.append(line.substr(line.starts_with("//") ? 2 : 0)) += '\n';
  }
  uncommented = replaced(replaced(uncommented, "/*", " "), "*/", " ");
  Ngrams found = ngrams_of(text);
  found.merge(ngrams_of(text, Comments::read_as_code));
  found.merge(ngrams_of(uncommented));
  return has_most_of(found, wanted);
}

/// The source without the lines from each `#if 0` to its `#else` or `#endif`.
std::string without_disabled_code(std::string_view source) {
  std::string kept;
  int depth = 0;
  for (const std::string_view line : lines_of(source)) {
    const Tokens words = tokens_of(line, Comments::skipped);
    const std::string_view directive = words.size() > 1 && words[0] == "#" ? words[1] : "";
    const bool disables = directive == "if" && words.size() == 3 && (words[2] == "0" || words[2] == "false");
    if (disables || (depth > 0 && directive.starts_with("if"))) ++depth;
    if (depth == 0) kept.append(line) += '\n';
    if ((depth > 0 && directive == "endif") || (depth == 1 && directive == "else")) --depth;
  }
  return kept;
}

/// Whether one becomes the other when each name is replaced by another.
bool same_but_for_names(const Tokens& a, const Tokens& b) {
  std::map<std::string_view, std::string_view> renamed;
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [&](std::string_view x, std::string_view y) {
    return in_identifier(x.front()) && in_identifier(y.front()) ? renamed.try_emplace(x, y).first->second == y : x == y;
  });
}

bool is_copy(std::string_view source, std::string_view solution, std::string_view stub) {
  if (without_spaces(source) == without_spaces(solution)) return true;
  const Ngrams telling = new_ngrams(solution, stub);
  return telling.size() >= kFewestForCopy &&
         (has_most_of(ngrams_of(source), telling) ||
          same_but_for_names(tokens_of(solution, Comments::skipped), tokens_of(source, Comments::skipped)));
}

/// The files that lie directly in the lab's solutions folder.
std::vector<fs::path> solution_files(const lab::Lab& lab) {
  if (!fs::is_directory(lab.solutions_folder)) return {};
  std::vector<fs::path> files = entries_of(lab.solutions_folder);
  std::erase_if(files, [](const fs::path& file) { return !fs::is_regular_file(file); });
  return files;
}

}  // namespace

std::string solution_copied(const lab::Lab& lab, std::string_view source) {
  for (const fs::path& file : solution_files(lab)) {
    if (file.extension() == ".cu" && is_copy(source, read_file(file), read_file(lab.folder / lab.files.front()))) {
      return "solutions/" + lab.id + "/" + file.filename().string();
    }
  }
  return {};
}

std::optional<fs::path> solution_revealed(const lab::Lab& lab, std::string_view text) {
  std::string stubs;
  for (const std::string& name : lab.files) stubs += without_disabled_code(read_file(lab.folder / name));
  for (const fs::path& file : solution_files(lab)) {
    if (file.extension() != ".cu" && !contains(lab.files, file.filename().string())) continue;
    const std::string solution = read_file(file);
    const Ngrams telling = new_ngrams(solution, stubs);
    if (telling.size() >= kFewestForLeak && can_be_read_in(text, telling)) return file;
  }
  return std::nullopt;
}

bool has_moved_towards(std::string_view solution, std::string_view before, std::string_view now) {
  const Ngrams lacking = new_ngrams(solution, before);
  const std::size_t gained = count_shared(ngrams_of(now), lacking);
  return gained >= kFewestForLeak && gained >= kLargeShare * lacking.size();
}

bool holds_most_of(std::string_view text, std::string_view code) {
  const Ngrams wanted = ngrams_of(code);
  return !wanted.empty() && can_be_read_in(text, wanted);
}

}  // namespace cudalab::course
