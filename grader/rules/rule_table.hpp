#pragma once

#include <map>
#include <string>

#include "grader/rules/rule.hpp"

namespace cudalab::rules {

/// For each rule's name in lab.yaml, the function that reads the rule's keys and makes the rule.
using RuleTable = std::map<std::string, Rule (*)(Settings&)>;

/// One row for each file in builtin/. CMakeLists.txt writes the definition.
const RuleTable& rule_table();

}  // namespace cudalab::rules
