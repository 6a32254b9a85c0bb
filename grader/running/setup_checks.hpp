#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace cudalab::running {

enum class SetupStatus : std::uint8_t {
  ok,
  note,     ///< Something is missing, but a student can work without it.
  failure,  ///< The text says how to fix it.
};

struct Diagnosis {
  SetupStatus status = SetupStatus::ok;
  std::string text;
};

struct SetupListener {
  std::function<void(std::string_view subject)> on_start;
  std::function<void(std::string_view subject, const Diagnosis&)> on_result;
};

/// Checks the cache, the toolkit, each backend, the sandbox and the course, in turn. Returns true if nothing failed.
bool check_setup(const SetupListener& listener);

}  // namespace cudalab::running
