#include <fmt/format.h>

#include <cctype>
#include <utility>

#include "framework/support/error.hpp"
#include "grader/cli/commands/grade.hpp"
#include "grader/cli/commands/student.hpp"
#include "grader/cli/terminal/console.hpp"
#include "grader/cli/terminal/keyboard.hpp"
#include "grader/course/workspace/progress.hpp"
#include "grader/course/workspace/workspace.hpp"
#include "grader/report/text/terminal.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::cli {
namespace {

using workspace::ProgressStore;
using workspace::shown_path;

constexpr std::chrono::milliseconds kPollInterval{200};

class Watcher {
 public:
  Watcher(const lab::Course& course, const MachineOptions& machine) : course_(course), machine_(machine) {}

  void watch(const lab::Lab& first) {
    grade(first);
    while (!finished_) {
      if (const std::optional<char> key = keyboard_.next_key(kPollInterval)) {
        handle_key(static_cast<char>(std::tolower(static_cast<unsigned char>(*key))));
      } else if (const lab::Lab* saved = saves_.poll()) {
        grade(*saved);
      }
    }
  }

 private:
  void grade(const lab::Lab& lab) {
    const bool had_work_left = ProgressStore(course_).current() != nullptr;
    saves_.note_graded(lab);
    lab_ = &lab;
    report::TerminalStyle style = style_for(stdout);
    style.next_steps = false;
    print(stdout, "\n" + report::Page(style)
                             .add(std::string(style.columns == 0 ? 80 : style.columns, '='), report::Tone::faint)
                             .end_line()
                             .text());
    const Result result = grade_labs(course_, {.labs = {lab.id}, .machine = machine_});
    print(stdout, report::terminal_report(result, style));
    const lab::Lab* next = ProgressStore(course_).current();
    if (next == nullptr && had_work_left) {
      say(stdout, "\nEvery lab has passed. Well done!");
      finished_ = true;
      return;
    }
    show_verdict(result.labs.front());
    if (result.labs.front().status == LabStatus::pass && next != nullptr) move_to(*next);
    prompt();
  }

  /// Shown again at the end, because the first line of a long report has scrolled out of view.
  static void show_verdict(const LabResult& result) {
    report::Page page(style_for(stdout));
    report::show_status(page.add(result.id + ": "), result.status);
    print(stdout, "\n" + page.add("  " + report::points(result)).end_line().text());
  }

  void move_to(const lab::Lab& lab) {
    lab_ = &lab;
    say(stdout, fmt::format("The next lab is {}: {}. Read {}.", lab.id, lab.title, shown_path(lab, "README.md")));
  }

  void prompt() const {
    report::Page page(style_for(stdout));
    page.paragraph(
        fmt::format("Save {} to grade it.", shown_path(*lab_, lab_->files.empty() ? "" : lab_->files.front())), 0);
    for (const auto& [key, meaning] :
         {std::pair("h", "hint"), {"l", "list"}, {"g", "grade now"}, {"n", "next lab"}, {"q", "quit"}}) {
      page.add(key, report::Tone::strong).add(fmt::format(" {}   ", meaning));
    }
    print(stdout, page.end_line().text());
  }

  void skip_to_next() {
    move_to(lab_ == &course_.labs.back() ? course_.labs.front() : *std::next(lab_));
    ProgressStore store(course_);
    store.work_on(*lab_);
    store.save();
  }

  void handle_key(char key) {
    constexpr char kControlD = 4;
    if (key == 'q' || key == kControlD) finished_ = true;
    if (key == 'g') grade(*lab_);
    if (key != 'h' && key != 'l' && key != 'n') return;
    print(stdout, "\n");
    try {
      if (key == 'h') give_hint(course_, lab_->id);
      if (key == 'l') show_lab_table(course_);
      if (key == 'n') skip_to_next();
    } catch (const Error& error) {
      say(stdout, error.what());
    }
    print(stdout, "\n");
    prompt();
  }

  const lab::Course& course_;
  const MachineOptions& machine_;
  Keyboard keyboard_;
  const lab::Lab* lab_ = nullptr;
  workspace::SaveDetector saves_{course_};
  bool finished_ = false;
};

}  // namespace

int watch_labs(const lab::Course& course, const std::string& id, const MachineOptions& machine) {
  const lab::Lab* first = id.empty() ? ProgressStore(course).current() : &workspace::lab_named(course, id);
  if (first == nullptr) {
    say(stdout, "Every lab has passed. `cudalab watch LAB` goes back to one.");
  } else {
    Watcher(course, machine).watch(*first);
  }
  return kExitPassed;
}

}  // namespace cudalab::cli
