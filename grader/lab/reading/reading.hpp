#pragma once

#include "framework/support/yaml/yaml.hpp"
#include "grader/lab/lab.hpp"

/// The parts of load_lab, in the order that it calls them.
namespace cudalab::lab {

/// Fills in `variables`, `tolerance` and `arrays`.
void read_arguments(const yaml::Fields& top, Lab& lab);
void read_cases(const yaml::Fields& top, Lab& lab);
void read_checks(const yaml::Fields& top, Lab& lab);

expression::Expression read_expression(const yaml::Value& value, const std::vector<std::string>& names);
/// One expression, or a list of up to `most`.
std::vector<expression::Expression> read_extents(const yaml::Value& value, std::size_t most, const Lab& lab);
Generator read_array_values(const yaml::Value& value, const Lab& lab);
Generator read_variable_value(const yaml::Value& value, const Lab& lab);
/// A file that exists in the lab's folder.
std::filesystem::path read_lab_file(const yaml::Value& value, const Lab& lab);
/// The name of a function in hooks.cpp.
std::string read_hook_name(const yaml::Value& value, const Lab& lab);

}  // namespace cudalab::lab
