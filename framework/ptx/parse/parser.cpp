#include "framework/ptx/parse/parser.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "framework/ptx/module.hpp"
#include "framework/ptx/parse/lexer.hpp"
#include "framework/ptx/parse/operands.hpp"

namespace cudalab::ptx {
namespace {

using syntax::StateSpace;

constexpr std::uint64_t kLargestVariable = 1ULL << 40;
constexpr std::uint64_t kLargestAlignment = 1 << 16;
constexpr int kDeepestScope = 64;

std::optional<StateSpace> state_space_of(const Token& token) {
  static constexpr std::pair<std::string_view, StateSpace> kSpaces[] = {
      {".reg", StateSpace::reg},       {".param", StateSpace::param},   {".local", StateSpace::local},
      {".shared", StateSpace::shared}, {".global", StateSpace::global}, {".const", StateSpace::constant},
      {".tex", StateSpace::opaque}};
  for (const auto& [name, space] : kSpaces) {
    if (token.is(name)) return space;
  }
  return std::nullopt;
}

/// A path's bytes outside ASCII are written as octal escapes.
std::string unescaped(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      result += text[i];
    } else if (i + 3 < text.size() && text[i + 1] >= '0' && text[i + 1] <= '3') {
      result += static_cast<char>((text[i + 1] - '0') * 64 + (text[i + 2] - '0') * 8 + (text[i + 3] - '0'));
      i += 3;
    } else {
      result += text[++i];
    }
  }
  return result;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : lexer_(text) {}

  syntax::Module parse() && {
    if (!lexer_.accept(".version")) lexer_.fail(".version");
    lexer_.expect(TokenKind::number, "a version");
    while (lexer_.peek().kind != TokenKind::end) parse_top_level();
    return std::move(module_);
  }

 private:
  using Position = std::array<std::uint32_t, 3>;  ///< File, line and column.

  void parse_top_level() {
    bool external = false;
    while (lexer_.accept(".visible") || lexer_.accept(".weak") || lexer_.accept(".common")) continue;
    if (lexer_.accept(".extern")) external = true;
    if (lexer_.peek().is(".entry") || lexer_.peek().is(".func")) {
      parse_function();
    } else if (state_space_of(lexer_.peek())) {
      parse_declarations(module_.variables, external);
    } else if (lexer_.accept(".file")) {
      parse_file();
    } else if (lexer_.accept(".target")) {
      parse_names();
    } else if (lexer_.accept(".address_size")) {
      if (parse_count(lexer_) != 64) lexer_.fail("64-bit addresses before this");
    } else if (lexer_.accept(".section")) {
      skip_past('}');
    } else if (lexer_.accept(".pragma") || lexer_.accept(".alias")) {
      skip_past(';');
    } else {
      lexer_.fail("a declaration");
    }
  }

  void skip_past(char symbol) {
    while (!lexer_.peek().is(symbol) && lexer_.peek().kind != TokenKind::end) lexer_.next();
    lexer_.expect(symbol);
  }

  std::vector<std::string_view> parse_names() {
    std::vector<std::string_view> names;
    do {
      names.push_back(lexer_.expect(TokenKind::word, "a name"));
    } while (lexer_.accept(','));
    return names;
  }

  void parse_file() {
    const auto number = parse_count(lexer_);
    module_.files[number] = unescaped(lexer_.expect(TokenKind::string, "a path"));
    while (lexer_.accept(',')) lexer_.expect(TokenKind::number, "a time or a size");
  }

  /// All of a declaration that comes before its name.
  syntax::Declaration parse_qualifiers() {
    const auto space = state_space_of(lexer_.peek());
    if (!space) lexer_.fail("a state space");
    lexer_.next();
    syntax::Declaration declaration{.space = *space};
    std::uint64_t alignment = 0, elements = 1;
    bool of_pointee = false;
    while (lexer_.peek().is_directive()) {
      const std::string_view word = lexer_.next().text.substr(1);
      if (word == "align") {
        const auto count = parse_count(lexer_, kLargestAlignment);
        if (!of_pointee) alignment = count;
      } else if (word == "attribute") {
        lexer_.expect('(');
        declaration.managed = lexer_.peek().is(".managed");
        skip_past(')');
      } else if (word == "v2" || word == "v4") {
        elements = word[1] - '0';
      } else if (const auto type = syntax::type_named(word)) {
        declaration.type = *type;
      }
      of_pointee |= word == "ptr";
    }
    const bool vector_register = *space == StateSpace::reg && elements > 1;
    if (declaration.type.bits == 0 || vector_register) declaration.space = StateSpace::opaque;
    declaration.bytes = declaration.type.bytes() * elements;
    declaration.alignment = std::bit_ceil(alignment != 0 ? alignment : declaration.bytes);
    return declaration;
  }

  syntax::Declaration parse_declarator(syntax::Declaration declaration) {
    declaration.name = lexer_.expect(TokenKind::word, "a name");
    if (lexer_.accept('<')) {
      parse_count(lexer_);
      lexer_.expect('>');
      declaration.numbered = true;
    }
    while (lexer_.accept('[')) {
      const std::uint64_t most = kLargestVariable / std::max<std::uint64_t>(declaration.bytes, 1);
      declaration.bytes *= lexer_.peek().is(']') ? 0 : parse_count(lexer_, most);
      lexer_.expect(']');
    }
    if (!lexer_.accept('=')) return declaration;
    declaration.initializers = parse_initializers(lexer_);
    const std::uint64_t given = declaration.initializers.size() * declaration.type.bytes();
    if (declaration.bytes == 0) declaration.bytes = given;
    if (given > declaration.bytes) lexer_.fail("no more initialisers than elements before this");
    return declaration;
  }

  void parse_declarations(std::vector<syntax::Declaration>& declarations, bool external) {
    syntax::Declaration qualifiers = parse_qualifiers();
    qualifiers.external = external;
    if (qualifiers.space == StateSpace::opaque) return skip_past(';');
    do {
      declarations.push_back(parse_declarator(qualifiers));
    } while (lexer_.accept(','));
    lexer_.expect(';');
  }

  std::vector<syntax::Declaration> parse_parameters() {
    std::vector<syntax::Declaration> parameters;
    if (!lexer_.accept('(') || lexer_.accept(')')) return parameters;
    do {
      parameters.push_back(parse_declarator(parse_qualifiers()));
    } while (lexer_.accept(','));
    lexer_.expect(')');
    return parameters;
  }

  void parse_tuning(syntax::Function& function) {
    const std::string_view directive = lexer_.next().text;
    if (directive == ".pragma") return skip_past(';');
    std::uint64_t product = 1;
    if (lexer_.peek().kind != TokenKind::number) return;
    do {
      product = std::min<std::uint64_t>(product * parse_count(lexer_), 0xffffffff);
    } while (lexer_.accept(','));
    if (directive == ".maxntid" || directive == ".reqntid") function.max_threads = product;
    if (directive == ".reqnctapercluster") function.cluster_blocks = product;
  }

  void parse_function() {
    syntax::Function function{.is_kernel = lexer_.next().is(".entry")};
    function.results = parse_parameters();
    function.name = lexer_.expect(TokenKind::word, "a function's name");
    function.parameters = parse_parameters();
    while (lexer_.peek().is_directive()) parse_tuning(function);
    if (lexer_.accept(';')) return;
    lexer_.expect('{');
    location_ = 0;
    latest_at_.clear();
    parse_scope(function, 0, 0);
    module_.functions.push_back(std::move(function));
  }

  void parse_scope(syntax::Function& function, std::uint32_t parent, int depth) {
    if (depth > kDeepestScope) lexer_.fail("fewer nested braces");
    const auto scope = static_cast<std::uint32_t>(function.scopes.size());
    function.scopes.push_back({.parent = parent});
    while (!lexer_.accept('}')) {
      if (lexer_.accept('{')) {
        parse_scope(function, scope, depth + 1);
      } else if (lexer_.accept(".loc")) {
        parse_location();
      } else if (state_space_of(lexer_.peek())) {
        parse_declarations(function.scopes[scope].declarations, false);
      } else if (lexer_.peek().is_directive()) {
        skip_past(';');
      } else if (!lexer_.accept(';')) {
        parse_statement(function, scope);
      }
    }
  }

  Position parse_position() {
    Position position{};
    for (std::uint32_t& number : position) number = parse_count(lexer_);
    return position;
  }

  std::uint32_t add_location(const Position& position, std::uint32_t inlined_at) {
    module_.locations.push_back({position[0], position[1], position[2], inlined_at});
    return latest_at_[position] = module_.locations.size() - 1;
  }

  /// `inlined_at` names the position of an earlier `.loc`, which may itself have been inlined.
  void parse_location() {
    const Position position = parse_position();
    std::uint32_t caller = 0;
    while (lexer_.accept(',')) {
      if (!lexer_.accept("inlined_at")) {
        lexer_.expect(TokenKind::word, "function_name");
        parse_operand(lexer_, false);
        continue;
      }
      const Position call = parse_position();
      const auto known = latest_at_.find(call);
      caller = known != latest_at_.end() ? known->second : add_location(call, 0);
    }
    location_ = add_location(position, caller);
  }

  void parse_label(syntax::Function& function, std::uint32_t scope, std::string_view name) {
    if (lexer_.accept(".branchtargets")) {
      function.scopes[scope].branch_targets[name] = parse_names();
    } else {
      function.scopes[scope].labels[name] = function.statements.size();
    }
  }

  void parse_statement(syntax::Function& function, std::uint32_t scope) {
    syntax::Statement statement{.scope = scope, .location = location_};
    if (lexer_.accept('@')) {
      statement.guard_negated = lexer_.accept('!');
      statement.guard = lexer_.expect(TokenKind::word, "a predicate");
    }
    statement.opcode = lexer_.expect(TokenKind::word, "an instruction");
    if (lexer_.accept(':')) return parse_label(function, scope, statement.opcode);
    try {
      while (!lexer_.peek().is(';')) {
        if (!statement.operands.empty()) lexer_.expect(',');
        statement.operands.push_back(parse_operand(lexer_, statement.opcode.starts_with("call")));
      }
    } catch (const SyntaxError&) {
      statement.understood = false;
    }
    skip_past(';');
    function.statements.push_back(std::move(statement));
  }

  Lexer lexer_;
  syntax::Module module_;
  std::uint32_t location_ = 0;
  std::map<Position, std::uint32_t> latest_at_;
};

}  // namespace

syntax::Module parse_module(std::string_view text) { return Parser(text).parse(); }

}  // namespace cudalab::ptx
