#include "grader/report/activity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "framework/support/text.hpp"

namespace cudalab::report {

Activity activity_of(const Operation& operation) {
  if (operation.kind == OpKind::kernel) return Activity::kernel;
  if (operation.is_upload()) return Activity::upload;
  if (operation.is_download()) return Activity::download;
  const bool moves_pages = operation.kind == OpKind::migration && operation.end_us > operation.start_us;
  if (operation.is_work() || moves_pages) return Activity::copy;
  if (operation.runs_on_host()) return Activity::host;
  return operation.kind == OpKind::host_wait ? Activity::wait : Activity::other;
}

std::string_view activity_name(Activity activity) {
  using enum Activity;
  static const std::map<Activity, std::string_view> kNames{
      {upload, "upload"}, {kernel, "kernel"}, {download, "download"}, {copy, "copy"},
      {host, "host"},     {wait, "wait"},     {other, "other"}};
  return kNames.at(activity);
}

std::string track_label(const Track& track) {
  const std::string name = describe(Track{track.kind, track.number});
  return (track.gpu ? fmt::format("GPU {} ", *track.gpu) : "") + (name.starts_with("the ") ? name.substr(4) : name);
}

std::vector<TrackId> tracks_in_use(const Trace& trace) {
  std::vector<bool> used(trace.tracks.size());
  for (const Operation& operation : trace.operations) used.at(operation.track) = true;
  std::vector<TrackId> tracks;
  for (TrackId track = 0; track < used.size(); ++track) {
    if (used[track]) tracks.push_back(track);
  }
  constexpr std::array kTopToBottom{TrackKind::host_thread, TrackKind::legacy_stream, TrackKind::per_thread_stream,
                                    TrackKind::created_stream};
  const auto rank = [&](TrackId track) {
    return std::tuple(trace.tracks[track].gpu, std::ranges::find(kTopToBottom, trace.tracks[track].kind),
                      trace.tracks[track].number);
  };
  std::stable_sort(tracks.begin(), tracks.end(), [&](TrackId a, TrackId b) { return rank(a) < rank(b); });
  return tracks;
}

std::string operation_label(const Operation& operation) {
  if (operation.kernel) return operation.kernel->name;
  if (operation.is_peer_copy()) return "peer copy";
  if (operation.kind == OpKind::condition) return "conditional node";
  if (operation.kind == OpKind::copy) return std::string(activity_name(activity_of(operation)));
  return operation.call.empty() || operation.runs_on_host() ? describe(operation) : operation.call;
}

std::vector<KernelCounters> counters_by_kernel(const Trace& trace) {
  std::vector<KernelCounters> kernels;
  if (trace.clock == ClockKind::measured) return kernels;
  std::map<std::string, std::size_t> positions;
  for (const Operation& operation : trace.operations) {
    if (!operation.kernel || operation.kernel->library) continue;
    const auto [entry, is_new] = positions.try_emplace(operation.kernel->name, kernels.size());
    if (is_new) kernels.push_back({.name = operation.kernel->name, .residency = operation.kernel->residency});
    KernelCounters& kernel = kernels[entry->second];
    ++kernel.launches;
    kernel.totals += operation.kernel->totals;
    for (const LineCounters& line : operation.kernel->lines) {
      if (line.at.known()) kernel.lines[line.at] += line.counters;
    }
  }
  return kernels;
}

std::vector<std::string> counter_facts(const Counters& counters) {
  using enum Counter;
  std::vector<std::string> facts;
  const auto global = [&](std::string_view what, Counter bytes, Counter requests, Counter sectors, Counter needed) {
    if (counters[requests] == 0) return;
    const auto each = [&](Counter counter) { return static_cast<double>(counters[counter]) / counters[requests]; };
    facts.push_back(fmt::format("global {}: {}, {:.1f} sectors per request ({:.1f} needed)", what,
                                counted(counters[bytes], "byte"), each(sectors), each(needed)));
  };
  const auto shared = [&](std::string_view what, Counter requests, Counter conflicts) {
    if (counters[requests] == 0) return;
    facts.push_back(fmt::format("shared {}: {}, {}", what, counted(counters[requests], "request"),
                                counted(counters[conflicts], "bank conflict")));
  };
  global("loads", global_load_bytes, global_load_requests, global_load_sectors, global_load_needed_sectors);
  global("stores", global_store_bytes, global_store_requests, global_store_sectors, global_store_needed_sectors);
  shared("loads", shared_load_requests, shared_load_conflicts);
  shared("stores", shared_store_requests, shared_store_conflicts);
  if (counters[constant_load_requests] > 0) {
    facts.push_back(fmt::format("constant loads: {}, {}", counted(counters[constant_load_requests], "request"),
                                counted(counters[constant_load_conflicts], "extra turn")));
  }
  if (counters[local_requests] > 0) facts.push_back("local memory: " + counted(counters[local_requests], "request"));
  if (counters[async_copy_bytes] > 0) {
    facts.push_back(fmt::format("asynchronous copies: {}, {} of them stalled",
                                counted(counters[async_copy_bytes], "byte"), counters[stalled_copy_bytes]));
  }
  if (counters[tensor_products] > 0) {
    facts.push_back(fmt::format("multiplications: {} on tensor cores, {} outside them", counters[tensor_products],
                                counters[float_products]));
  }
  if (counters[global_atomics] > 0) facts.push_back(counted(counters[global_atomics], "global atomic"));
  if (counters[shared_atomics] > 0) facts.push_back(counted(counters[shared_atomics], "shared atomic"));
  if (counters[divergent_branches] > 0) {
    facts.push_back(fmt::format("divergent branches: {} of {}", counters[divergent_branches], counters[branches]));
  }
  return facts;
}

}  // namespace cudalab::report
