#include "grader/grading/cases/own_case.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/error.hpp"
#include "framework/support/text.hpp"
#include "framework/support/yaml/yaml.hpp"

namespace cudalab::grading {
namespace {

const lab::CaseSpec& default_base(const lab::Lab& lab) {
  const auto has_free_size = [](const lab::CaseSpec& spec) {
    return spec.is_visible() &&
           std::ranges::none_of(spec.values, [](const auto& input) { return input.second.decides_size(); });
  };
  auto found = std::ranges::find_if(lab.cases, has_free_size);
  if (found == lab.cases.end()) found = std::ranges::find_if(lab.cases, &lab::CaseSpec::is_visible);
  if (found == lab.cases.end()) throw Error(fmt::format("{} has no visible case that --set could start from", lab.id));
  return *found;
}

void apply_setting(const lab::Lab& lab, std::string_view written, lab::CaseSpec& spec) {
  const std::string setting = without_spaces(written);
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos || equals + 1 == setting.size()) {
    throw Error(
        fmt::format("--set needs a name and a value, as in `--set {}=20`, not `{}`", lab.variables.front(), setting));
  }
  const std::string name = setting.substr(0, equals), location = "--set " + setting;
  if (!contains(lab.variables, name)) {
    throw Error(fmt::format("{} has no variable `{}`; {}", lab.id, name, yaml::suggestion(name, lab.variables)));
  }
  const expression::Expression value(setting.substr(equals + 1), {}, location);
  if (contains(spec.variables_in_paths, name)) {
    throw Error(fmt::format("`{}` chooses the files of a case, so --set cannot change it; use --case", name));
  }
  spec.variables[name] = {.operands = {value}, .location = location};
  spec.name += fmt::format("{}--set {}={}", spec.name.empty() ? "" : " ", name, value.evaluate({}));
}

/// The part that has the case `base`, or else the first that has every variable.
const lab::Lab& part_for(const lab::Lab& lab, const std::vector<std::string>& settings, const std::string& base) {
  if (!base.empty()) visible_case(lab, base);
  const auto fits = [&](const lab::Lab& part) {
    return !base.empty() ? part.find_case(base) != nullptr
                         : std::ranges::all_of(settings, [&](const std::string& setting) {
                             return contains(part.variables, trimmed(setting.substr(0, setting.find('='))));
                           });
  };
  const auto found = std::ranges::find_if(lab.parts, fits);
  return found != lab.parts.end() ? *found : lab.parts.front();
}

}  // namespace

const lab::CaseSpec& visible_case(const lab::Lab& lab, const std::string& name) {
  std::vector<std::string> names;
  for (const lab::CaseSpec& spec : lab.cases) {
    if (!spec.is_visible()) continue;
    if (spec.name == name) return spec;
    names.push_back(spec.name);
  }
  throw Error(fmt::format("{} has no visible case `{}` that runs on the emulator; {}", lab.id, name,
                          yaml::suggestion(name, names)));
}

lab::Lab with_own_case(const lab::Lab& lab, const std::vector<std::string>& settings, const std::string& base) {
  if (!lab.fault.empty()) throw Error(lab.fault);
  if (!lab.parts.empty()) return with_own_case(part_for(lab, settings, base), settings, base);
  if (lab.variables.empty()) throw Error(fmt::format("{} has no variables, so --set has nothing to change", lab.id));
  lab::CaseSpec spec = base.empty() ? default_base(lab) : visible_case(lab, base);
  spec.name = base.empty() ? "" : "--case " + base;
  for (const std::string& setting : settings) apply_setting(lab, setting, spec);
  spec.location = spec.name;

  lab::Lab changed = lab;
  changed.cases.push_back(std::move(spec));
  for (lab::CheckSpec& check : changed.checks) check.points = check.penalty = 0;
  return changed;
}

std::string flags_for(const lab::CaseSpec& spec) {
  return spec.name.starts_with("--") ? spec.name : "--case " + spec.name;
}

}  // namespace cudalab::grading
