#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "framework/support/error.hpp"
#include "framework/support/text.hpp"
#include "framework/support/yaml/node.hpp"
#include "framework/support/yaml/yaml.hpp"

namespace cudalab::yaml {
namespace {

template <class Number>
std::optional<Number> number_in(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (problem != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace

std::string suggestion(std::string_view word, const std::vector<std::string>& allowed) {
  if (allowed.empty()) return "none is allowed here";
  if (const auto nearest = nearest_word(word, allowed)) return fmt::format("did you mean `{}`?", *nearest);
  std::vector<std::string> quoted;
  quoted.reserve(allowed.size());
  for (const std::string& choice : allowed) quoted.push_back(fmt::format("`{}`", choice));
  return "use " + listed(quoted, "or");
}

Value::Value(std::shared_ptr<const Node> node, std::shared_ptr<const std::string> file, std::string key, int line)
    : node_(std::move(node)), file_(std::move(file)), key_(std::move(key)), line_(line) {}

bool Value::is_empty() const { return node_->form == Node::Form::empty; }
bool Value::is_scalar() const { return node_->form == Node::Form::scalar; }
bool Value::is_list() const { return node_->form == Node::Form::list; }
bool Value::is_map() const { return node_->form == Node::Form::map; }

const std::string& Value::text() const {
  if (!is_scalar()) fail_form("text");
  return node_->text;
}

double Value::number() const {
  const auto number = number_in<double>(node_->text);
  if (!number || !std::isfinite(*number)) fail_form("a number");
  return *number;
}

std::int64_t Value::integer(std::int64_t least, std::int64_t most) const {
  const auto number = number_in<std::int64_t>(node_->text);
  if (!number) fail_form("a whole number");
  if (*number < least) fail_form(fmt::format("at least {}", least));
  if (*number > most) fail_form(fmt::format("at most {}", most));
  return *number;
}

bool Value::flag() const {
  if (contains({"true", "True", "TRUE", "yes", "on"}, node_->text)) return true;
  if (contains({"false", "False", "FALSE", "no", "off"}, node_->text)) return false;
  fail_form("true or false");
}

const std::string& Value::word(const std::vector<std::string>& allowed) const {
  if (!contains(allowed, text())) {
    fail(fmt::format("`{}` cannot be `{}`; {}", key_, text(), suggestion(text(), allowed)));
  }
  return text();
}

std::vector<Value> Value::items() const {
  if (!is_list() && !is_empty()) return {*this};
  std::vector<Value> items;
  items.reserve(node_->children.size());
  for (const Node::Child& child : node_->children) items.emplace_back(child.node, file_, key_, child.line);
  return items;
}

std::vector<Value> Value::entries() const {
  if (!is_map() && !is_empty()) fail_form("a map of `key: value`");
  std::vector<Value> entries;
  entries.reserve(node_->children.size());
  for (const Node::Child& child : node_->children) entries.emplace_back(child.node, file_, child.key, child.line);
  return entries;
}

Fields Value::fields(const std::vector<std::string>& keys) const {
  Fields fields(*this);
  for (const Value& entry : fields.entries_) {
    if (contains(keys, entry.key())) continue;
    if (!entry.is_empty() && fields.entries_.size() == 1 && !nearest_word(entry.key(), keys)) {
      entry.fail(fmt::format("unknown key `{}`; {}, or put text that holds `: ` in quotes", entry.key(),
                             suggestion(entry.key(), keys)));
    }
    const bool is_remnant = entry.is_empty() && !nearest_word(entry.key(), keys);
    entry.fail(fmt::format("unknown key `{}`; {}", entry.key(),
                           is_remnant ? "put a space after each `:`, and between { } quote a value that holds a comma"
                                      : suggestion(entry.key(), keys)));
  }
  return fields;
}

Value Value::as_bare_key(std::string key) const { return {std::make_shared<Node>(), file_, std::move(key), line_}; }

std::string Value::location() const { return fmt::format("{}:{}", *file_, line_); }

void Value::fail(std::string_view cause) const { throw Error(fmt::format("{}: {}", location(), cause)); }

void Value::fail_form(std::string_view wanted) const {
  std::string found = fmt::format("`{}`", node_->text);
  if (is_empty()) found = "empty";
  if (is_list()) found = "a list";
  if (is_map()) found = wanted == "text" ? "a map; put text that holds `: ` in quotes" : "a map";
  fail(fmt::format("{} must be {}, but is {}", key_.empty() ? "the file" : fmt::format("`{}`", key_), wanted, found));
}

std::optional<Value> Fields::find(std::string_view key) const {
  for (const Value& entry : entries_) {
    if (entry.key() == key) return entry;
  }
  return std::nullopt;
}

Fields Fields::with_defaults(const Fields& defaults) const {
  Fields all = *this;
  all.entries_.insert(all.entries_.end(), defaults.entries_.begin(), defaults.entries_.end());
  return all;
}

Value Fields::at(std::string_view key) const {
  if (auto value = find(key)) return *value;
  if (map_.key().empty()) map_.fail(fmt::format("the key `{}` is missing", key));
  map_.fail(fmt::format("`{}` needs the key `{}`", map_.key(), key));
}

void require_format(const Value& document, int format) {
  for (const Value& entry : document.entries()) {
    if (entry.key() != "format" || entry.integer(1) == format) continue;
    entry.fail(
        fmt::format("only a newer cudalab can read `format: {}`; this one reads `format: {}`", entry.text(), format));
  }
}

}  // namespace cudalab::yaml
