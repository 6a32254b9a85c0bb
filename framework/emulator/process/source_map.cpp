#include "framework/emulator/process/source_map.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "framework/protocol/plugin/device_unit.hpp"
#include "framework/sandbox/descriptor.hpp"

namespace cudalab::emulator {

/// The code of a call that was inlined. That happens to __forceinline__ functions even without optimisation.
struct InlinedCall {
  Dwarf_Addr begin = 0, end = 0;
  Dwarf_Word file = 0, line = 0;
};

namespace {

bool is_library_header(std::string_view path) {
  constexpr std::array<std::string_view, 4> kFolders{"/thrust/", "/cub/", "/cccl/", "/include/cuda/"};
  constexpr std::array<std::string_view, 7> kTimedWaits{
      "/condition_variable", "/future", "/mutex", "/shared_mutex", "/atomic_futex.h", "/this_thread_sleep.h",
      "/atomic_timed_wait.h"};
  const auto holds = [&](std::string_view folder) { return path.find(folder) != std::string_view::npos; };
  const auto is = [&](std::string_view name) { return path.ends_with(name); };
  return std::any_of(kFolders.begin(), kFolders.end(), holds) ||
         std::any_of(kTimedWaits.begin(), kTimedWaits.end(), is);
}

Dwarf_Word number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
  return value;
}

/// Outer calls come before those inside them.
void collect_inlined_calls(Dwarf_Die& parent, int depth, std::vector<InlinedCall>& calls) {
  constexpr int kDeepest = 200;
  Dwarf_Die entry;
  if (depth > kDeepest || dwarf_child(&parent, &entry) != 0) return;
  do {
    if (dwarf_tag(&entry) == DW_TAG_inlined_subroutine) {
      InlinedCall call{.file = number_of(entry, DW_AT_call_file), .line = number_of(entry, DW_AT_call_line)};
      Dwarf_Addr base = 0;
      for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &call.begin, &call.end)) > 0;) {
        calls.push_back(call);
      }
    }
    collect_inlined_calls(entry, depth + 1, calls);
  } while (dwarf_siblingof(&entry, &entry) == 0);
}

}  // namespace

class SourceMap::Reader {
 public:
  Reader(const std::filesystem::path& plugin, std::vector<protocol::OwnFile> own_files)
      : descriptor_(open(plugin.c_str(), O_RDONLY | O_CLOEXEC)), own_files_(std::move(own_files)) {}

  /// What one frame says. Its line is unknown unless it is in the student's files.
  const CallSite& site_of(std::uint64_t return_address) {
    const auto [entry, added] = sites_.try_emplace(return_address);
    if (added) entry->second = read_site(return_address - 1);
    return entry->second;
  }

 private:
  CallSite read_site(Dwarf_Addr address) {
    CallSite site;
    std::optional<Dwarf_Die> unit = unit_of(address);
    if (!unit) return site;
    if (Dwarf_Line* row = dwarf_getsrc_die(&*unit, address)) {
      int line = 0;
      dwarf_lineno(row, &line);
      if (step_out(site, *unit, dwarf_linesrc(row, nullptr, nullptr), line)) return site;
    }
    Dwarf_Files* files = nullptr;
    if (dwarf_getsrcfiles(&*unit, &files, nullptr) != 0) return site;
    const std::vector<InlinedCall>& calls = inlined_calls(*unit);
    for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
      if (address < call->begin || address >= call->end) continue;
      if (step_out(site, *unit, dwarf_filesrc(files, call->file, nullptr, nullptr), static_cast<int>(call->line)))
        break;
    }
    return site;
  }

  /// Adds the next line on the way out to `site`, and says whether it is the student's.
  bool step_out(CallSite& site, Dwarf_Die& unit, const char* file, int line) const {
    if (file == nullptr) return false;
    Dwarf_Attribute attribute;
    const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    const std::filesystem::path path =
        (std::filesystem::path(folder != nullptr ? folder : "") / file).lexically_normal();
    for (const protocol::OwnFile& own : own_files_) {
      if (line > 0 && path == std::filesystem::path(own.compiled_as).lexically_normal()) {
        site.at = {own.shown_as, line + own.line_offset};
        return true;
      }
    }
    site.in_toolkit = site.in_toolkit || is_library_header(path.native());
    site.constructs_element = site.constructs_element || path.filename() == "stl_uninitialized.h";
    return false;
  }

  std::optional<Dwarf_Die> unit_of(Dwarf_Addr address) {
    if (!dwarf_) dwarf_.reset(dwarf_begin(descriptor_.get(), DWARF_C_READ));
    Dwarf_Die entry;
    if (dwarf_addrdie(dwarf_.get(), address, &entry) != nullptr) return entry;
    // Not every compiler writes the index of addresses.
    for (Dwarf_CU* unit = nullptr;
         dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;) {
      if (entry.cu != nullptr && dwarf_haspc(&entry, address) == 1) return entry;
    }
    return std::nullopt;
  }

  const std::vector<InlinedCall>& inlined_calls(Dwarf_Die& unit) {
    const auto [entry, added] = inlined_calls_.try_emplace(dwarf_dieoffset(&unit));
    if (added) collect_inlined_calls(unit, 0, entry->second);
    return entry->second;
  }

  sandbox::Descriptor descriptor_;  ///< It must outlive `dwarf_`.
  std::vector<protocol::OwnFile> own_files_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_{nullptr, dwarf_end};
  std::unordered_map<std::uint64_t, CallSite> sites_;
  std::unordered_map<Dwarf_Off, std::vector<InlinedCall>> inlined_calls_;
};

SourceMap::SourceMap(const std::vector<std::filesystem::path>& images,
                     const std::vector<protocol::OwnFile>& own_files) {
  for (const std::filesystem::path& image : images) readers_.push_back(std::make_unique<Reader>(image, own_files));
}

SourceMap::~SourceMap() = default;

CallSite SourceMap::locate(std::span<const std::uint64_t> frames) {
  CallSite site;
  for (const std::uint64_t frame : frames) {
    const std::uint64_t image = frame >> protocol::kImageShift;
    if (image >= readers_.size()) continue;
    const CallSite& step = readers_[image]->site_of(frame & protocol::kImageOffsetMask);
    site = {.at = step.at,
            .in_toolkit = site.in_toolkit || step.in_toolkit,
            .constructs_element = site.constructs_element || step.constructs_element};
    if (site.at.known()) break;
  }
  return site;
}

}  // namespace cudalab::emulator
