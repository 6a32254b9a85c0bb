#include "framework/ptx/arithmetic/arithmetic.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <string>

#include "framework/ptx/arithmetic/form.hpp"
#include "framework/ptx/arithmetic/vectorised.hpp"
#include "framework/ptx/arithmetic/word_lists.hpp"

namespace cudalab::ptx {
namespace lanewise {
namespace {

using soft::Rounding;

template <class Value>
struct Named {
  std::string_view name;
  Value value;
};

constexpr Named<Rounding> kRoundings[] = {{"rn", Rounding::nearest_even},
                                          {"rna", Rounding::nearest_away},
                                          {"rz", Rounding::toward_zero},
                                          {"rm", Rounding::down},
                                          {"rp", Rounding::up}};

constexpr Named<std::uint8_t> kComparisons[] = {
    {"lt", kLess},
    {"lo", kLess},
    {"le", kLess | kEqual},
    {"ls", kLess | kEqual},
    {"gt", kGreater},
    {"hi", kGreater},
    {"ge", kGreater | kEqual},
    {"hs", kGreater | kEqual},
    {"eq", kEqual},
    {"ne", kLess | kGreater},
    {"num", kLess | kEqual | kGreater},
    {"nan", kUnordered},
    {"ltu", kUnordered | kLess},
    {"leu", kUnordered | kLess | kEqual},
    {"gtu", kUnordered | kGreater},
    {"geu", kUnordered | kGreater | kEqual},
    {"equ", kUnordered | kEqual},
    {"neu", kUnordered | kLess | kGreater},
};

constexpr Named<Combiner> kCombiners[] = {
    {"and", Combiner::all}, {"or", Combiner::any}, {"xor", Combiner::differ}, {"add", Combiner::add}};

constexpr Named<bool Form::*> kFlags[] = {
    {"ftz", &Form::ftz},
    {"sat", &Form::sat},
    {"satfinite", &Form::satfinite},
    {"relu", &Form::relu},
    {"NaN", &Form::keeps_nan},
    {"xorsign", &Form::xorsign},
    {"wrap", &Form::wraps},
    {"shiftamt", &Form::shift_amount},
};

template <class Value, std::size_t size>
bool look_up(const Named<Value> (&table)[size], std::string_view name, Value& found) {
  for (const auto& entry : table) {
    if (entry.name == name) {
      found = entry.value;
      return true;
    }
  }
  return false;
}

/// Notes what `word` means, and says whether the family takes it.
bool apply_modifier(Form& form, std::string_view word) {
  const std::string_view allowed = form.family->modifiers;
  std::string_view kind = word;
  if (bool Form::*flag = nullptr; look_up(kFlags, word, flag)) {
    form.*flag = true;
  } else if (look_up(kRoundings, word, form.rounding)) {
    kind = "ROUND";
  } else if (word.ends_with('i') && look_up(kRoundings, word.substr(0, word.size() - 1), form.rounding)) {
    form.to_whole_number = true;
    kind = "WHOLE";
  } else if (look_up(kComparisons, word, form.relations)) {
    kind = "COMPARE";
  } else if (look_up(kCombiners, word, form.combiner) && form.combiner != Combiner::add) {
    kind = "JOIN";
  }
  return lists_word(allowed, word) || lists_word(allowed, kind) || lists_word(form.family->name, word, '.');
}

OperandType operand_of(const Form& form, char letter) {
  switch (letter) {
    case 'T':
      return form.type.operand();
    case 'S':
      return form.second_type.operand();
    case 'R':
      return form.third_type.operand();
    case 'W':
      return Type{{}, 2 * form.type.bits, form.type.is_signed}.operand();
    case 'u':
      return {};
    default:
      return find_type("pred")->operand();
  }
}

std::size_t written_operands(std::string_view letters) { return letters.size() - (letters.ends_with('c') ? 1 : 0); }

std::optional<Form> decode_as(const Family& family, std::string_view opcode, std::size_t destinations,
                              std::size_t sources) {
  const std::size_t equals = family.shape.find('=');
  const std::string_view results = family.shape.substr(0, equals), arguments = family.shape.substr(equals + 1);
  if (written_operands(results) != destinations || written_operands(arguments) != sources) return std::nullopt;
  for (const std::string_view required : split_words(family.name, '.')) {
    if (!lists_word(opcode, required, '.')) return std::nullopt;
  }

  Form form{&family};
  const std::array types{&form.type, &form.second_type, &form.third_type};
  const auto allowed_types = split_words(family.types, '/');
  const auto words = split_words(opcode, '.');
  std::size_t type_count = 0;
  for (const std::string_view word : std::span(words).subspan(1)) {
    if (const Type* type = find_type(word)) {
      if (type_count == allowed_types.size() || !lists_word(allowed_types[type_count], word)) return std::nullopt;
      *types.at(type_count++) = *type;
    } else if (!apply_modifier(form, word)) {
      return std::nullopt;
    }
  }
  if (type_count != allowed_types.size()) return std::nullopt;
  if (lists_word(family.modifiers, "COMPARE") && form.relations == 0) return std::nullopt;

  for (const char letter : results) form.operands.at(form.destinations++) = operand_of(form, letter);
  for (const char letter : arguments) form.operands.at(form.destinations + form.sources++) = operand_of(form, letter);
  return form;
}

std::optional<Form> decode_form(std::string_view opcode, std::size_t destinations, std::size_t sources) {
  const std::string_view instruction = opcode.substr(0, opcode.find('.'));
  for (const auto families : {integer_families(), bit_families(), float_families(), comparison_families(),
                              conversion_families(), video_families()}) {
    for (const Family& family : families) {
      if (family.name.substr(0, family.name.find('.')) != instruction) continue;
      if (auto form = decode_as(family, opcode, destinations, sources)) return form;
    }
  }
  return std::nullopt;
}

Cost cost_of(const Form& form) {
  const std::string_view instruction = form.family->name.substr(0, form.family->name.find('.'));
  if (form.family->special) return Cost::special;
  const bool on_doubles = form.type.format == soft::kDouble || form.second_type.format == soft::kDouble;
  return on_doubles && !lists_word("mov selp slct", instruction) ? Cost::double_precision : Cost::simple;
}

TaintRule taint_rule_of(const Form& form) {
  const TaintRule rule = form.family->taint;
  const bool on_halves = form.type.elements == 2 && form.type.bits == 16;
  if (on_halves && form.family->shape.find_first_not_of("T=") == std::string_view::npos) return {Spread::by_half};
  if (rule.spread == Spread::into_halves) return on_halves ? rule : TaintRule{};
  return form.sat ? TaintRule{} : rule;  // Saturation looks at every bit.
}

Arithmetic describe_form(const Form& form, std::string_view opcode) {
  const LaneFunction vectorised = form.destinations == 1 ? find_vectorised(opcode, form.sources) : nullptr;
  const auto* const first_source = form.operands.begin() + form.destinations;
  return {.run = vectorised != nullptr ? vectorised : run_lane_by_lane,
          .form = &form,
          .destinations = {form.operands.begin(), first_source},
          .sources = {first_source, first_source + form.sources},
          .writes_carry = form.family->shape.find("c=") != std::string_view::npos,
          .reads_carry = form.family->shape.ends_with('c'),
          .cost = cost_of(form),
          .taint = taint_rule_of(form)};
}

}  // namespace
}  // namespace lanewise

std::optional<Arithmetic> find_arithmetic(std::string_view opcode, std::size_t destinations, std::size_t sources) {
  struct Known {
    Form form;
    Arithmetic arithmetic;
  };
  static std::mutex mutex;
  static std::map<std::string, Known> known;

  const std::string key = std::string(opcode) + ' ' + std::to_string(destinations) + ' ' + std::to_string(sources);
  const std::scoped_lock lock(mutex);
  if (const auto found = known.find(key); found != known.end()) return found->second.arithmetic;
  const auto form = lanewise::decode_form(opcode, destinations, sources);
  if (!form) return std::nullopt;
  Known& entry = known[key];
  entry.form = *form;
  entry.arithmetic = lanewise::describe_form(entry.form, opcode);
  return entry.arithmetic;
}

}  // namespace cudalab::ptx
