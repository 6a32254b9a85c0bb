#pragma once

#include <cudalab/hooks.hpp>
#include <string>
#include <string_view>

/// What the library of a lab's own code exports, beside protocol::Entry for a function's reference.
namespace cudalab::lab::code {

using HookEntry = void (*)(const std::string& name, hooks::Case& test, const hooks::Run& run, std::string& verdict);
inline constexpr std::string_view kHookEntryName = "cudalab_hook_v1";

/// The reference of a whole program.
using MainEntry = int (*)(int count, char** words);
inline constexpr std::string_view kMainEntryName = "cudalab_main_v1";

}  // namespace cudalab::lab::code
