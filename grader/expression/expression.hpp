#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace cudalab::expression {

/// A case's numbers by name. Doubles hold every size exactly.
using Variables = std::map<std::string, double, std::less<>>;

/// Arithmetic over a case's numbers, such as "12 * chunk * 4" or "ceil_div(n, chunk) >= 8". Operators are C's, but `/`
/// never truncates. A comparison gives 1 or 0.
class Expression {
 public:
  /// Throws Error for bad syntax, or a name that is not among `names`. Messages start with `location`, if there is one.
  Expression(std::string text, const std::vector<std::string>& names, std::string location = {});

  /// Throws Error for a division by zero, or any other result that is not finite.
  double evaluate(const Variables& variables) const;
  const std::string& text() const { return text_; }
  /// The names that it uses, each once.
  const std::vector<std::string>& names() const { return names_; }
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  struct Term;
  class Parser;

  double evaluate(const Term& term, const Variables& variables) const;

  std::string text_, location_;
  std::vector<std::string> names_;
  std::shared_ptr<const Term> root_;
};

}  // namespace cudalab::expression
