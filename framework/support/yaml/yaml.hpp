#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// A checked reader for YAML that people write. Every mistake is an Error of the form "FILE:LINE: cause".
namespace cudalab::yaml {

struct Node;
class Fields;

/// One value of a document. Each reader throws when the value has another form.
class Value {
 public:
  Value(std::shared_ptr<const Node> node, std::shared_ptr<const std::string> file, std::string key, int line);

  bool is_empty() const;  ///< Nothing follows its key, or `~` or `null` does.
  bool is_scalar() const;
  bool is_list() const;
  bool is_map() const;

  const std::string& text() const;
  /// Finite.
  double number() const;
  std::int64_t integer(std::int64_t least = std::numeric_limits<std::int64_t>::min(),
                       std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;
  bool flag() const;
  /// Text that is one of `allowed`.
  const std::string& word(const std::vector<std::string>& allowed) const;

  /// A list's items. Any other value stands for a list of one, and an empty value for a list of none.
  std::vector<Value> items() const;
  /// The values of a map whose keys the author chooses, in order. An empty value is an empty map.
  std::vector<Value> entries() const;
  /// A map with no key but `keys`.
  Fields fields(const std::vector<std::string>& keys) const;

  /// An empty value under `key` at this one's place, for a word that is short for `word: {}`.
  Value as_bare_key(std::string key) const;

  /// The key that it stands under. A list's items have the list's.
  const std::string& key() const { return key_; }
  int line() const { return line_; }
  /// "FILE:LINE".
  std::string location() const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  [[noreturn]] void fail_form(std::string_view wanted) const;

  std::shared_ptr<const Node> node_;
  std::shared_ptr<const std::string> file_;
  std::string key_;
  int line_;
};

/// A map whose keys have been checked.
class Fields {
 public:
  std::optional<Value> find(std::string_view key) const;
  /// Throws when the key is absent.
  Value at(std::string_view key) const;
  /// These keys, and those of `defaults` that are not among them.
  Fields with_defaults(const Fields& defaults) const;

 private:
  friend class Value;
  explicit Fields(Value map) : map_(std::move(map)), entries_(map_.entries()) {}

  Value map_;
  std::vector<Value> entries_;
};

struct DocumentLimits {
  std::size_t bytes = 1 << 20;
  std::size_t depth = 32;
  std::size_t aliases = 1000;
  std::size_t values = 200'000;  ///< With each alias counted as all that it stands for.
};

/// One document. A key that a map repeats is a mistake. `file` is only shown in messages.
Value parse(const std::string& text, const std::string& file, const DocumentLimits& limits = {});
Value load(const std::filesystem::path& file, const DocumentLimits& limits = {});

/// Throws if the key `format` gives another number. Call it before `fields`, because a later format may have keys that
/// this version would call unknown.
void require_format(const Value& document, int format);

/// "did you mean `size`?", or the whole choice when nothing in it is near `word`.
std::string suggestion(std::string_view word, const std::vector<std::string>& allowed);

}  // namespace cudalab::yaml
