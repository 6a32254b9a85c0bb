#include "framework/debugger/symbols/source_names.hpp"

#include <algorithm>

#include "framework/support/text.hpp"

namespace cudalab::debugger {
namespace {

/// Comments and the insides of strings become spaces, so that lines and columns stay.
std::string code_only(std::string_view source) {
  std::string text(without_byte_order_mark(source));
  const auto blank = [&](std::size_t begin, std::size_t end) {
    end = std::min(end, text.size());
    std::replace_if(
        text.data() + begin, text.data() + end, [](char c) { return c != '\n'; }, ' ');
    return end - 1;
  };
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.compare(i, 2, "//") == 0) {
      i = blank(i, text.find('\n', i));
    } else if (text.compare(i, 2, "/*") == 0) {
      i = blank(i, std::min(text.find("*/", i + 2), text.size()) + 2);
    } else if (text[i] == '"' && (i == 0 || text[i - 1] != '\'')) {
      std::size_t end = i + 1;
      while (end < text.size() && text[end] != '"' && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
      i = blank(i + 1, end) + 1;
    }
  }
  return text;
}

/// Takes the name at the start of `text`, after any spaces.
std::string take_name(std::string_view& text) {
  const auto* const begin = std::find_if(text.begin(), text.end(), [](char c) { return c != ' ' && c != '\t'; });
  const auto* const end = std::find_if_not(begin, text.end(), in_identifier);
  text.remove_prefix(end - text.begin());
  return {begin, end};
}

std::string last_name(std::string_view text) {
  const std::string words = trimmed(text);
  return {std::find_if_not(words.rbegin(), words.rend(), in_identifier).base(), words.end()};
}

/// Splits at the commas outside brackets, up to the first closing bracket that was not opened.
std::vector<std::string> list_items(std::string_view text, std::string_view opening, std::string_view closing) {
  std::vector<std::string> items(1);
  int depth = 0;
  for (const char c : text) {
    depth += int{opening.find(c) != std::string_view::npos} - int{closing.find(c) != std::string_view::npos};
    if (depth < 0) break;
    if (c == ',' && depth == 0) {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  for (std::string& item : items) item = trimmed(item);
  return items;
}

void define_in(Macros& macros, const std::string& name, Macro macro) {
  const auto [entry, is_new] = macros.try_emplace(name, macro);
  entry->second.ambiguous |= !is_new && entry->second.body != macro.body;
}

}  // namespace

SourceNames::SourceNames(const std::map<std::string, std::string>& texts, const std::vector<std::string>& defines) {
  for (const auto& [file, text] : texts) {
    const std::string code = code_only(replaced(text, "\r\n", "\n"));
    for (const std::string_view line : lines_of(code)) lines_[file].emplace_back(line);
    std::vector<bool> braces;  // Whether each open one belongs to a namespace.
    const std::string joined = replaced(code, "\\\n", " ");
    for (const std::string_view whole : lines_of(joined)) {
      const std::string line = trimmed(whole);
      if (line.starts_with('#')) {
        std::string_view rest = std::string_view(line).substr(1);
        if (take_name(rest) == "define") read_macro(rest);
        continue;
      }
      if (std::find(braces.begin(), braces.end(), false) == braces.end()) read_constants(line);
      for (const char c : line) {
        if (c == '{') braces.push_back(line.starts_with("namespace"));
        if (c == '}' && !braces.empty()) braces.pop_back();
      }
    }
  }
  for (const std::string& define : defines) {
    const std::size_t equals = define.find('=');
    macros_[define.substr(0, equals)] = {.body = equals == std::string::npos ? "1" : define.substr(equals + 1)};
  }
}

void SourceNames::read_macro(std::string_view definition) {
  const std::string name = take_name(definition);
  Macro macro;
  if (const std::size_t end = definition.find(')'); definition.starts_with('(') && end != std::string_view::npos) {
    macro.parameters = list_items(definition.substr(1), "(", ")");
    definition.remove_prefix(end + 1);
  }
  macro.body = trimmed(definition);
  define_in(macros_, name, std::move(macro));
}

void SourceNames::read_constants(std::string_view declaration) {
  bool is_constant = false;
  for (std::string_view rest = declaration;; declaration = rest) {
    const std::string word = take_name(rest);
    if (!contains({"const", "constexpr", "static", "inline", "__device__"}, word)) break;
    is_constant |= word.starts_with("const");
  }
  const std::size_t end = declaration.find(';');
  if (!is_constant || end == std::string_view::npos) return;
  std::string type;
  for (const std::string& item : list_items(declaration.substr(0, end), "({[", ")}]")) {
    const std::size_t start = item.find_first_of("={");
    const std::string left = trimmed(item.substr(0, start)), name = last_name(left);
    if (start == std::string::npos || !is_identifier(name)) return;
    if (type.empty()) type = trimmed(left.substr(0, left.size() - name.size()));
    const std::string value = "(" + replaced(replaced(item.substr(start + 1), "{", ""), "}", "") + ")";
    define_in(constants_, name, {.body = type == "auto" ? value : "(" + type + ")" + value});
  }
}

const std::string* SourceNames::constant(std::string_view name) const {
  const auto found = constants_.find(name);
  return found == constants_.end() || found->second.ambiguous ? nullptr : &found->second.body;
}

std::optional<std::string> SourceNames::template_argument(std::string_view name, std::string_view function,
                                                          const SourceLine& at) const {
  constexpr int kLongestHeading = 6;
  const auto file = lines_.find(at.file);
  const std::size_t open = function.find('<');
  if (file == lines_.end() || open == std::string_view::npos || at.line < 1 || at.line > std::ssize(file->second)) {
    return std::nullopt;
  }
  const std::vector<std::string> arguments = list_items(function.substr(open + 1), "<(", ">)");
  std::string heading;
  for (int line = at.line; line > std::max(0, at.line - kLongestHeading); --line) {
    heading.insert(0, file->second[line - 1] + " ");
    const std::size_t list = heading.find('<', heading.find("template"));
    if (list == std::string::npos) continue;
    const std::vector<std::string> parameters = list_items(std::string_view(heading).substr(list + 1), "<(", ">)");
    for (std::size_t i = 0; i < parameters.size() && parameters.size() == arguments.size(); ++i) {
      if (last_name(parameters[i].substr(0, parameters[i].find('='))) == name) return arguments[i];
    }
    break;
  }
  return std::nullopt;
}

std::optional<SourceAssignment> SourceNames::assignment_at(const SourceLine& at, std::size_t column) const {
  const auto file = lines_.find(at.file);
  if (file == lines_.end() || at.line < 1 || at.line > std::ssize(file->second)) return std::nullopt;
  std::string_view text = file->second[at.line - 1];
  if (column < 1 || column > text.size()) return std::nullopt;
  text.remove_prefix(column - 1);
  SourceAssignment assignment{take_name(text)};
  while (contains({"const", "bool", "auto"}, assignment.name)) assignment = {take_name(text), true};
  const std::string rest = trimmed(text);
  const std::size_t end = rest.find(';');
  const bool assigns = rest.starts_with('=') || rest.starts_with("&=") || rest.starts_with("|=");
  // With a second statement or a second variable on the line, the code of this one cannot be told apart.
  const bool is_alone = rest.find(';', end + 1) == std::string::npos && list_items(rest, "([", ")]").size() == 1;
  if (!assigns || !is_alone || !is_identifier(assignment.name)) return std::nullopt;
  return assignment;
}

}  // namespace cudalab::debugger
