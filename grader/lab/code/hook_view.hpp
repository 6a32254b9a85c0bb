#pragma once

#include <cudalab/hooks.hpp>

#include "framework/backends/run.hpp"
#include "grader/lab/case_data.hpp"

/// Our types as the lasting ones that hooks see.
namespace cudalab::lab::code {

hooks::Case hook_view(const CaseData& data);
hooks::Run hook_view(const Lab& lab, const CaseData& data, const backends::RunOutcome& outcome);

}  // namespace cudalab::lab::code
