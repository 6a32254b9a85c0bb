#include "grader/debugging/console/command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <vector>

#include "framework/protocol/debugger/launches.hpp"
#include "framework/support/error.hpp"
#include "framework/support/text.hpp"

namespace cudalab::debugging {
namespace {

constexpr auto kNone = CommandSpec::Argument::none, kOptional = CommandSpec::Argument::optional,
               kRequired = CommandSpec::Argument::required;

constexpr auto kCommands = std::to_array<CommandSpec>({
    {Verb::add_breakpoint, "break", "b", kOptional, "LINE [if EXPR]",
     "Stops before a line runs. In place of LINE you can write FILE:LINE, or the name of a kernel or device function.",
     "break 19 if i == 248"},
    {Verb::add_watchpoint, "watch", "w", kRequired, "EXPR",
     "Stops before a line that writes this memory, or that changes this variable.", "watch out[248]"},
    {Verb::remove, "delete", "d", kOptional, "[NUMBER]", "Removes a breakpoint or a watchpoint, or all of them.",
     "delete 2"},
    {Verb::run, "run", "r", kNone, "", "Goes from the start to the first breakpoint, watchpoint or finding.", ""},
    {Verb::start, "start", "", kNone, "", "Goes to the first line of the first kernel.", ""},
    {Verb::go_on, "continue", "c", kOptional, "[COUNT]", "Goes on to the next breakpoint, watchpoint or finding.", "",
     true},
    {Verb::next, "next", "n", kOptional, "[COUNT]", "Runs one line in the thread in focus.", "next 3", true},
    {Verb::step, "step", "s", kOptional, "[COUNT]",
     "Like `next`, but goes into a call, and stops in each round of a loop on one line.", "", true},
    {Verb::finish, "finish", "fin", kNone, "", "Runs until this device function returns.", "", true},
    {Verb::reverse_go_on, "reverse-continue", "rc", kOptional, "[COUNT]",
     "Goes back to the previous breakpoint, watchpoint or finding.", "", true},
    {Verb::reverse_next, "reverse-next", "rn", kOptional, "[COUNT]", "Goes back one line in the thread in focus.", "",
     true},
    {Verb::reverse_step, "reverse-step", "rs", kOptional, "[COUNT]",
     "Like `reverse-next`, but goes into a function that the line called.", "", true},
    {Verb::reverse_finish, "reverse-finish", "", kNone, "", "Goes back to the call of this device function.", "", true},
    {Verb::print, "print", "p", kRequired, "EXPR",
     "Shows the value of a C expression. `in[4]@8` gives 8 elements from in[4] on. `print/x` uses hexadecimal.",
     "print tile[threadIdx.x + 1]"},
    {Verb::lanes, "lanes", "", kRequired, "EXPR", "Shows the value of an expression in all 32 threads of the warp.",
     "lanes i"},
    {Verb::display, "display", "", kRequired, "EXPR", "Prints an expression after every stop.", "display sum"},
    {Verb::undisplay, "undisplay", "", kNone, "", "Ends every `display`.", ""},
    {Verb::info, "info", "i", kRequired, "WHAT",
     "Lists `locals`, `args`, `globals` or `breakpoints`. `info launch` gives the size of the grid and the blocks.",
     "info locals"},
    {Verb::block, "block", "", kOptional, "X[,Y,Z]", "Puts the same thread of another block in focus.", "block 1,2"},
    {Verb::thread, "thread", "t", kOptional, "X[,Y,Z]", "Puts another thread of this block in focus, at the same line.",
     "thread 248"},
    {Verb::other, "other", "", kNone, "", "At a race: puts the other thread in focus.", ""},
    {Verb::backtrace, "backtrace", "bt", kNone, "", "Shows the calls that led to this line.", ""},
    {Verb::frame, "frame", "f", kOptional, "[NUMBER]", "Chooses a call of the backtrace, to see its variables.",
     "frame 1"},
    {Verb::up, "up", "", kNone, "", "Chooses the call that called this one.", "", true},
    {Verb::down, "down", "", kNone, "", "Chooses the call that this one made.", "", true},
    {Verb::list, "list", "l", kOptional, "[LINE[,LINE]]", "Shows the source around a line.", "list 10,30", true},
    {Verb::help, "help", "h", kOptional, "[COMMAND]", "Lists the commands, or explains one.", "help watch"},
    {Verb::quit, "quit", "q", kNone, "", "Ends the program and the debugger.", ""},
});

std::optional<std::uint32_t> whole_number(std::string_view text) {
  constexpr std::uint32_t kLargest = 0x7fff'ffff;
  std::uint32_t number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (failure != std::errc() || end != text.data() + text.size() || number > kLargest) return std::nullopt;
  return number;
}

/// Where the word `if` starts.
std::size_t find_if_word(std::string_view text) {
  for (std::size_t at = text.find("if"); at != std::string_view::npos; at = text.find("if", at + 1)) {
    const bool starts_word = at == 0 || text[at - 1] == ' ' || text[at - 1] == '\t';
    if (starts_word && (at + 2 == text.size() || (!in_identifier(text[at + 2]) && text[at + 2] != '.'))) return at;
  }
  return std::string_view::npos;
}

}  // namespace

std::span<const CommandSpec> command_specs() { return kCommands; }

const CommandSpec& command_named(std::string_view word) {
  const std::string name = word == "where" ? "backtrace" : word == "exit" ? "quit" : lower_case(word);
  std::vector<std::string> all, longer;
  for (const CommandSpec& spec : kCommands) {
    if (!name.empty() && (spec.name == name || spec.short_name == name)) return spec;
    all.emplace_back(spec.name);
    if (!name.empty() && spec.name.starts_with(name)) longer.emplace_back(spec.name);
  }
  if (longer.size() == 1) return command_named(longer.front());
  if (!longer.empty()) throw Error(fmt::format("`{}` can mean {}", word, listed(longer, "or")));
  const auto nearest = name.size() > 2 ? nearest_word(name, all) : std::nullopt;
  throw Error(fmt::format(
      "there is no command `{}`; {}", word,
      nearest ? fmt::format("did you mean `{}`?", *nearest) : "`help` lists the commands, and `print` shows a value"));
}

Command parse_command(std::string_view line) {
  const std::string text = trimmed(without_byte_order_mark(line));
  if (text.empty() || text.starts_with('#')) return {};
  const auto end = std::ranges::find_if(text, [](char letter) { return !in_identifier(letter) && letter != '-'; });
  const std::string word = end == text.begin() ? text.substr(0, text.find(' ')) : std::string(text.begin(), end);
  const CommandSpec& spec = command_named(word);
  Command command{.verb = spec.verb, .argument = trimmed(text.substr(word.size())), .repeats = spec.repeats};
  if (spec.form == "EXPR" && command.argument.starts_with('/')) {
    const std::string format = command.argument.substr(0, command.argument.find_first_of(" \t"));
    if (format != "/x" && format != "/d")
      throw Error(fmt::format("there is no format `{}`; `/x` gives hexadecimal", format));
    command.hexadecimal = format == "/x";
    command.argument = trimmed(command.argument.substr(format.size()));
  }
  if (command.argument.ends_with(';')) command.argument.pop_back();
  if (spec.argument == kNone && !command.argument.empty()) {
    throw Error(
        fmt::format("`{}` takes nothing after it{}", spec.name,
                    spec.verb == Verb::run ? "; give the program's arguments to `cudalab debug`, after --" : ""));
  }
  if (spec.argument == kRequired && command.argument.empty()) {
    throw Error(fmt::format("`{}` needs more, as in `{}`", spec.name, spec.example));
  }
  return command;
}

Location parse_location(std::string_view text) {
  Location location;
  const std::size_t condition = find_if_word(text);
  if (condition != std::string_view::npos) {
    location.condition = trimmed(text.substr(condition + 2));
    if (location.condition.empty()) throw Error("a condition is missing after `if`, as in `break 19 if i == 248`");
  }
  const std::string place = trimmed(text.substr(0, condition));
  if (place.empty()) return location;
  const std::size_t colon = place.rfind(':');
  if (const auto line = whole_number(place.substr(colon + 1))) {
    if (*line == 0) throw Error("lines are counted from 1");
    location.line = static_cast<int>(*line);
    if (colon != std::string::npos) location.file = place.substr(0, colon);
  } else if (is_identifier(replaced(place.substr(0, place.find('<')), "::", "_"))) {
    location.function = place;
  } else {
    throw Error(fmt::format("`{}` is not a line or a function; write `19`, `file.cu:19` or `19 if i == 248`", place));
  }
  return location;
}

std::uint32_t parse_number(std::string_view text) {
  if (const auto number = whole_number(trimmed(text))) return *number;
  throw Error(fmt::format("`{}` is not a whole number, such as 3", text));
}

std::uint64_t parse_index(std::string_view text, const Dim3& size, std::string_view what) {
  std::string parts(text);
  std::ranges::replace_if(
      parts, [](char letter) { return std::string_view("(),\t ").find(letter) != std::string_view::npos; }, '\n');
  std::vector<std::uint32_t> index;
  for (const std::string_view part : lines_of(parts)) {
    if (part.empty()) continue;
    const auto number = whole_number(part);
    if (!number || index.size() == 3)
      throw Error(fmt::format("write `{0} X`, `{0} X,Y` or `{0} X,Y,Z`, with whole numbers", what));
    index.push_back(*number);
  }
  if (index.empty()) throw Error(fmt::format("`{0}` needs a number, as in `{0} 3`", what));
  index.resize(3);
  if (index[0] >= size.x || index[1] >= size.y || index[2] >= size.z) {
    throw Error(fmt::format("there is no {0} {1}; the {0}s go from {2} to {3}", what, text, index_text(0, size),
                            index_text(size.volume() - 1, size)));
  }
  return index[0] + std::uint64_t{size.x} * (index[1] + std::uint64_t{size.y} * index[2]);
}

std::string index_text(std::uint64_t linear, const Dim3& size) {
  const Dim3 index = size.index_of(linear);
  if (size.z > 1) return fmt::format("({},{},{})", index.x, index.y, index.z);
  return size.y > 1 ? fmt::format("({},{})", index.x, index.y) : std::to_string(index.x);
}

}  // namespace cudalab::debugging
