#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "framework/support/utf8.hpp"
#include "framework/support/yaml/node.hpp"
#include "framework/support/yaml/yaml.hpp"

namespace cudalab::yaml {
namespace {

/// Builds the tree from yaml-cpp's events, as its own tree hides repeated keys and aliases.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view source, const std::string& file, const DocumentLimits& limits)
      : source_(source), file_(file), limits_(limits) {}

  std::shared_ptr<const Node> root() const { return root_ ? root_ : std::make_shared<Node>(); }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (root_ && open_.empty()) return;  // A `---` that ends the file.
    add(std::make_shared<Node>(), mark.line + 1, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const int line = mark.line + 1;
    if (++aliases_ > limits_.aliases)
      fail(line, fmt::format("the file has more than {} aliases, which is the limit", limits_.aliases));
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) fail(line, "this alias is inside the value that it names");
    count(found->second->weight - 1, line);
    add(found->second, line, YAML::NullAnchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    refuse_tag(tag, mark);
    refuse_other_encoding(text, mark);
    if (tag == "?") refuse_lost_directive(text, mark);
    add(std::make_shared<Node>(Node{Node::Form::scalar, text}), mark.line + 1, anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(Node::Form::list, mark, tag, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Node::Form::map, mark, tag, anchor);
  }
  void OnMapEnd() override { close(); }

  [[noreturn]] void fail(int line, std::string_view cause) const {
    throw Error(fmt::format("{}:{}: {}", file_, line, cause));
  }

 private:
  struct Open {
    std::shared_ptr<Node> node;
    int line = 0;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::map<std::string, int> key_lines;
    bool awaits_value = false;
  };

  void refuse_tag(const std::string& tag, const YAML::Mark& mark) const {
    if (tag.size() > 1 && tag.front() == '!') {
      fail(mark.line + 1, fmt::format("YAML reads `{}` as a tag; put the value in quotes", tag));
    }
  }

  /// yaml-cpp also gives two of YAML's escapes as single bytes.
  void refuse_other_encoding(const std::string& text, const YAML::Mark& mark) const {
    if (valid_utf8(text) == text) return;
    fail(mark.line + 1, R"(this text is not UTF-8: save the file as UTF-8, and write any \_ as \xa0 and \N as \x85)");
  }

  /// A hint about C++ may contain a word such as #pragma. Unless the text is quoted, YAML would silently end it there.
  void refuse_lost_directive(const std::string& text, const YAML::Mark& mark) const {
    const std::string_view around = source_.substr(std::min<std::size_t>(mark.pos, source_.size()), text.size() + 16);
    for (const char* directive : {" #pragma", " #include", " #define"}) {
      if (around.find(text + directive) == std::string_view::npos) continue;
      fail(mark.line + 1,
           fmt::format("YAML reads `{}` as the start of a comment; put the text in quotes", directive + 1));
    }
  }

  void count(std::size_t values, int line) {
    values_ += values;
    if (values_ > limits_.values) {
      fail(line, fmt::format("the file has more than {} values once aliases are expanded, which is the limit",
                             limits_.values));
    }
  }

  void open(Node::Form form, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
    refuse_tag(tag, mark);
    if (open_.size() == limits_.depth) {
      fail(mark.line + 1, fmt::format("values are nested more than {} deep, which is the limit", limits_.depth));
    }
    open_.push_back({std::make_shared<Node>(Node{form}), mark.line + 1, anchor});
  }

  void close() {
    const Open done = std::move(open_.back());
    open_.pop_back();
    add(done.node, done.line, done.anchor);
  }

  void add(const std::shared_ptr<const Node>& node, int line, YAML::anchor_t anchor) {
    count(1, line);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      if (root_) fail(line, "a second document starts here; remove the `---` before it");
      root_ = node;
      return;
    }
    Open& parent = open_.back();
    parent.node->weight += node->weight;
    if (parent.node->form == Node::Form::list) {
      parent.node->children.push_back({"", line, node});
    } else if (std::exchange(parent.awaits_value, !parent.awaits_value)) {
      parent.node->children.back().node = node;
    } else {
      add_key(parent, *node, line);
    }
  }

  void add_key(Open& map, const Node& key, int line) const {
    if (key.form != Node::Form::scalar) fail(line, "a key must be a plain word");
    const auto [first, is_new] = map.key_lines.emplace(key.text, line);
    if (!is_new) fail(line, fmt::format("`{}` is given twice, first at line {}", key.text, first->second));
    map.node->children.push_back({key.text, line, nullptr});
  }

  std::string_view source_;
  const std::string& file_;
  const DocumentLimits& limits_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, std::shared_ptr<const Node>> anchors_;
  std::shared_ptr<const Node> root_;
  std::size_t aliases_ = 0, values_ = 0;
};

void check_size(std::uintmax_t bytes, const std::string& file, const DocumentLimits& limits) {
  if (bytes > limits.bytes)
    throw Error(fmt::format("{}: the file is larger than {} bytes, which is the limit", file, limits.bytes));
}

std::string explain_syntax(const std::string& problem) {
  if (problem == YAML::ErrorMsg::MAP_VALUE) {
    return "YAML does not expect a `:` here; check the indentation, and put text that holds `: ` in quotes";
  }
  if (problem == YAML::ErrorMsg::END_OF_MAP || problem == YAML::ErrorMsg::END_OF_SEQ) {
    return "this line does not fit the ones above it; check its indentation (spaces, never tabs) and its quotes";
  }
  if (problem == YAML::ErrorMsg::END_OF_MAP_FLOW) return "a `{` at or above this line is never closed";
  if (problem == YAML::ErrorMsg::END_OF_SEQ_FLOW) return "a `[` at or above this line is never closed";
  return "not valid YAML: " + problem;
}

/// Names an invisible character that may be the cause, on the line that yaml-cpp reports or the one before it.
std::string unseen_cause(const std::string& text, int blamed_line) {
  const std::vector<std::string_view> lines = lines_of(text);
  for (int number = std::max(blamed_line - 1, 0); number <= blamed_line && number < std::ssize(lines); ++number) {
    const std::string_view line = lines[number];
    const auto has = [&](std::string_view part) { return fmt::format(". Line {} has {}", number + 1, part); };
    if (line.find('\t') < line.find_first_not_of(" \t")) return has("a tab in its indentation: use spaces");
    if (line.find("\u00a0") != std::string::npos) return has("a no-break space: type an ordinary one");
    if (line.find('\r') < line.size() - 1) return has("carriage returns alone: save the file with LF line ends");
  }
  return "";
}

}  // namespace

Value parse(const std::string& text, const std::string& file, const DocumentLimits& limits) {
  check_size(text.size(), file, limits);
  TreeBuilder builder(text, file, limits);
  std::istringstream stream(text);
  try {
    YAML::Parser parser(stream);
    // Two are enough to report a second document, and yaml-cpp yields empty ones for ever at a stray comma.
    for (int document = 0; document < 2; ++document) parser.HandleNextDocument(builder);
    if (parser) throw Error(file + ": not valid YAML: something follows the end of the document");
  } catch (const YAML::Exception& problem) {
    builder.fail(problem.mark.line + 1, explain_syntax(problem.msg) + unseen_cause(text, problem.mark.line));
  }
  return {builder.root(), std::make_shared<std::string>(file), "", 1};
}

Value load(const std::filesystem::path& file, const DocumentLimits& limits) {
  std::error_code unknown;
  const std::uintmax_t bytes = std::filesystem::file_size(file, unknown);
  if (!unknown) check_size(bytes, file.string(), limits);
  return parse(read_file(file), file.string(), limits);
}

}  // namespace cudalab::yaml
