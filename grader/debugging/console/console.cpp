#include "grader/debugging/console/console.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/error.hpp"
#include "framework/support/text.hpp"
#include "grader/debugging/console/stop_text.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::debugging {
namespace {

using debug::Motion;
using report::Page;
using report::Tone;

void show_point(Page& page, const StopPoint& point) {
  std::vector<std::string> lines;
  lines.reserve(point.lines.size());
  for (const SourceLine& line : point.lines) lines.push_back(report::location_text(line));
  const std::string condition = point.expression.empty() ? "" : " if " + point.expression;
  page.paragraph(lines.empty() ? fmt::format("Watchpoint {} on {}, {}", point.number, point.expression, point.reach)
                               : fmt::format("Breakpoint {} at {}{}", point.number, listed(lines), condition),
                 0);
}

void show_help(Page& page, const std::string& word) {
  if (!word.empty()) {
    const CommandSpec& spec = command_named(word);
    page.add(trimmed(fmt::format("{} {}", spec.name, spec.form)), Tone::strong).end_line().paragraph(spec.help, 0);
    if (!spec.short_name.empty()) page.paragraph(fmt::format("Short form: {}", spec.short_name), 0);
    if (!spec.example.empty()) page.paragraph(fmt::format("Example: {}", spec.example), 0);
    return;
  }
  constexpr std::size_t kColumnWidth = 38;
  const std::span<const CommandSpec> specs = command_specs();
  const std::size_t rows = (specs.size() + 1) / 2;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t i = row; i < specs.size(); i += rows) {
      page.pad_to(i / rows * kColumnWidth).add(fmt::format("{:<4}", specs[i].short_name), Tone::faint);
      page.add(specs[i].name, Tone::strong).add(specs[i].form.empty() ? "" : " ").add(specs[i].form);
    }
    page.end_line();
  }
  page.gap().paragraph("`help watch` explains one command. Enter alone repeats the last step.", 0);
}

}  // namespace

SourceLine Console::current_line() const {
  const std::vector<debug::Frame>& frames = debugger_.focus().frames;
  return frame_ < frames.size() ? frames[frame_].at : SourceLine{debugger_.target().main_file};
}

SourceLine Console::line_at(const Location& location) const {
  SourceLine at = current_line();
  if (!location.file.empty()) at.file = debugger_.target().source_named(location.file);
  if (location.line != 0) at.line = location.line;
  const auto source = debugger_.target().sources.find(at.file);
  const std::size_t lines = source == debugger_.target().sources.end() ? 0 : lines_of(source->second).size();
  if (static_cast<std::size_t>(at.line) > lines)
    throw Error(fmt::format("{} has only {}", at.file, counted(lines, "line")));
  return at;
}

void Console::add_breakpoint(const std::string& argument, Page& page) {
  const Location location = parse_location(argument);
  const SourceLine at = line_at(location);
  if (!at.known() && location.function.empty()) throw Error("`break` needs a line, as in `break 19 if i == 248`");
  show_point(page,
             debugger_.add_breakpoint({.at = at, .function = location.function, .condition = location.condition}));
}

void Console::remove(const std::string& argument) {
  const std::string numbers = replaced(replaced(argument, ",", " "), " ", "\n");
  for (const std::string_view number : lines_of(numbers)) {
    if (!number.empty()) debugger_.remove(parse_number(number));
  }
  while (argument.empty() && !debugger_.points().empty()) debugger_.remove(debugger_.points().begin()->first);
}

void Console::arrive(const debug::Stop& stop, const debug::Place& before, Page& page) {
  frame_ = 0;
  next_listed_.reset();
  show_stop(page, stop, before, debugger_);
  if (!stop.place.position.has_thread()) return;
  for (const Command& display : displays_) {
    try {
      print(display, page);
    } catch (const Error& error) {
      page.paragraph(fmt::format("{}: {}", display.argument, error.what()), 0, Tone::faint);
    }
  }
}

void Console::move(Motion motion, Direction direction, const std::string& count, Page& page) {
  using Reason = debug::Stop::Reason;
  const debug::Place before = debugger_.focus();
  const auto goes_on_after = [&](const debug::Stop& stop) {
    if (motion != Motion::to_next_stop) return stop.reason == Reason::step && stop.notes.empty();
    return stop.reason == Reason::breakpoint || stop.reason == Reason::watchpoint;
  };
  std::uint32_t left = count.empty() ? 1 : parse_number(count);
  if (left == 0) throw Error("the count must be 1 or more");
  debug::Stop stop = debugger_.resume(motion, direction);
  while (--left > 0 && goes_on_after(stop)) stop = debugger_.resume(motion, direction);
  arrive(stop, before, page);
}

void Console::switch_thread(const Command& command, Page& page) {
  const debug::Place& focus = debugger_.thread_in_focus();
  if (command.argument.empty()) return show_place(page, focus, frame_, debugger_.target().sources);
  const std::uint64_t block =
      command.verb == Verb::block ? parse_index(command.argument, focus.grid, "block") : focus.position.block;
  const std::uint64_t thread =
      command.verb == Verb::thread ? parse_index(command.argument, focus.block, "thread") : focus.position.thread;
  arrive(debugger_.switch_to(block, static_cast<std::uint32_t>(thread)), {}, page);
}

void Console::choose_frame(std::int64_t number, Page& page) {
  const debug::Place& focus = debugger_.thread_in_focus();
  if (number < 0 || number >= std::ssize(focus.frames)) throw Error("there is no such call; `backtrace` lists them");
  frame_ = static_cast<std::uint32_t>(number);
  next_listed_.reset();
  show_place(page.add(fmt::format("#{}  ", frame_)), focus, frame_, debugger_.target().sources);
}

void Console::print(const Command& command, Page& page) {
  const debug::ShownValue value = debugger_.ask(debug::Evaluate{context(), command.argument, command.hexadecimal});
  page.add(command.argument).add(" = ").add(value.text).end_line();
}

void Console::info(const std::string& topic, Page& page) {
  using Group = debug::ListVariables::Group;
  const auto means = [&](std::string_view name) { return name.starts_with(lower_case(topic)); };
  const auto show_variables = [&](Group group, std::string_view if_none) {
    const std::vector<debug::ShownValue> values = debugger_.ask(debug::ListVariables{context(), group});
    for (const debug::ShownValue& value : values) page.add(value.name).add(" = ").add(value.text).end_line();
    if (values.empty()) page.paragraph(if_none, 0);
  };
  if (means("locals")) return show_variables(Group::locals, "No local variables yet.");
  if (means("args")) return show_variables(Group::arguments, "No arguments.");
  if (means("globals")) return show_variables(Group::globals, "No variables outside functions.");
  if (means("breakpoints") || means("watchpoints")) {
    for (const auto& [number, point] : debugger_.points()) show_point(page, point);
    if (debugger_.points().empty()) page.paragraph("No breakpoints or watchpoints.", 0);
  } else if (means("launch") || means("threads")) {
    const debug::Place& focus = debugger_.thread_in_focus();
    page.paragraph(fmt::format("Launch {} of the run: {}, with a grid of {} and blocks of {}. In focus: {}.",
                               focus.position.launch + 1, focus.frames.back().function, report::extent_text(focus.grid),
                               report::extent_text(focus.block), thread_text(focus)),
                   0);
  } else {
    throw Error(fmt::format("there is no `info {}`; try locals, args, globals, breakpoints or launch", topic));
  }
}

void Console::backtrace(Page& page) const {
  const debug::Place& focus = debugger_.thread_in_focus();
  for (std::size_t i = 0; i < focus.frames.size(); ++i) {
    const debug::Frame& frame = focus.frames[i];
    page.paragraph(fmt::format("#{}  {} at {}", i, frame.function, report::location_text(frame.at)), 0,
                   i == frame_ ? Tone::strong : Tone::plain);
  }
  if (focus.launched_at.known()) page.paragraph("launched at " + report::location_text(focus.launched_at), 0);
}

void Console::list(const std::string& argument, Page& page) {
  constexpr int kLinesShown = 10;
  const std::size_t comma = argument.find(',');
  const Location location = parse_location(argument.substr(0, comma));
  if (!location.function.empty() || !location.condition.empty())
    throw Error("`list` needs a line, as in `list 19` or `list 10,30`");
  SourceLine at = line_at(location);
  if (comma == std::string::npos) at.line -= kLinesShown / 2;
  if (argument.empty() && next_listed_) at = *next_listed_;
  at.line = std::max(at.line, 1);
  const Sources& sources = debugger_.target().sources;
  const std::int64_t length = std::ssize(lines_of(sources.at(at.file)));
  if (at.line > length) throw Error(fmt::format("that was the end of {}; `list 1` shows its start", at.file));
  const std::int64_t last =
      comma == std::string::npos ? at.line + kLinesShown - 1 : parse_number(argument.substr(comma + 1));
  if (last < at.line) throw Error("the smaller line comes first, as in `list 10,30`");
  for (; at.line <= std::min(last, length); ++at.line)
    show_source_line(page, sources, at, at == current_line() ? "> " : "  ");
  next_listed_ = at;
}

void Console::execute(const Command& command, Page& page) {
  const std::string& argument = command.argument;
  switch (command.verb) {
    case Verb::nothing:
    case Verb::quit:
      return;
    case Verb::add_breakpoint:
      return add_breakpoint(argument, page);
    case Verb::add_watchpoint:
      return show_point(page, debugger_.add_watchpoint(argument, {debugger_.focus().position, frame_}));
    case Verb::remove:
      return remove(argument);
    case Verb::run:
    case Verb::start:
      debugger_.rewind();
      return move(command.verb == Verb::run ? Motion::to_next_stop : Motion::into_line, Direction::forwards, {}, page);
    case Verb::go_on:
      return move(Motion::to_next_stop, Direction::forwards, argument, page);
    case Verb::next:
      return move(Motion::over_line, Direction::forwards, argument, page);
    case Verb::step:
      return move(Motion::into_line, Direction::forwards, argument, page);
    case Verb::finish:
      return move(Motion::out_of_function, Direction::forwards, argument, page);
    case Verb::reverse_go_on:
      return move(Motion::to_next_stop, Direction::backwards, argument, page);
    case Verb::reverse_next:
      return move(Motion::over_line, Direction::backwards, argument, page);
    case Verb::reverse_step:
      return move(Motion::into_line, Direction::backwards, argument, page);
    case Verb::reverse_finish:
      return move(Motion::out_of_function, Direction::backwards, argument, page);
    case Verb::print:
      return print(command, page);
    case Verb::lanes:
      return show_lanes(page, argument, debugger_.ask(debug::EvaluateLanes{{context(), argument, command.hexadecimal}}),
                        debugger_.focus());
    case Verb::display:
      if (debugger_.focus().position.has_thread()) print(command, page);
      return displays_.push_back(command);
    case Verb::undisplay:
      return displays_.clear();
    case Verb::info:
      return info(argument, page);
    case Verb::block:
    case Verb::thread:
      return switch_thread(command, page);
    case Verb::other:
      return arrive(debugger_.switch_to_other(), {}, page);
    case Verb::backtrace:
      return backtrace(page);
    case Verb::frame:
      return choose_frame(argument.empty() ? frame_ : parse_number(argument), page);
    case Verb::up:
      return choose_frame(std::int64_t{frame_} + 1, page);
    case Verb::down:
      return choose_frame(std::int64_t{frame_} - 1, page);
    case Verb::list:
      return list(argument, page);
    case Verb::help:
      return show_help(page, argument);
  }
}

}  // namespace cudalab::debugging
