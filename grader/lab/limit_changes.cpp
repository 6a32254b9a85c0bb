#include "grader/lab/limit_changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "framework/support/error.hpp"
#include "framework/support/yaml/yaml.hpp"

namespace cudalab::lab {
namespace {

struct NamedLimit {
  std::string_view name;
  std::uint64_t Limits::*field;
};

constexpr std::array kNamedLimits{
    NamedLimit{"source_bytes", &Limits::source_bytes},
    NamedLimit{"compile_seconds", &Limits::compile_seconds},
    NamedLimit{"compile_memory_bytes", &Limits::compile_memory_bytes},
    NamedLimit{"run_seconds", &Limits::run_seconds},
    NamedLimit{"host_memory_bytes", &Limits::host_memory_bytes},
    NamedLimit{"device_memory_bytes", &Limits::device_memory_bytes},
    NamedLimit{"threads", &Limits::threads},
    NamedLimit{"operations", &Limits::operations},
    NamedLimit{"warp_instructions", &Limits::warp_instructions},
    NamedLimit{"output_bytes", &Limits::output_bytes},
    NamedLimit{"file_bytes", &Limits::file_bytes},
};
static_assert(kNamedLimits.size() * sizeof(std::uint64_t) == sizeof(Limits), "every limit can be adjusted by name");

}  // namespace

std::vector<std::string> limit_names() {
  std::vector<std::string> names;
  names.reserve(kNamedLimits.size());
  for (const NamedLimit& limit : kNamedLimits) names.emplace_back(limit.name);
  return names;
}

Limits changed(Limits limits, const LimitChanges& changes) {
  for (const auto& change : changes) {
    const auto* limit = std::find_if(kNamedLimits.begin(), kNamedLimits.end(),
                                     [&](const NamedLimit& named) { return named.name == change.first; });
    if (limit == kNamedLimits.end()) {
      throw Error(
          fmt::format("there is no limit `{}`; {}", change.first, yaml::suggestion(change.first, limit_names())));
    }
    limits.*limit->field = change.second;
  }
  return limits;
}

}  // namespace cudalab::lab
