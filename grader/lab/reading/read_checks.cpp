#include <fmt/format.h>

#include <algorithm>

#include "framework/support/text.hpp"
#include "grader/lab/reading/reading.hpp"
#include "grader/rules/allowed_libraries.hpp"

namespace cudalab::lab {
namespace {

using CheckKind = CheckSpec::Kind;

/// A rule's keys in lab.yaml. A key is valid if the rule asks for it.
class YamlSettings final : public rules::Settings {
 public:
  YamlSettings(yaml::Value value, const Lab& lab) : value_(std::move(value)), lab_(lab) {
    if (!lab.signature) return;
    for (const Parameter& parameter : lab.signature->parameters) arguments_.push_back(parameter.name);
  }

  std::optional<expression::Expression> expression(const std::string& key) override {
    const auto value = ask(key);
    return value ? std::optional(read_expression(*value, lab_.variables)) : std::nullopt;
  }

  std::vector<std::string> words(const std::string& key, const std::vector<std::string>& allowed) override {
    std::vector<std::string> found;
    if (const auto value = ask(key)) {
      for (const yaml::Value& item : value->items())
        found.push_back(allowed.empty() ? item.text() : item.word(allowed));
    }
    return found;
  }

  std::optional<bool> flag(const std::string& key) override {
    const auto value = ask(key);
    return value ? std::optional(value->flag()) : std::nullopt;
  }

  const std::vector<std::string>& arguments() const override { return arguments_; }

  bool has_buffer(const std::string& argument) const override {
    return std::any_of(lab_.arrays.begin(), lab_.arrays.end(), [&](const ArraySpec& array) {
      return array.name == argument && array.memory != MemoryKind::pageable;
    });
  }

  [[noreturn]] void fail(const std::string& cause) override {
    // When a rule misses a key, the most likely cause is that the key is misspelt.
    for (const yaml::Value& entry : value_.entries()) {
      if (contains(asked_, entry.key()) || !nearest_word(entry.key(), asked_)) continue;
      entry.fail(fmt::format("unknown key `{}`; {}", entry.key(), yaml::suggestion(entry.key(), asked_)));
    }
    value_.fail(fmt::format("{}: {}", value_.key(), cause));
  }

  void refuse_unasked_keys() const { value_.fields(asked_); }

 private:
  std::optional<yaml::Value> ask(const std::string& key) {
    if (!contains(asked_, key)) asked_.push_back(key);
    for (const yaml::Value& entry : value_.entries()) {
      if (entry.key() == key) return entry;
    }
    return std::nullopt;
  }

  yaml::Value value_;
  const Lab& lab_;
  std::vector<std::string> arguments_, asked_;
};

/// `entry` is the rule's name with its keys.
rules::Rule read_rule(const yaml::Value& entry, const Lab& lab) {
  const std::vector<std::string> names = rules::rule_names();
  if (!contains(names, entry.key())) {
    entry.fail(fmt::format("there is no rule `{}`; {}", entry.key(), yaml::suggestion(entry.key(), names)));
  }
  YamlSettings settings(entry, lab);
  rules::Rule rule = rules::make_rule(entry.key(), settings);
  settings.refuse_unasked_keys();
  return rule;
}

std::vector<rules::Rule> read_rules(const yaml::Value& value, const Lab& lab) {
  std::vector<rules::Rule> rules;
  for (const yaml::Value& item : value.items()) {
    if (item.is_scalar()) {
      rules.push_back(read_rule(item.as_bare_key(item.text()), lab));
      continue;
    }
    for (const yaml::Value& entry : item.entries()) rules.push_back(read_rule(entry, lab));
  }
  return rules;
}

std::vector<CheckSpec> built_in_checks(const yaml::Value& anywhere, const Lab& lab) {
  const auto rule = [&](const std::string& name) { return std::vector{read_rule(anywhere.as_bare_key(name), lab)}; };
  std::vector<CheckSpec> checks{
      {.id = "output", .kind = CheckKind::output, .title = "output is right", .points = 2, .essential = true},
      {.id = "findings", .kind = CheckKind::findings, .title = "no races or other errors", .points = 2}};
  if (lab.signature && lab.signature->is_kernel) return checks;
  checks.push_back({.id = std::string(kOnDeviceCheck),
                    .title = "kernels compute the output",
                    .help = "compute the results in a kernel; host code may copy them, but not compute or change them",
                    .points = 0,
                    .essential = true,
                    .needs = {"output"},
                    // What a program prints cannot be traced to a kernel, so grading runs it again instead.
                    .rules = lab.signature ? rule("kernels-compute-output") : std::vector<rules::Rule>{}});
  checks.back().rules.push_back(rules::allowed_libraries(lab.libraries, lab.provided));
  if (lab.signature) {
    checks.push_back(
        {.id = "finished",
         .title = fmt::format("all device work is waited for before `{}` returns", lab.signature->name),
         .help = "before the function returns, call cudaDeviceSynchronize(), or synchronize each stream that has work",
         .rules = rule("work-finished")});
  }
  checks.push_back({.id = "released",
                    .title = "every stream, event and allocation is released",
                    .help = "when their work is done, free the memory and destroy the streams and events",
                    .rules = rule("no-leaks")});
  return checks;
}

void read_scoring(const yaml::Fields& fields, CheckSpec& check) {
  if (const auto title = fields.find("title")) check.title = title->text();
  if (const auto help = fields.find("help")) check.help = help->text();
  if (const auto points = fields.find("points")) {
    check.points = points->number();
    if (check.points < 0) points->fail("`points` cannot be negative");
  }
  if (const auto penalty = fields.find("penalty")) {
    check.penalty = penalty->number();
    if (check.penalty < 0) penalty->fail("`penalty` is the number of points to take away, so it cannot be negative");
  }
  if (const auto partial = fields.find("partial")) check.partial = partial->flag();
  if (const auto essential = fields.find("essential")) check.essential = essential->flag();
  if (const auto optional = fields.find("optional")) check.optional = optional->flag();
  if (check.essential && (check.optional || check.partial)) {
    fields.at(fields.find("essential") ? "essential"
              : check.partial          ? "partial"
                                       : "optional")
        .fail(
            "an answer that fails an essential check gets no points, so the check cannot be optional or partial; write "
            "`essential: false`");
  }
}

SpeedSpec read_speed(const yaml::Value& value) {
  const yaml::Fields fields = value.fields({"full", "none", "of"});
  const double full = fields.at("full").number();
  const auto none = fields.find("none");
  SpeedSpec speed{.full = full, .none = none ? none->number() : full};
  if (const auto of = fields.find("of"); of && of->word({"all", "kernels"}) == "kernels") {
    speed.of = SpeedSpec::Measure::kernels;
  }
  if (speed.full <= 0 || speed.none < speed.full)
    value.fail("`full` must be above 0, and `none` must be at least `full`");
  return speed;
}

RatioSpec read_ratio(const yaml::Value& value, const Lab& lab) {
  const yaml::Fields fields = value.fields({"of", "case", "to_case", "at_most"});
  // Inside a part, a case is written without the name of the part.
  std::vector<std::string> cases;
  for (const CaseSpec& spec : lab.cases) {
    if (spec.is_visible()) cases.push_back(spec.name.substr(lab.qualified("").size()));
  }
  RatioSpec ratio{.counter = counter_named(fields.at("of").word(counter_names())).value_or(Counter::instructions),
                  .on_case = lab.qualified(fields.at("case").word(cases)),
                  .to_case = lab.qualified(fields.at("to_case").word(cases)),
                  .at_most = fields.at("at_most").number()};
  if (ratio.on_case == ratio.to_case) value.fail("`case` and `to_case` must be two different cases");
  if (ratio.at_most <= 0) value.fail("`at_most` must be above 0");
  return ratio;
}

std::vector<std::string> check_ids(const std::vector<CheckSpec>& checks) {
  std::vector<std::string> ids;
  ids.reserve(checks.size());
  for (const CheckSpec& check : checks) ids.push_back(check.id);
  return ids;
}

std::vector<std::string> read_needs(const yaml::Value& value, const std::vector<CheckSpec>& earlier) {
  const std::vector<std::string> ids = check_ids(earlier);
  std::vector<std::string> needs;
  for (const yaml::Value& item : value.items()) {
    if (!contains(ids, item.text())) {
      item.fail(
          fmt::format("there is no check `{}` before this one; {}", item.text(), yaml::suggestion(item.text(), ids)));
    }
    needs.push_back(item.text());
  }
  return needs;
}

[[noreturn]] void refuse_empty_check(const yaml::Value& value, const Lab& lab) {
  const auto meant = nearest_word(value.key(), check_ids(lab.checks));
  value.fail(fmt::format("the check `{}` needs `rules`, `hook`, `speed` or `ratio`{}", value.key(),
                         meant ? fmt::format("; did you mean the built-in check `{}`?", *meant) : ""));
}

CheckSpec read_own_check(const yaml::Value& value, const Lab& lab) {
  if (!value.is_map()) refuse_empty_check(value, lab);
  const yaml::Fields fields = value.fields({"title", "rules", "hook", "speed", "ratio", "points", "penalty", "help",
                                            "when", "needs", "essential", "optional", "partial", "reversed_order"});
  CheckSpec check{value.key()};
  if (const auto rules = fields.find("rules")) check.rules = read_rules(*rules, lab);
  if (const auto hook = fields.find("hook")) check.hook = read_hook_name(*hook, lab);
  if (const auto reversed = fields.find("reversed_order")) check.reversed_order = reversed->flag();
  if (const auto ratio = fields.find("ratio")) {
    for (const char* other : {"rules", "hook", "speed", "when", "partial", "reversed_order"}) {
      if (fields.find(other)) ratio->fail(fmt::format("a check with `ratio` cannot have `{}`", other));
    }
    check.kind = CheckKind::ratio;
    check.ratio = read_ratio(*ratio, lab);
  } else if (const auto speed = fields.find("speed")) {
    if (check.reversed_order) speed->fail("`speed` and `reversed_order` each need a check of their own");
    if (fields.find("rules") || fields.find("hook") || fields.find("when") || fields.find("partial")) {
      speed->fail(
          "`speed` is judged on the timed case alone, so its check cannot have `rules`, `hook`, `when` or `partial`");
    }
    check.kind = CheckKind::speed;
    check.speed = read_speed(*speed);
    check.optional = true;
  } else if (check.rules.empty() && check.hook.empty() && !check.reversed_order) {
    refuse_empty_check(value, lab);
  }
  check.title = fields.at("title").text();
  read_scoring(fields, check);
  if (const auto when = fields.find("when")) check.when = read_expression(*when, lab.variables);
  if (const auto needs = fields.find("needs")) check.needs = read_needs(*needs, lab.checks);
  return check;
}

void adjust_built_in(const yaml::Value& value, std::vector<CheckSpec>::iterator check, Lab& lab) {
  if (value.is_scalar()) {
    if (value.flag()) return;
    if (check->kind != CheckKind::rules) value.fail(fmt::format("`{}` cannot be switched off", check->id));
    lab.checks.erase(check);
    return;
  }
  std::vector<std::string> keys{"title", "points", "penalty", "help", "essential", "partial"};
  if (check->kind == CheckKind::rules) keys.insert(keys.end(), {"optional", "when"});
  const yaml::Fields fields = value.fields(keys);
  read_scoring(fields, *check);
  if (const auto when = fields.find("when")) check->when = read_expression(*when, lab.variables);
}

}  // namespace

void read_checks(const yaml::Fields& top, Lab& lab) {
  lab.checks = built_in_checks(top.at("format"), lab);
  const auto checks = top.find("checks");
  if (!checks) return;
  const std::vector<std::string> built_in = check_ids(lab.checks);
  for (const yaml::Value& entry : checks->entries()) {
    const auto check = std::find_if(lab.checks.begin(), lab.checks.end(),
                                    [&](const CheckSpec& each) { return each.id == entry.key(); });
    if (check != lab.checks.end()) adjust_built_in(entry, check, lab);
  }
  // If a wrong output can earn points, `on-device` must be judged for a wrong output too.
  if (!lab.checks.front().essential) {
    for (CheckSpec& check : lab.checks) check.needs.clear();
  }
  for (const yaml::Value& entry : checks->entries()) {
    if (!contains(built_in, entry.key())) lab.checks.push_back(read_own_check(entry, lab));
  }
}

}  // namespace cudalab::lab
