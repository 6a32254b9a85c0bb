#pragma once

#include "framework/support/yaml/yaml.hpp"
#include "grader/lab/lab.hpp"

/// The parts of load_lab, in the order that it calls them.
namespace cudalab::lab {

void read_build(const yaml::Fields& top, Lab& lab);
/// Fills in `variables`, `tolerance` and `arrays`.
void read_arguments(const yaml::Fields& top, Lab& lab);
void read_program(const yaml::Fields& top, Lab& lab);
void read_cases(const yaml::Fields& top, Lab& lab);
void read_checks(const yaml::Fields& top, Lab& lab);
/// Fills in each case's `data`. No folder gives a program the file with any case's expected output.
void gather_data(const std::vector<Lab*>& parts);

/// The keys that a case of a whole program has beside its variables. `top` holds their defaults.
void read_program_case(const yaml::Fields& fields, const yaml::Fields& top, const Lab& lab, CaseSpec& spec);

void refuse_keys(const yaml::Fields& top, const std::vector<std::string>& keys, std::string_view reason);

expression::Expression read_expression(const yaml::Value& value, const std::vector<std::string>& names);
/// One expression, or a list of up to `most`.
std::vector<expression::Expression> read_extents(const yaml::Value& value, std::size_t most, const Lab& lab);
Generator read_array_values(const yaml::Value& value, const Lab& lab);
Generator read_variable_value(const yaml::Value& value, const Lab& lab);
/// A relative path that stays inside its folder. `value` is blamed if `text` is not one.
std::filesystem::path read_inner_path(const yaml::Value& value, const std::string& text);
/// A file or a folder that exists in the lab's folder.
std::filesystem::path read_lab_path(const yaml::Value& value, const std::string& text, const Lab& lab);
/// At any depth, sorted, and without hidden files and folders.
std::vector<std::filesystem::path> files_in_folder(const std::filesystem::path& folder);
/// The name of a function in hooks.cpp.
std::string read_hook_name(const yaml::Value& value, const Lab& lab);

}  // namespace cudalab::lab
