#pragma once

#include <map>
#include <optional>

#include "framework/detectors/kernel/messages/race_advice.hpp"

namespace cudalab::detectors {

/// Advice for a race that a flag, a counter or a lock was meant to prevent. It names only the steps that are missing.
std::optional<Advice> advise_on_flags(const RaceGroup& group);

/// Finds the pattern "write the data, fence, set a flag" where the flag is an ordinary variable. Maps the site of each
/// write of the data to that of the flag's store.
std::map<ptx::Site, ptx::Site> plain_flags(const Evidence& evidence);

}  // namespace cudalab::detectors
