#include "grader/manual/topics.hpp"

#include <fmt/format.h>

#include <array>
#include <optional>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"
#include "framework/trace/finding_kind.hpp"

namespace cudalab::manual {
namespace {

struct ManualPage {
  std::string_view file, title;
  std::string (*heading_of)(const std::string& name);
};

std::string finding_heading(const std::string& name) {
  const std::optional<FindingKind> kind = finding_kind_named(name);
  return kind ? fmt::format("{}[{}]", name_of(default_severity(*kind)), name) : name;
}

constexpr std::array kPages{
    ManualPage{"findings.md", "Kinds of finding", finding_heading},
    ManualPage{"glossary.md", "Words", [](const std::string& name) { return replaced(name, "-", " "); }},
    ManualPage{"rules.md", "Rules that labs use", [](const std::string& name) { return "the rule " + name; }}};

bool is_topic_name(std::string_view heading) {
  return !heading.empty() && heading.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
}

/// A topic is a section whose heading is one lower-case word, perhaps with hyphens. It ends at the next heading of its
/// own level or a higher one.
std::vector<Topic> topics_of(const ManualPage& page) {
  const std::string text = replaced(read_file(manual_page(page.file)), "\r\n", "\n");
  std::vector<Topic> topics;
  std::size_t topic_level = 0;  // Zero outside a topic.
  bool in_code = false;
  for (const std::string_view line : lines_of(text)) {
    if (line.starts_with("```")) in_code = !in_code;
    const std::size_t level = line.find_first_not_of('#');
    const bool is_heading = !in_code && level > 0 && level < line.size() && line[level] == ' ';
    if (is_heading && (topic_level == 0 || level <= topic_level)) {
      const std::string name = replaced(line.substr(level + 1), "`", "");
      topic_level = is_topic_name(name) ? level : 0;
      if (topic_level != 0) topics.push_back({.name = name, .heading = page.heading_of(name)});
    } else if (topic_level != 0) {
      topics.back().markdown.append(line).append("\n");
    }
  }
  return topics;
}

/// "Bank  Conflicts?" becomes "bank-conflicts", and "error[leak]:" becomes "leak".
std::string spelled_as_name(std::string_view words) {
  if (const std::size_t bracket = words.find('['); bracket != std::string_view::npos) words.remove_prefix(bracket);
  std::string name;
  for (const char letter : lower_case(words)) {
    if (in_identifier(letter) && letter != '_') {
      name += letter;
    } else if (!name.empty() && name.back() != '-') {
      name += '-';
    }
  }
  if (name.ends_with('-')) name.pop_back();
  return name;
}

/// British and American spellings of a word give the same text here.
std::string in_one_spelling(const std::string& name) { return replaced(replaced(name, "z", "s"), "lled", "led"); }

bool is_form_of(const std::string& word, const std::string& name) {
  const std::string given = in_one_spelling(word), singular = in_one_spelling(name);
  return given == singular || given == singular + "s" || given == singular + "es" ||
         (singular.ends_with('y') && given == singular.substr(0, singular.size() - 1) + "ies");
}

}  // namespace

std::vector<Chapter> chapters() {
  std::vector<Chapter> all;
  all.reserve(kPages.size());
  for (const ManualPage& page : kPages) all.push_back({std::string(page.title), topics_of(page)});
  return all;
}

Topic topic_named(const std::string& words) {
  constexpr std::size_t kStemLetters = 6;  // So that "coalesce" finds "coalescing".
  constexpr std::size_t kMostMentions = 6;
  const std::string wanted = spelled_as_name(words);
  std::vector<std::string> names, mentions;
  for (const Chapter& chapter : chapters()) {
    for (const Topic& topic : chapter.topics) {
      if (is_form_of(wanted, topic.name)) return topic;
      names.push_back(topic.name);
      if (mentions.size() < kMostMentions && topic.markdown.find('`' + words) != std::string::npos) {
        mentions.push_back('`' + topic.name + '`');
      }
    }
  }
  std::optional<std::string> nearest = nearest_word(wanted, names);
  if (!nearest) nearest = nearest_word(wanted.substr(0, kStemLetters), names);
  std::string advice = "`cudalab explain` lists all entries";
  if (nearest) advice = fmt::format("did you mean `{}`?", *nearest);
  if (!mentions.empty()) advice = (nearest ? advice + " It" : "it") + " is mentioned under " + listed(mentions);
  throw Error(fmt::format("the manual has no entry for `{}`; {}", words, advice));
}

}  // namespace cudalab::manual
