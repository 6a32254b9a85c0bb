#include "grader/debugging/console/stop_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "framework/support/text.hpp"
#include "grader/debugging/console/command.hpp"
#include "grader/report/text/safe_text.hpp"
#include "grader/report/text/text_diagnostics.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::debugging {
namespace {

using report::Page;
using report::Tone;

bool is_same_call(const debug::Place& a, const debug::Place& b) {
  const debug::Position &x = a.position, &y = b.position;
  return x.launch == y.launch && x.block == y.block && x.thread == y.thread && !a.frames.empty() &&
         a.frames.size() == b.frames.size() && a.frames.front().function == b.frames.front().function;
}

void show_write(Page& page, const debug::Stop& stop) {
  page.paragraph(fmt::format("This line will write {}.", stop.watched), 0);
  page.add("Old value = ").add(stop.old_value).end_line();
  if (!stop.new_value.empty()) page.add("New value = ").add(stop.new_value, Tone::strong).end_line();
}

void show_finding_stop(Page& page, const debug::Stop& stop, const Sources& sources) {
  report::show_findings(page, std::span(&*stop.finding, 1), sources);
  page.gap().add("In focus: ", Tone::strong);
  show_place(page, stop.place, 0, sources);
  if (!stop.other) return;
  page.add("`other`:  ", Tone::strong);
  show_place(page, *stop.other, 0, sources);
}

/// A value from another line stands in brackets.
std::string lane_text(const debug::LaneValue& lane) {
  if (lane.text.empty()) return "-";
  return lane.is_here ? lane.text : "(" + lane.text + ")";
}

}  // namespace

std::string thread_text(const debug::Place& place) {
  return fmt::format("block {}, thread {}", index_text(place.position.block, place.grid),
                     index_text(place.position.thread, place.block));
}

void show_source_line(Page& page, const Sources& sources, const SourceLine& at, std::string_view margin) {
  constexpr std::size_t kLongestLine = 300;
  const std::optional<std::string_view> line = report::source_line(sources, at);
  if (!line) return;
  std::string_view text = *line;
  if (text.ends_with('\r')) text.remove_suffix(1);
  page.add(margin, Tone::good).add(fmt::format("{:<4}", at.line), Tone::faint).add(" ");
  page.add(report::shortened(replaced(report::printable(text), "\t", "    "), kLongestLine)).end_line();
}

void show_place(Page& page, const debug::Place& place, std::size_t frame, const Sources& sources) {
  if (frame >= place.frames.size()) return;
  const auto& [function, at] = place.frames[frame];
  const std::string name = std::filesystem::path(at.file).filename();
  page.paragraph(fmt::format("{} in {} at {}:{}", thread_text(place), function, name, at.line), 0, Tone::location);
  show_source_line(page, sources, at);
}

void show_ending(Page& page, const Debugger& debugger) {
  const Target& target = debugger.target();
  const std::vector<Finding> findings = debugger.unseen_findings();
  report::show_findings(page, findings, target.sources);
  page.gap();
  std::string text = "The program has ended early, because of an error.";
  if (const auto& ending = debugger.ending(); ending && ending->exit_code) {
    text = *ending->exit_code == 0 ? "The program has ended."
                                   : fmt::format("The program has ended with status {}.", *ending->exit_code);
  }
  page.paragraph(text, 0);
  if (!target.verdict.empty()) page.paragraph(target.verdict, 0);
}

void show_stop(Page& page, const debug::Stop& stop, const debug::Place& before, const Debugger& debugger) {
  using Reason = debug::Stop::Reason;
  const Sources& sources = debugger.target().sources;
  switch (stop.reason) {
    case Reason::step:
      if (is_same_call(stop.place, before)) {
        show_source_line(page, sources, stop.place.frames.front().at);
      } else {
        show_place(page, stop.place, 0, sources);
      }
      break;
    case Reason::breakpoint:
    case Reason::watchpoint:
      page.add(fmt::format("{} {}, ", stop.reason == Reason::breakpoint ? "Breakpoint" : "Watchpoint", stop.number),
               Tone::strong);
      show_place(page, stop.place, 0, sources);
      if (stop.reason == Reason::watchpoint) show_write(page, stop);
      break;
    case Reason::finding:
      show_finding_stop(page, stop, sources);
      break;
    case Reason::interrupted:
      page.paragraph(stop.place.frames.empty()
                         ? "Interrupted. The program is in host code, or the emulator is still checking a launch."
                         : "Interrupted.",
                     0);
      show_place(page, stop.place, 0, sources);
      break;
    case Reason::beginning:
      page.paragraph("This is the start of the run; there is nothing before it.", 0);
      show_place(page, stop.place, 0, sources);
      break;
    case Reason::ended:
      show_ending(page, debugger);
      page.paragraph("You can still go back, with `reverse-continue` or `reverse-next`.", 0, Tone::faint);
  }
  for (const std::string& note : stop.notes) page.paragraph(note, 0, Tone::caution);
}

void show_lanes(Page& page, const std::string& expression, const std::vector<debug::LaneValue>& lanes,
                const debug::Place& focus) {
  constexpr std::size_t kWarp = 32, kUsualColumns = 80;
  const std::size_t first = focus.position.thread / kWarp * kWarp;
  const auto label = [&](std::size_t lane) { return "thread " + index_text(first + lane, focus.block) + ":"; };
  std::size_t width = 0, label_width = 0;
  std::set<std::string> problems;
  bool some_are_elsewhere = false;
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    width = std::max(width, report::width_of(lane_text(lanes[lane])) + 2);
    label_width = std::max(label_width, label(lane).size());
    if (lanes[lane].text.empty()) problems.insert(lanes[lane].problem);
    some_are_elsewhere |= !lanes[lane].text.empty() && !lanes[lane].is_here;
  }
  const std::size_t columns = page.style().columns == 0 ? kUsualColumns : page.style().columns;
  std::size_t in_a_row = 8;
  while (in_a_row > 1 && label_width + in_a_row * width > columns) in_a_row /= 2;

  page.paragraph(fmt::format("{} in the warp of {}:", expression, thread_text(focus)), 0);
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    if (lane % in_a_row == 0) page.add(label(lane), Tone::faint);
    const std::string text = lane_text(lanes[lane]);
    page.pad_to(label_width + (lane % in_a_row + 1) * width - report::width_of(text));
    page.add(text, first + lane == focus.position.thread ? Tone::strong : Tone::plain);
    if ((lane + 1) % in_a_row == 0 || lane + 1 == lanes.size()) page.end_line();
  }
  if (some_are_elsewhere) page.paragraph("( ) means that the thread is not running this line now.", 0, Tone::faint);
  if (problems.empty()) return;
  page.paragraph(fmt::format("- means no value{}: {}.", problems.size() > 1 ? ", for example" : "", *problems.begin()),
                 0, Tone::faint);
}

}  // namespace cudalab::debugging
