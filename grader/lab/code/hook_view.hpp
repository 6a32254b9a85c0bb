#pragma once

#include <cudalab/hooks.hpp>

#include "framework/backends/run.hpp"
#include "grader/lab/case_data.hpp"

/// Converts cudalab's own types to those of <cudalab/hooks.hpp>, which stay the same in later releases.
namespace cudalab::lab::code {

hooks::Case hook_view(const CaseData& data);
hooks::Run hook_view(const Lab& lab, const CaseData& data, const backends::RunOutcome& outcome);

}  // namespace cudalab::lab::code
