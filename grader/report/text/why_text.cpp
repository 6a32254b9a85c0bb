#include "grader/report/text/why_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "framework/support/text.hpp"
#include "grader/report/text/text_diagnostics.hpp"
#include "grader/report/text/wording.hpp"
#include "grader/result/lineage_text.hpp"

namespace cudalab::report {
namespace {

using protocol::Link;
using protocol::Step;
using protocol::TracedElement;

constexpr std::size_t kMostKernelSteps = 4, kMostValues = 36, kMostGroups = 8, kStepIndent = 3;

std::string place_text(const SourceLine& at) { return at.known() ? " at " + location_text(at) : ""; }

class WhyPage {
 public:
  WhyPage(const WhyResult& result, const TerminalStyle& style)
      : result_(result), explanation_(result.explanation), page_(style) {}

  std::string text() {
    const protocol::Lineage& lineage = explanation_.lineages.front();
    show_heading(lineage.value);
    for (const Link* link = &lineage.value; link != nullptr;) link = show_step(*link);
    show_neighbours(lineage);
    show_earlier_writes(lineage.value);
    const auto error = std::ranges::find(result_.findings, Severity::error, severity_of);
    if (error != result_.findings.end()) {
      page_.gap().paragraph("This run also has an error, which may be the cause:", 0);
      show_findings(page_, {&*error, 1}, result_.sources);
    }
    return page_.text();
  }

 private:
  void show_heading(const Link& value) {
    const TracedElement& element = value.element;
    std::string heading = element.label;
    if (value.origin == Link::Origin::unwritten) {
      heading += " is unwritten";
    } else if (element.bits) {
      heading += " is " + value_text(element);
    }
    if (!result_.expected.empty()) heading += ", expected " + result_.expected;
    page_.paragraph(heading, 0, Tone::strong);
    if (!result_.case_name.empty()) {
      page_.paragraph(
          fmt::format("on case `{}`{}", result_.case_name, result_.numbers.empty() ? "" : " (" + result_.numbers + ")"),
          0);
    }
    const Step* const last = explanation_.step_of(value);
    if (last != nullptr && last->element.bits && element.bits && last->element.bits != element.bits) {
      page_.gap().paragraph("Host code changed it after step 1. cudalab does not follow ordinary host memory.", 0);
    }
  }

  /// Returns the link to show next, if any.
  const Link* show_step(const Link& link) {
    const Step* const step = explanation_.step_of(link);
    if (step == nullptr) {
      show_origin(link);
      return nullptr;
    }
    page_.gap().add(fmt::format("{}.", ++steps_), Tone::strong).pad_to(kStepIndent);
    if (is_copy(step->kind) && !step->inputs.empty()) {
      page_.paragraph(fmt::format("{} copied {} to {}", writer_text(*step), with_value(step->inputs.front().element),
                                  step->element.label),
                      kStepIndent);
      show_location(page_, {step->at}, result_.sources, kStepIndent);
      return &step->inputs.front();
    }
    page_.paragraph(write_text(*step), kStepIndent);
    show_location(page_, {step->at, launch_text(*step)}, result_.sources, kStepIndent);
    if (!step->caveat.empty()) page_.paragraph(step->caveat, kStepIndent, Tone::caution);
    if (!step->thread) return nullptr;
    const Link* const next = show_inputs(*step);
    if (next == nullptr || ++kernel_steps_ < kMostKernelSteps) return next;
    page_.gap().paragraph(
        fmt::format("To go further back, ask about '{}' with --before-launch {}.", next->element.label, step->launch),
        0);
    return nullptr;
  }

  void show_origin(const Link& link) {
    const bool is_asked = steps_ == 0;
    if (link.origin == Link::Origin::host && is_asked) {
      page_.gap().paragraph(
          origin_text(link) + ". Host code may have written it, but cudalab does not follow ordinary host memory.", 0);
    } else if (link.origin == Link::Origin::host) {
      page_.gap().paragraph(link.element.label + " is in host memory, and no kernel or copy had written it.", 0);
    } else {
      page_.gap().paragraph(origin_text(link), 0, link.origin == Link::Origin::unwritten ? Tone::bad : Tone::plain);
    }
  }

  static std::string write_text(const Step& step) {
    const bool is_atomic = step.thread && step.thread->is_atomic;
    return fmt::format("{} wrote {}{}", writer_text(step), with_value(step.element),
                       is_atomic ? " with an atomic" : "");
  }

  static std::string launch_text(const Step& step) {
    if (step.kind != Step::Kind::kernel) return {};
    const auto size = [](const Dim3& of) { return coordinates_text({of.x, of.y, of.z}, of); };
    return fmt::format("launch {}, <<<{}, {}>>>", step.launch, size(step.grid), size(step.block));
  }

  /// Returns an input that is worth a step of its own: one that a kernel made.
  const Link* show_inputs(const Step& step) {
    if (step.inputs.empty()) page_.paragraph("It was not computed from any element of global memory.", kStepIndent);
    if (!step.inputs.empty()) {
      page_.paragraph(
          fmt::format("It was computed from {}:", counted(step.inputs.size() + step.inputs_left_out, "element")),
          kStepIndent);
      show_groups(step.inputs);
    }
    if (!step.indices.empty()) {
      page_.paragraph("These were used as indices on the way:", kStepIndent);
      show_groups(step.indices);
    }
    const auto made_by_kernel = [&](const Link& input) {
      const Step* const maker = explanation_.step_of(explanation_.before_copies(input));
      return maker != nullptr && maker->kind == Step::Kind::kernel;
    };
    const auto next = std::ranges::find_if(step.inputs, made_by_kernel);
    return next == step.inputs.end() ? nullptr : &*next;
  }

  /// A group has the elements of one array.
  void show_groups(std::span<const Link> links) {
    for (std::size_t groups = 0; !links.empty(); ++groups) {
      if (groups == kMostGroups) {
        page_.paragraph(fmt::format("and {} more; --json lists them", links.size()), kStepIndent + 2);
        return;
      }
      const auto end = std::ranges::find_if(
          links, [&](const Link& link) { return link.element.array != links.front().element.array; });
      show_group({links.begin(), end});
      links = {end, links.end()};
    }
  }

  void show_group(std::span<const Link> links) {
    std::vector<const TracedElement*> elements;
    std::vector<std::string> values, lines;
    for (const Link& link : links) {
      elements.push_back(&link.element);
      if (values.size() < kMostValues)
        values.push_back(link.origin == Link::Origin::unwritten ? "unwritten" : value_text(link.element));
      if (link.read_at.known() && !contains(lines, location_text(link.read_at)))
        lines.push_back(location_text(link.read_at));
    }
    if (links.size() > kMostValues) values.emplace_back("...");
    const std::size_t indent = kStepIndent + 4;
    page_.pad_to(kStepIndent + 2)
        .paragraph(fmt::format("{} = {}", elements_text(elements), fmt::join(values, ", ")), indent);
    std::vector<std::string> facts;
    if (!lines.empty()) facts.push_back("read at " + listed(lines));
    for (const std::string& origin : origins_of(links)) facts.push_back(origin);
    page_.paragraph(fmt::format("{}", fmt::join(facts, "; ")), indent, Tone::faint);
  }

  std::vector<std::string> origins_of(std::span<const Link> links) const {
    constexpr std::size_t kMostOrigins = 3;
    std::vector<std::string> origins;
    std::map<std::string, std::vector<const TracedElement*>> copied;
    bool are_all_followed = true;
    for (const Link& link : links) {
      are_all_followed = are_all_followed && link.origin != Link::Origin::not_followed;
      std::string origin = link.origin == Link::Origin::unwritten ? "read before anything wrote it" : "";
      if (link.origin == Link::Origin::given) origin = "unchanged since the start";
      if (const Step* const step = explanation_.step_of(link)) {
        origin = step->kind == Step::Kind::kernel
                     ? fmt::format("written by `{}`{} in launch {}", step->name, place_text(step->at), step->launch)
                     : fmt::format("written by {}{}", writer_text(*step), place_text(step->at));
        if (is_copy(step->kind) && !step->inputs.empty()) copied[origin].push_back(&step->inputs.front().element);
      }
      if (!origin.empty() && !contains(origins, origin) && origins.size() < kMostOrigins) origins.push_back(origin);
    }
    for (std::string& origin : origins) {
      const auto sources = copied.find(origin);
      if (sources == copied.end()) continue;
      origin +=
          ", from " + (are_all_followed ? elements_text(sources->second) : "`" + sources->second.front()->array + "`");
    }
    return origins;
  }

  void show_neighbours(const protocol::Lineage& lineage) {
    if (lineage.neighbours.empty()) return;
    page_.gap().paragraph("The nearest elements that were written:", 0, Tone::strong);
    for (const Link& neighbour : lineage.neighbours) {
      const Step* const last = explanation_.step_of(neighbour);
      const Step* const maker = explanation_.step_of(explanation_.before_copies(neighbour));
      if (last != nullptr && last != maker) show_write(*last);
      if (maker != nullptr) show_write(*maker);
    }
  }

  void show_write(const Step& step) {
    page_.pad_to(2).paragraph(write_text(step), 4);
    show_location(page_, {step.at, launch_text(step)}, result_.sources, 4);
  }

  /// Of the element that was asked about, and of each that it is a copy of.
  void show_earlier_writes(const Link& value) {
    for (const Step* last = explanation_.step_of(value); last != nullptr;) {
      if (explanation_.step_of(last->before) != nullptr) {
        page_.gap().paragraph(fmt::format("Earlier writes to {}, the newest first:", last->element.label), 0,
                              Tone::strong);
      }
      SourceLine shown;
      for (const Step *later = last, *step = nullptr; (step = explanation_.step_of(later->before)) != nullptr;
           later = step) {
        if (later->writes_skipped > 0)
          page_.paragraph(counted(later->writes_skipped, "more write") + " in that launch", 2);
        if (std::exchange(shown, step->at) != step->at) {
          show_write(*step);
        } else {
          page_.pad_to(2).paragraph(
              write_text(*step) + (step->launch == later->launch ? "" : fmt::format(" in launch {}", step->launch)), 4);
        }
        if (step->writes_skipped > 0 && explanation_.step_of(step->before) == nullptr) {
          page_.paragraph(counted(step->writes_skipped, "more write") + " in that launch", 2);
        }
      }
      last = is_copy(last->kind) && !last->inputs.empty() ? explanation_.step_of(last->inputs.front()) : nullptr;
    }
  }

  const WhyResult& result_;
  const protocol::Explanation& explanation_;
  Page page_;
  std::size_t steps_ = 0, kernel_steps_ = 0;
};

}  // namespace

std::string why_report(const WhyResult& result, const TerminalStyle& style) { return WhyPage(result, style).text(); }

}  // namespace cudalab::report
