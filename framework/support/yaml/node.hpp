#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace cudalab::yaml {

/// The parsed tree. An alias shares its anchor's node.
struct Node {
  enum class Form : std::uint8_t { empty, scalar, list, map };
  struct Child {
    std::string key;  ///< In a map.
    int line = 0;
    std::shared_ptr<const Node> node;
  };

  Form form = Form::empty;
  std::string text;
  std::vector<Child> children;
  std::size_t weight = 1;  ///< The values in it, itself included.
};

}  // namespace cudalab::yaml
