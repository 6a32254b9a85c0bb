#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "grader/lab/element.hpp"

namespace cudalab::lab {

struct Parameter {
  enum class Kind : std::uint8_t {
    scalar,
    array,
    function,  ///< A `void (*)()` that cudalab supplies.
  };

  std::string name;
  Kind kind = Kind::scalar;
  ElementType element = ElementType::i32;  ///< Of a scalar or an array.
  bool is_const = false;                   ///< Of an array's elements.
  std::string type;                        ///< As C++ spells it: "const int*".
};

/// The declaration of the function or kernel that a student writes.
struct Signature {
  std::string text;  ///< As the lab gives it.
  std::string name;
  bool is_kernel = false;
  std::string return_type = "void";
  std::optional<ElementType> returns;
  std::vector<Parameter> parameters;
};

/// Throws Error with the cause.
Signature parse_signature(const std::string& text);

}  // namespace cudalab::lab
