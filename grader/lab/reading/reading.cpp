#include "grader/lab/reading/reading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/text.hpp"

namespace cudalab::lab {
namespace {

using GeneratorKind = Generator::Kind;

/// A file that exists in the lab's folder.
std::filesystem::path read_lab_file(const yaml::Value& value, const Lab& lab) {
  std::filesystem::path file = read_lab_path(value, value.text(), lab);
  if (std::filesystem::is_directory(file)) value.fail(file.string() + " is a folder, but a file is needed here");
  return file;
}

Generator read_named_generator(const yaml::Value& value, const std::vector<std::string>& allowed, const Lab& lab) {
  static const std::map<std::string, GeneratorKind> kinds{
      {"uniform", GeneratorKind::uniform}, {"integers", GeneratorKind::integers},
      {"sorted", GeneratorKind::sorted},   {"normal", GeneratorKind::normal},
      {"file", GeneratorKind::text_file},  {"binary_file", GeneratorKind::binary_file}};
  value.fields(allowed);
  const std::vector<yaml::Value> entries = value.entries();
  if (entries.size() != 1)
    value.fail(fmt::format("`{}` takes one generator, such as {{uniform: [0, 1]}}", value.key()));
  const yaml::Value& entry = entries.front();
  Generator generator{.kind = kinds.at(entry.key()), .location = value.location()};
  if (generator.decides_size()) {
    generator.file = read_lab_file(entry, lab);
    return generator;
  }
  for (const yaml::Value& item : entry.items()) generator.operands.push_back(read_expression(item, lab.variables));
  if (generator.operands.size() != 2) {
    entry.fail(fmt::format("`{}` takes two numbers: {}", entry.key(),
                           generator.kind == GeneratorKind::normal ? "[MEAN, DEVIATION]" : "[LOW, HIGH]"));
  }
  return generator;
}

Generator read_scalar_generator(const yaml::Value& value, const std::vector<std::string>& names, const Lab& lab) {
  if (value.text() != "hook") return {.operands = {read_expression(value, names)}, .location = value.location()};
  if (lab.inputs_hook.empty()) value.fail("`hook` needs a function to call: add `hooks: {inputs: NAME}`");
  return {.kind = GeneratorKind::hook, .location = value.location()};
}

}  // namespace

expression::Expression read_expression(const yaml::Value& value, const std::vector<std::string>& names) {
  if (!value.is_scalar()) value.fail(fmt::format("`{}` must be a number or an expression", value.key()));
  return {value.text(), names, value.location()};
}

std::vector<expression::Expression> read_extents(const yaml::Value& value, std::size_t most, const Lab& lab) {
  std::vector<expression::Expression> extents;
  for (const yaml::Value& item : value.items()) extents.push_back(read_expression(item, lab.variables));
  if (extents.empty() || extents.size() > most) {
    value.fail(fmt::format("`{}` must be one expression, or a list of up to {}", value.key(), most));
  }
  return extents;
}

Generator read_array_values(const yaml::Value& value, const Lab& lab) {
  if (value.is_map()) {
    return read_named_generator(value, {"uniform", "integers", "sorted", "normal", "file", "binary_file"}, lab);
  }
  if (value.is_list()) {
    Generator list{.kind = GeneratorKind::list, .location = value.location()};
    for (const yaml::Value& item : value.items()) list.operands.push_back(read_expression(item, {}));
    return list;
  }
  if (value.text() == "permutation") return {.kind = GeneratorKind::permutation, .location = value.location()};
  std::vector<std::string> names = lab.variables;
  names.insert(names.end(), {"i", "row", "column"});
  return read_scalar_generator(value, names, lab);
}

Generator read_variable_value(const yaml::Value& value, const Lab& lab) {
  if (value.is_map()) return read_named_generator(value, {"uniform", "integers"}, lab);
  if (!value.is_scalar()) value.fail(fmt::format("`{}` must be a number or an expression", value.key()));
  return read_scalar_generator(value, lab.variables, lab);
}

void refuse_keys(const yaml::Fields& top, const std::vector<std::string>& keys, std::string_view reason) {
  for (const std::string& key : keys) {
    if (const auto value = top.find(key)) value->fail(fmt::format("`{}` {}", key, reason));
  }
}

std::filesystem::path read_inner_path(const yaml::Value& value, const std::string& text) {
  const std::filesystem::path relative = std::filesystem::path(text).lexically_normal();
  if (relative.empty() || relative.is_absolute() || *relative.begin() == "..") {
    value.fail(fmt::format("`{}` must be inside the lab's folder", text));
  }
  return relative.has_filename() ? relative : relative.parent_path();
}

std::filesystem::path read_lab_path(const yaml::Value& value, const std::string& text, const Lab& lab) {
  const std::filesystem::path relative = read_inner_path(value, text);
  if (relative == ".") value.fail("the lab's whole folder holds lab.yaml too; name the files and folders inside it");
  std::filesystem::path path = lab.folder / relative;
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent) && !std::filesystem::is_directory(path, absent)) {
    value.fail("there is no file " + path.string());
  }
  return path;
}

std::vector<std::filesystem::path> files_in_folder(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code problem, broken_link;
  std::filesystem::recursive_directory_iterator entry(folder, problem);
  for (; !problem && entry != std::filesystem::end(entry); entry.increment(problem)) {
    if (is_system_name(entry->path().filename())) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(broken_link)) {
      files.push_back(entry->path());
    }
  }
  if (problem) throw Error(fmt::format("cannot read {}: {}", folder.string(), problem.message()));
  std::sort(files.begin(), files.end());
  return files;
}

std::string read_hook_name(const yaml::Value& value, const Lab& lab) {
  if (!is_identifier(value.text())) value.fail(fmt::format("`{}` is not the name of a C++ function", value.text()));
  if (!std::filesystem::exists(lab.hooks_file())) {
    value.fail(fmt::format("there is no {} to define `{}`", lab.hooks_file().string(), value.text()));
  }
  return value.text();
}

}  // namespace cudalab::lab
