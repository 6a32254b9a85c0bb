#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudalab {

/// The order means nothing. Names and severities are in the table in finding_kind.cpp.
enum class FindingKind {
  stream_race,
  host_race,
  shared_race,
  global_race,
  out_of_bounds,
  uninitialized_read,
  use_after_free,
  invalid_pointer,
  misaligned_access,
  barrier_divergence,
  aliased_memory,
  api_error,
  host_crash,
  timeout,
  limit,
  leak,
  unused_stream,
  pageable_async_copy,
  default_stream_serialization,
  blocking_sync,
  unrecorded_event,
  unsynchronized_timing,
  undefined_shuffle,
  memset_value,
  copy_direction,
  wrong_device,
  interrupted,  ///< The user stopped the run.
  unsupported,  ///< A CUDA feature that cudalab lacks: never the student's fault.
};

enum class Severity { error, warning, unsupported };

/// The stable code, such as "stream-race".
std::string_view name_of(FindingKind kind);
std::string_view name_of(Severity severity);
Severity default_severity(FindingKind kind);
/// Whether such a finding means that the rest of the program was not checked. Some of other kinds stop it too.
bool always_stops_program(FindingKind kind);
std::optional<FindingKind> finding_kind_named(std::string_view name);
std::vector<std::string> finding_kind_names();

constexpr bool is_race(FindingKind kind) {
  using enum FindingKind;
  return kind == stream_race || kind == host_race || kind == shared_race || kind == global_race;
}

}  // namespace cudalab
