#pragma once

#include <string>
#include <vector>

/// What `cudalab explain` knows: the sections of the installed manual that explain one word each.
namespace cudalab::manual {

struct Topic {
  std::string name;      ///< Such as "bank-conflict".
  std::string heading;   ///< Such as "error[stream-race]" or "bank conflict".
  std::string markdown;  ///< The section, without its heading.
};

/// The topics of one page of the manual.
struct Chapter {
  std::string title;  ///< Such as "Kinds of finding".
  std::vector<Topic> topics;
};

/// The kinds of finding, the glossary, and the rules that labs use.
std::vector<Chapter> chapters();

/// The topic that `words` name. Letter case, spaces in place of hyphens and plurals do not matter, and the label of a
/// finding, such as "error[leak]", works too. Throws Error, with the nearest name, when there is none.
Topic topic_named(const std::string& words);

}  // namespace cudalab::manual
