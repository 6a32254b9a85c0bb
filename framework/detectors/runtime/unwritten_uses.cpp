#include "framework/detectors/runtime/unwritten_uses.hpp"

#include <utility>

#include "framework/detectors/runtime/call_problem.hpp"
#include "framework/support/text.hpp"

namespace cudalab::detectors {
namespace {

std::string range_text(ByteRange bytes) { return fmt::format("bytes {}..{}", bytes.begin, bytes.end - 1); }

/// Bytes can be unwritten although the source stores to them: see SourceHints::unassigned_updates.
Finding with_removed_stores(Finding finding, const ptx::SourceHints& hints) {
  if (hints.unassigned_updates().empty()) return finding;
  for (const ptx::UnassignedUpdate& update : hints.unassigned_updates()) {
    add_new_location(finding, {update.at, fmt::format("`{}` is updated here before it has a value", update.name)});
  }
  finding.notes.emplace_back(
      "the compiler removes a store if its value comes from a variable that was never given one");
  finding.help = fmt::format("give `{}` a value where you declare it, as in `= 0` or `= {{}}`",
                             hints.unassigned_updates().front().name);
  return finding;
}

Finding never_written(const UnwrittenBytes& unwritten, const ptx::SourceHints& hints, std::string message,
                      const SourceLine& at, std::string help) {
  Finding finding{.kind = FindingKind::uninitialized_read,
                  .message = std::move(message),
                  .locations = located(at, "reads the unwritten value"),
                  .help = std::move(help)};
  add_new_location(finding,
                   {unwritten.copied_at, fmt::format("copies unwritten bytes ({} of {})", range_text(unwritten.bytes),
                                                     short_name(unwritten.buffer))});
  add_history(finding, unwritten.buffer);
  return with_removed_stores(std::move(finding), hints);
}

}  // namespace

std::optional<Finding> judge_download(const memory::Allocation& source, const ByteSet& bytes, const SourceLine& at,
                                      const ptx::SourceHints& hints) {
  if (source.all_written()) return std::nullopt;
  bool all_unwritten = true;
  std::shared_ptr<memory::UnwrittenRead> read;
  bytes.for_each([&](ByteRange row) {
    all_unwritten = all_unwritten && source.unwritten(row).size() == row.size();
    if (all_unwritten && !read) read = source.first_read(row);
  });
  if (!all_unwritten) return std::nullopt;
  if (read) return memory::report_use(*read, {at, "downloads that result"});
  const bool others_written = source.unwritten({0, source.buffer.size}).size() < source.buffer.size;
  Finding finding{
      .kind = FindingKind::uninitialized_read,
      .message = fmt::format("the download reads {} of {} that nothing has written", counted(bytes.size(), "byte"),
                             describe(source.buffer)),
      .locations = located(at, fmt::format("reads {}", range_text(bytes.bounds()))),
      .help = others_written
                  ? "other bytes of this buffer were written. Check that the download and the kernel use the "
                    "same offset, and that the kernel covers every element"
                  : "check that a kernel writes to this buffer, and that it is launched before the download"};
  add_history(finding, source.buffer);
  return with_removed_stores(std::move(finding), hints);
}

std::optional<Finding> judge_host_read(UnwrittenBytes& unwritten, const SourceLine& at, const ptx::SourceHints& hints) {
  if (std::exchange(unwritten.reported, true)) return std::nullopt;
  if (unwritten.read) return memory::report_use(*unwritten.read, {at, "host code reads the result here"});
  return never_written(unwritten, hints,
                       fmt::format("host code reads a value that was copied from a part of {} that nothing has written",
                                   describe(unwritten.buffer)),
                       at,
                       "make the kernels write every element that the host reads, or do not read the other elements");
}

std::optional<Finding> judge_output(UnwrittenBytes& unwritten, std::string_view output, ByteRange in_output,
                                    const ptx::SourceHints& hints) {
  if (std::exchange(unwritten.reported, true)) return std::nullopt;
  const std::string where = fmt::format("{} of the output `{}`", range_text(in_output), output);
  if (!unwritten.read) {
    return never_written(unwritten, hints,
                         fmt::format("{} were copied from device memory that nothing has written", where), {},
                         "make the kernels write every element of the output, also the first and the last ones");
  }
  std::optional<Finding> finding = memory::report_use(*unwritten.read, {unwritten.copied_at, "copies the result"});
  if (finding) finding->notes.push_back(fmt::format("the result ends up in {}", where));
  return finding;
}

}  // namespace cudalab::detectors
