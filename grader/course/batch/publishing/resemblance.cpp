#include "grader/course/batch/publishing/resemblance.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <vector>

#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "grader/course/batch/intake/roster.hpp"

namespace cudalab::course {
namespace {

using Tokens = std::vector<std::string_view>;

constexpr std::size_t kPhraseTokens = 6;
constexpr std::size_t kFewestOwnPhrases = 60;
constexpr double kCopiedShare = 0.9;

Tokens tokens_of(std::string_view text) {
  Tokens tokens;
  while (!text.empty()) {
    std::size_t length =
        std::max<std::size_t>(1, std::find_if_not(text.begin(), text.end(), in_identifier) - text.begin());
    if (text.starts_with("//")) {
      length = text.find('\n');
    } else if (text.starts_with("/*")) {
      length = std::min(text.find("*/", 2), text.size()) + 2;
    } else if (std::isgraph(static_cast<unsigned char>(text.front())) != 0) {
      tokens.push_back(text.substr(0, length));
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return tokens;
}

std::set<Tokens> phrases_of(const Tokens& tokens) {
  std::set<Tokens> phrases;
  for (std::size_t end = kPhraseTokens; end <= tokens.size(); ++end)
    phrases.emplace(&tokens[end - kPhraseTokens], tokens.data() + end);
  return phrases;
}

/// Whether one becomes the other when each name is given another.
bool same_but_for_names(const Tokens& a, const Tokens& b) {
  std::map<std::string_view, std::string_view> renamed;
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [&](std::string_view x, std::string_view y) {
    return in_identifier(x.front()) && in_identifier(y.front()) ? renamed.try_emplace(x, y).first->second == y : x == y;
  });
}

std::string without_space(std::string_view text) {
  std::string kept(text);
  std::erase_if(kept, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return kept;
}

bool is_copy(std::string_view source, std::string_view solution, std::string_view stub) {
  if (without_space(source) == without_space(solution)) return true;
  const Tokens theirs = tokens_of(source), ours = tokens_of(solution);
  std::set<Tokens> own = phrases_of(ours);
  for (const Tokens& given : phrases_of(tokens_of(stub))) own.erase(given);
  if (own.size() < kFewestOwnPhrases) return false;
  const std::set<Tokens> used = phrases_of(theirs);
  const auto shared =
      std::count_if(own.begin(), own.end(), [&](const Tokens& phrase) { return used.contains(phrase); });
  return shared >= kCopiedShare * own.size() || same_but_for_names(ours, theirs);
}

}  // namespace

std::string solution_copied(const lab::Lab& lab, std::string_view source) {
  if (!std::filesystem::is_directory(lab.solutions_folder)) return {};
  const std::string stub = read_file(lab.folder / lab.files.front());
  for (const std::filesystem::path& file : entries_of(lab.solutions_folder)) {
    if (file.extension() == ".cu" && is_copy(source, read_file(file), stub)) {
      return "solutions/" + lab.id + "/" + file.filename().string();
    }
  }
  return {};
}

}  // namespace cudalab::course
