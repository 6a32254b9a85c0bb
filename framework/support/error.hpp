#pragma once

#include <stdexcept>

namespace cudalab {

/// cudalab cannot do its job for a reason that its user can fix: bad input, a missing tool, a full disk. The message
/// names the cause and is shown as it is. Any other exception is a defect of ours.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cudalab
