#include "grader/report/text/text_timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "grader/report/activity.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::report {
namespace {

struct Glyph {
  Activity activity;
  std::string_view text;
  std::string_view meaning;
  Tone tone;
};

/// One for each Activity that is work on the device.
constexpr std::array<Glyph, 4> kGlyphs{{{Activity::upload, "▓", "upload", Tone::upload},
                                        {Activity::kernel, "█", "kernel", Tone::kernel},
                                        {Activity::download, "▒", "download", Tone::download},
                                        {Activity::copy, "░", "prefetch, fill or other copy", Tone::plain}}};
constexpr std::size_t kStudentRows = 8;
constexpr std::size_t kSolutionRows = 4;
constexpr std::size_t kTimelineIndent = 2;

struct ChartRow {
  std::string label;
  std::vector<const Operation*> work;
};

/// The work of a trace, and the time from the first of it to the last.
struct Chart {
  std::vector<ChartRow> rows;
  double start_us = std::numeric_limits<double>::max();
  double end_us = 0;

  double span_us() const { return rows.empty() ? 0 : end_us - start_us; }
};

std::string shared_row_label(const Track& first, const Track& last) {
  if (&first == &last) return track_label(first);
  if (first.gpu)
    return fmt::format("GPU {} {}streams", *first.gpu, first.kind == TrackKind::created_stream ? "" : "thread ");
  return fmt::format("{}streams {}-{}", first.kind == TrackKind::created_stream ? "" : "thread ", first.number,
                     last.number);
}

Chart chart_of(const Trace& trace, std::size_t most_rows) {
  Chart chart;
  std::vector<std::vector<const Operation*>> work(trace.tracks.size());
  for (const Operation& operation : trace.operations) {
    if (std::ranges::count(kGlyphs, activity_of(operation), &Glyph::activity) == 0) continue;
    work.at(operation.track).push_back(&operation);
    chart.start_us = std::min(chart.start_us, operation.start_us);
    chart.end_us = std::max(chart.end_us, operation.end_us);
  }
  std::vector<TrackId> tracks = tracks_in_use(trace);
  std::erase_if(tracks, [&](TrackId track) { return work[track].empty(); });
  const std::size_t per_row = (tracks.size() + most_rows - 1) / most_rows;
  for (std::size_t next = 0; next < tracks.size();) {
    const Track& first = trace.tracks[tracks[next]];
    ChartRow& row = chart.rows.emplace_back();
    for (const std::size_t end = std::min(tracks.size(), next + per_row);
         next < end && trace.tracks[tracks[next]].kind == first.kind && trace.tracks[tracks[next]].gpu == first.gpu;
         ++next) {
      row.work.insert(row.work.end(), work[tracks[next]].begin(), work[tracks[next]].end());
    }
    row.label = shared_row_label(first, trace.tracks[tracks[next - 1]]);
  }
  return chart;
}

class TimelinePainter {
 public:
  TimelinePainter(Page& page, std::size_t left, double span_us)
      : page_(page), left_(left), span_us_(std::max(span_us, 1e-6)) {
    const std::size_t columns = page.style().columns == 0 ? 80 : std::min<std::size_t>(page.style().columns, 120);
    cells_ = std::max(columns, left + 21) - left - 1;
  }

  void draw(const Chart& chart) {
    for (const ChartRow& row : chart.rows) {
      page_.pad_to(kTimelineIndent).add(row.label).pad_to(left_);
      draw_cells(cells_of(row, chart.start_us));
      page_.end_line();
    }
  }

  void draw_scale(ClockKind clock) {
    const std::string label = fmt::format(" device work: {} {} ", duration_text(span_us_), clock_name(clock));
    const std::size_t dashes = cells_ - std::min(cells_, label.size() + 2);
    page_.pad_to(left_)
        .add("|" + std::string(dashes / 2, '-') + label + std::string(dashes - dashes / 2, '-') + "|", Tone::faint)
        .end_line()
        .pad_to(left_);
    for (std::size_t glyph = 0; glyph < kGlyphs.size(); ++glyph) {
      if (!drawn_[glyph]) continue;
      page_.add(kGlyphs[glyph].text, kGlyphs[glyph].tone).add(fmt::format(" {}  ", kGlyphs[glyph].meaning));
    }
    page_.end_line();
  }

 private:
  using Cell = std::array<double, kGlyphs.size()>;  ///< The weight of each glyph.

  /// An operation's share of a cell is the part of it that lies there, so short kernels show beside long copies.
  std::vector<Cell> cells_of(const ChartRow& row, double origin_us) const {
    std::vector<Cell> cells(cells_);
    for (const Operation* operation : row.work) {
      const auto in_cells = [&](double time) { return std::clamp((time - origin_us) / span_us_, 0.0, 1.0) * cells_; };
      const double from = std::min(in_cells(operation->start_us), cells_ - 1e-6);
      const double to = std::max(in_cells(operation->end_us), from + 1e-7);
      const std::size_t glyph = std::ranges::find(kGlyphs, activity_of(*operation), &Glyph::activity) - kGlyphs.begin();
      for (auto cell = static_cast<std::size_t>(from); cell < cells_ && cell < to; ++cell) {
        cells[cell].at(glyph) += (std::min(to, cell + 1.0) - std::max<double>(from, cell)) / (to - from);
      }
    }
    return cells;
  }

  void draw_cells(const std::vector<Cell>& cells) {
    for (const Cell& cell : cells) {
      const std::size_t heaviest = std::max_element(cell.begin(), cell.end()) - cell.begin();
      if (cell[heaviest] > 0) {
        page_.add(kGlyphs[heaviest].text, kGlyphs[heaviest].tone);
        drawn_[heaviest] = true;
      } else {
        page_.add(" ");
      }
    }
  }

  Page& page_;
  std::size_t left_;
  double span_us_;
  std::size_t cells_ = 0;
  std::array<bool, kGlyphs.size()> drawn_{};
};

}  // namespace

void draw_timeline(Page& page, const Trace& trace, const Trace* solution) {
  const Chart own = chart_of(trace, kStudentRows);
  if (own.rows.empty()) return;
  const Chart solved = solution == nullptr ? Chart{} : chart_of(*solution, kSolutionRows);
  std::size_t widest = 0;
  for (const Chart* chart : {&own, &solved}) {
    for (const ChartRow& row : chart->rows) widest = std::max(widest, width_of(row.label));
  }
  TimelinePainter painter(page, kTimelineIndent + widest + 2, std::max(own.span_us(), solved.span_us()));
  if (!solved.rows.empty()) page.add("yours", Tone::strong).end_line();
  painter.draw(own);
  if (!solved.rows.empty()) page.add("solution", Tone::strong).end_line();
  painter.draw(solved);
  painter.draw_scale(trace.clock);
}

}  // namespace cudalab::report
