#pragma once

#include <string>

namespace cudalab::protocol {

/// A file of the student's, under the name that debug information and PTX give it: a full path in normal form. A
/// relative name in debug information starts from its unit's folder. A file may be listed under several names.
struct OwnFile {
  std::string compiled_as;
  std::string shown_as;
  /// Add this to a line number of the host's debug information to get the real line. It is not 0 only for the name that
  /// the lines after a #line directive have. The line numbers in PTX are always the real ones.
  int line_offset = 0;
};

}  // namespace cudalab::protocol
