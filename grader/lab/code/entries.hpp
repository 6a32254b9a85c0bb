#pragma once

#include <cudalab/hooks.hpp>
#include <string>
#include <string_view>

/// The entry points of the library that is built from reference.cpp and hooks.cpp. The reference of a function or a
/// kernel has a protocol::Entry instead.
namespace cudalab::lab::code {

using HookEntry = void (*)(const std::string& name, hooks::Case& test, const hooks::Run& run, std::string& verdict);
inline constexpr std::string_view kHookEntryName = "cudalab_hook_v1";

/// The reference of a whole program.
using MainEntry = int (*)(int count, char** arguments);
inline constexpr std::string_view kMainEntryName = "cudalab_main_v1";

}  // namespace cudalab::lab::code
